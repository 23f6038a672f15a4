package org.evencast.common.config;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.tomlj.Toml;
import org.tomlj.TomlArray;
import org.tomlj.TomlPosition;
import org.tomlj.TomlTable;

/**
 * The keys of one table: those written and those asked for. There is no schema; what the program
 * asks for is what is allowed, so the two cannot drift apart.
 */
final class TableKeys {
  private static final TomlTable EMPTY = Toml.parse("");

  /** A key as it was spelt, with its value. */
  record Entry(String key, Object value, int line) {}

  private final Path file;
  private final @Nullable TableKeys parent;
  private final String header;
  private final int headerLine;

  // All three by folded key.
  private final Map<String, List<Entry>> written = new LinkedHashMap<>();
  private final Map<String, String> asked = new LinkedHashMap<>();
  private final Map<String, List<TableKeys>> children = new LinkedHashMap<>();

  private TableKeys(
      Path file, @Nullable TableKeys parent, String header, int headerLine, TomlTable table) {
    this.file = file;
    this.parent = parent;
    this.header = header;
    this.headerLine = headerLine;
    for (String key : table.keySet()) {
      List<String> path = List.of(key);
      Object value = Objects.requireNonNull(table.get(path));
      written
          .computeIfAbsent(Spelling.fold(key), folded -> new ArrayList<>())
          .add(new Entry(key, value, lineOf(table.inputPositionOf(path))));
    }
  }

  static TableKeys top(Path file, TomlTable table) {
    return new TableKeys(file, null, "", 0, table);
  }

  Path file() {
    return file;
  }

  /** Declares a key, and returns what was written for it. */
  Optional<Entry> ask(String key) {
    List<Entry> entries = declare(key);
    if (entries.size() > 1) {
      throw new ConfigException(
          file, entries.get(1).line(), key + " is already set on line " + entries.get(0).line());
    }
    return entries.stream().findFirst();
  }

  private List<Entry> declare(String key) {
    asked.put(Spelling.fold(key), key);
    return written.getOrDefault(Spelling.fold(key), List.of());
  }

  /** Declares a table that may appear once; an absent one reads as empty. */
  TableKeys table(String key) {
    List<TableKeys> tables = tables(key, "[" + key + "]");
    if (tables.size() > 1) {
      throw new ConfigException(
          file, tables.get(1).headerLine, "[" + key + "] may appear only once");
    }
    if (tables.isEmpty()) {
      tables.add(new TableKeys(file, this, "[" + key + "]", headerLine, EMPTY));
    }
    return tables.get(0);
  }

  /** Declares a table that may be repeated, and returns each in the order of the file. */
  List<TableKeys> tables(String key, String header) {
    return children.computeIfAbsent(
        Spelling.fold(key),
        folded -> {
          List<TableKeys> found = new ArrayList<>();
          declare(key).forEach(entry -> found.addAll(tablesIn(entry, header)));
          found.sort(Comparator.comparingInt(keys -> keys.headerLine));
          return found;
        });
  }

  private List<TableKeys> tablesIn(Entry entry, String header) {
    if (entry.value() instanceof TomlTable table) {
      return List.of(new TableKeys(file, this, header, entry.line(), table));
    }
    if (!holdsTables(entry)) {
      throw new ConfigException(
          file, entry.line(), entry.key() + " must be a section, begun by the line " + header);
    }
    TomlArray array = (TomlArray) entry.value();
    List<TableKeys> tables = new ArrayList<>();
    for (int i = 0; i < array.size(); i++) {
      tables.add(
          new TableKeys(
              file, this, header, lineOf(array.inputPositionOf(i)), (TomlTable) array.get(i)));
    }
    return tables;
  }

  private static boolean holdsTables(Entry entry) {
    return entry.value() instanceof TomlTable
        || (entry.value() instanceof TomlArray array
            && array.toList().stream().allMatch(TomlTable.class::isInstance));
  }

