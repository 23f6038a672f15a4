package org.evencast.common.config;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The tables and values of a configuration file, without its comments, order and spelling. */
public final class ConfigOutline {
  /** Keys whose values may hold a secret. A command line may too. */
  private static final Pattern SECRET_KEY =
      Pattern.compile("password|secret|token|^database$|^onfile$");

  private static final Pattern URL_SECRETS =
      Pattern.compile("(?<=://)[^\\s]*@|(?<=://\\S{0,2000})\\?\\S*");

  private record Key(String place, String folded) {}

  private record Value(String key, String text) {}

  /** Each table's place, with that of its parent. */
  private final Map<String, String> tables = new LinkedHashMap<>();

  private final Map<Key, Value> values = new LinkedHashMap<>();

  ConfigOutline() {}

  /** Returns the table's place. */
  String addTable(String parent, String label) {
    String first = parent.isEmpty() ? label : parent + ", " + label;
    String place = first;
    for (int twin = 2; tables.putIfAbsent(place, parent) != null; twin++) {
      place = first + " (" + twin + ")";
    }
    return place;
  }

  void addValue(String place, String key, Object value) {
    values.put(new Key(place, Spelling.fold(key)), new Value(key, value.toString().strip()));
  }

  /** A line for each difference, fit for a log. */
  public List<String> changesTo(ConfigOutline after) {
    List<String> changes = new ArrayList<>();
    tablesNotIn(after).forEach(place -> changes.add(place + ": removed"));
    after.tablesNotIn(this).forEach(place -> changes.add(place + ": added"));

    Map<Key, Value> all = new LinkedHashMap<>(values);
    all.putAll(after.values);
    all.forEach(
        (key, named) -> {
          Value old = values.get(key);
          Value now = after.values.get(key);
          if (has(key.place)
              && after.has(key.place)
              && (old == null || now == null || !old.text.equals(now.text))) {
            String change =
                SECRET_KEY.matcher(key.folded).find()
                    ? "changed"
                    : shown(old) + " -> " + shown(now);
            changes.add((key.place.isEmpty() ? "" : key.place + ": ") + named.key + ": " + change);
          }
        });
    if (changes.isEmpty()
        && !List.copyOf(tables.keySet()).equals(List.copyOf(after.tables.keySet()))) {
      changes.add("the order of the tables");
    }
    return changes.stream().map(line -> URL_SECRETS.matcher(line).replaceAll("")).toList();
  }

  /** Only the outermost of them. */
  private List<String> tablesNotIn(ConfigOutline other) {
    return tables.entrySet().stream()
        .filter(table -> !other.has(table.getKey()) && other.has(table.getValue()))
        .map(Map.Entry::getKey)
        .toList();
  }

  private boolean has(String place) {
    return place.isEmpty() || tables.containsKey(place);
  }

  private static String shown(@Nullable Value value) {
    return value == null ? "the default" : value.text;
  }
}