  /** An error at a key's line. For an absent key, it points at what was probably meant for it. */
  ConfigException error(String key, String message) {
    List<Entry> entries = written.get(Spelling.fold(key));
    if (entries != null) {
      return new ConfigException(file, entries.get(0).line(), key + ": " + message);
    }
    Optional<Entry> slip = unasked().filter(entry -> Spelling.isSlip(entry.key(), key)).findFirst();
    if (slip.isPresent()) {
      return unknown(slip.get(), "; did you mean \"" + key + "\"?");
    }
    if (parent == null) {
      Optional<ConfigException> stray = findBelowHeader(key);
      if (stray.isPresent()) {
        return stray.get();
      }
    }
    String where = header.isEmpty() ? "" : " in " + header;
    return new ConfigException(file, headerLine, key + where + ": " + message);
  }

  private Optional<ConfigException> findBelowHeader(String key) {
    return written.values().stream()
        .flatMap(List::stream)
        .filter(TableKeys::holdsTables)
        .flatMap(entry -> tablesIn(entry, headerOf(entry)).stream())
        .flatMap(
            table ->
                table.written.getOrDefault(Spelling.fold(key), List.of()).stream()
                    .map(table::misplaced))
        .findFirst();
  }

  private static String headerOf(Entry entry) {
    return (entry.value() instanceof TomlTable ? "[%s]" : "[[%s]]").formatted(entry.key());
  }

  /** Throws for the first key, here or in a table below, that was never asked for. */
  void rejectUnknown() {
    Optional<Entry> first = unasked().findFirst();
    if (first.isPresent()) {
      throw explainUnknown(first.get());
    }
    children.values().forEach(tables -> tables.forEach(TableKeys::rejectUnknown));
  }

  private ConfigException explainUnknown(Entry entry) {
    String folded = Spelling.fold(entry.key());
    if (parent != null && parent.asked.containsKey(folded)) {
      return misplaced(entry);
    }
    Optional<String> home =
        (parent == null ? this : parent)
            .children.values().stream()
                .flatMap(List::stream)
                .filter(table -> table.asked.containsKey(folded))
                .map(table -> "; it belongs under " + table.header)
                .findFirst();
    return unknown(
        entry,
        home.or(
                () ->
                    Spelling.nearest(entry.key(), asked.values())
                        .map(key -> "; did you mean \"" + key + "\"?"))
            .orElse("; the keys here are " + String.join(", ", asked.values())));
  }

  private ConfigException unknown(Entry entry, String hint) {
    String where = header.isEmpty() ? "" : " in " + header;
    return new ConfigException(
        file, entry.line(), "unknown key \"" + entry.key() + "\"" + where + hint);
  }

  private ConfigException misplaced(Entry entry) {
    return new ConfigException(
        file,
        entry.line(),
        "\"%s\" is a top-level key, but here it falls under %s; set it above the first section"
            .formatted(entry.key(), header));
  }

  private Stream<Entry> unasked() {
    return written.entrySet().stream()
        .filter(entry -> !asked.containsKey(entry.getKey()))
        .map(entry -> entry.getValue().get(0));
  }

  private static int lineOf(@Nullable TomlPosition position) {
    return position == null ? 0 : position.line();
  }

  /** Adds each written value, here and below, under a label that says where it stands. */
  void outline(String place, ConfigOutline into) {
    for (List<Entry> entries : written.values()) {
      for (Entry entry : entries) {
        boolean isEmptyList = entry.value() instanceof TomlArray array && array.isEmpty();
        if (isEmptyList || !holdsTables(entry)) {
          into.addValue(
              place,
              entry.key(),
              entry.value() instanceof TomlArray array ? array.toList() : entry.value());
        } else {
          for (TableKeys table : tablesIn(entry, headerOf(entry))) {
            table.outline(
                into.addTable(place, (entry.key() + " " + table.identity()).strip()), into);
          }
        }
      }
    }
  }

  /** What tells this table from others of its kind. */
  private String identity() {
    return Stream.of("name", "channel", "address", "match", "to")
        .flatMap(key -> written.getOrDefault(key, List.of()).stream())
        .map(entry -> entry.value().toString())
        .findFirst()
        .orElse("");
  }
}
