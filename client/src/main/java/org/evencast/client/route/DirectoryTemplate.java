package org.evencast.client.route;

import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.evencast.common.files.FileNames;
import org.jspecify.annotations.Nullable;

/**
 * A route's directory. In {@code /data/hrit/{platform}/{time:%Y/%m}} the <em>base</em> is {@code
 * /data/hrit}, and three <em>levels</em> follow, of which the last two are dated.
 */
public final class DirectoryTemplate {
  private static final Map<String, String> QUEUE_DATES =
      Map.of("year", "%Y", "month", "%m", "day", "%d", "doy", "%j", "hour", "%H");

  /** What the fields are filled from. {@code fields} are those of the file's name. */
  public record Values(String server, String channel, Instant queued, Map<String, Object> fields) {}

  /** What a piece of a level depends on. */
  private enum Source {
    NOTHING,
    STREAM,
    TEXT_OF_NAME,
    /** A time or a number, so that ever new directories are made. */
    SERIES
  }

  private record Filler(Source source, Function<Values, String> text) {}

  private final String text;
  private final String base;
  private final List<List<Filler>> levels = new ArrayList<>();

  /** Throws {@link IllegalArgumentException} with a message for the operator. */
  public DirectoryTemplate(String text, NamePattern pattern) {
    this.text = text;
    List<Piece> pieces = new ArrayList<>(Piece.split(text));
    String head = pieces.get(0) instanceof Piece.Literal literal ? literal.text() : "";
    int baseEnd = pieces.size() == 1 ? head.length() : head.lastIndexOf('/') + 1;
    base = baseEnd == 0 ? "." : head.substring(0, baseEnd);
    if (!head.isEmpty()) {
      pieces.set(0, new Piece.Literal(head.substring(baseEnd)));
    }
    levels.add(new ArrayList<>());
    for (Piece piece : pieces) {
      if (piece instanceof Piece.Literal literal) {
        addLevels(literal.text(), part -> new Filler(Source.NOTHING, values -> part));
      } else if (piece instanceof Piece.Field field) {
        add(field, pattern.formats());
      }
    }
    levels.removeIf(List::isEmpty);
    Values none = new Values("", "", Instant.EPOCH, Map.of());
    for (List<Filler> level : levels) {
      Filler first = level.get(0);
      if (first.source == Source.NOTHING && first.text.apply(none).startsWith(".")) {
        throw new IllegalArgumentException("from the first field on, no part may begin with a dot");
      }
    }
  }

  /** The directories before the first that has a field. */
  public String base() {
    return base;
  }

  /** The rest, as it was written. */
  public String belowBase() {
    return levels.isEmpty() ? "" : text.substring(text.lastIndexOf('/', text.indexOf('{')) + 1);
  }

  /** How many levels follow the base. */
  public int depth() {
    return levels.size();
  }

  /** How many of the first levels are the same for all files of a stream. */
  public int streamLevels() {
    return levelsBefore(Source.TEXT_OF_NAME);
  }

  /** How many levels there are from the first that has a time or a number. */
  public int datedLevels() {
    return depth() - levelsBefore(Source.SERIES);
  }

  /** The names of the first {@code count} levels. */
  public List<String> fill(Values values, int count) {
    return levels.stream()
        .limit(count)
        .map(level -> level.stream().map(f -> f.text.apply(values)).collect(Collectors.joining()))
        .toList();
  }

  /**
   * Why a level may not have this name, or null. No leading dot means no way up, and no way into
   * staging.
   */
  public static @Nullable String refusal(String level) {
    if (level.startsWith(".") || level.contains("/")) {
      return "the name begins with a dot or has a slash";
    }
    return FileNames.refusal(level);
  }

  private int levelsBefore(Source first) {
    return (int)
        levels.stream()
            .takeWhile(level -> level.stream().allMatch(f -> f.source.compareTo(first) < 0))
            .count();
  }

  private void add(Piece.Field field, Map<String, FieldFormat> ofName) {
    String name = field.name();
    FieldFormat format = ofName.get(name);
    Function<Values, Object> value = values -> Objects.requireNonNull(values.fields.get(name));
    if (format instanceof TimeFormat read) {
      if (!field.format().contains("%")) {
        throw new IllegalArgumentException(field + " needs a format: {" + name + ":%Y/%m/%d}");
      }
      if (!read.supplies(TimeFormat.parse(field.format()))) {
        throw new IllegalArgumentException(field + " needs more of the time than match reads");
      }
      addTime(field, field.format(), values -> (LocalDateTime) value.apply(values));
    } else if (format instanceof FieldFormat.Plain plain && plain.isNumber()) {
      requireFormat(field, "(0[1-9]\\d?)?d?", "a number takes none, or one like 05d");
      String digits = "%" + field.format().replace("d", "") + "d";
      addTo(
          field,
          Source.SERIES,
          v -> String.format(Locale.ROOT, digits, (BigInteger) value.apply(v)));
    } else if (format != null) {
      requireFormat(field, "s?", "text takes none");
      addTo(field, Source.TEXT_OF_NAME, values -> (String) value.apply(values));
    } else if (QUEUE_DATES.containsKey(name)) {
      requireFormat(field, "", "a date of the queue takes none");
      addTime(field, QUEUE_DATES.get(name), v -> LocalDateTime.ofInstant(v.queued, ZoneOffset.UTC));
    } else if (name.equals("channel") || name.equals("server")) {
      requireFormat(field, "s?", "text takes none");
      addTo(field, Source.STREAM, name.equals("server") ? Values::server : Values::channel);
    } else {
      throw new IllegalArgumentException(
          field
              + " is not known: write "
              + Stream.concat(
                      ofName.keySet().stream(),
                      Stream.of("channel", "server", "year", "month", "day", "doy", "hour"))
                  .distinct()
                  .collect(Collectors.joining("}, {", "one of {", "}")));
    }
  }

  private static void requireFormat(Piece.Field field, String allowed, String advice) {
    if (!field.format().matches(allowed)) {
      throw new IllegalArgumentException(field + " has a format that cannot be used: " + advice);
    }
  }

  private void addTime(Piece.Field field, String format, Function<Values, LocalDateTime> time) {
    addLevels(
        format,
        part -> {
          TimeFormat written = TimeFormat.parse(part);
          return converted(field, Source.SERIES, values -> written.write(time.apply(values)));
        });
  }

  private void addTo(Piece.Field field, Source source, Function<Values, String> value) {
    levels.get(levels.size() - 1).add(converted(field, source, value));
  }

  private static Filler converted(Piece.Field field, Source from, Function<Values, String> value) {
    return switch (field.conversion()) {
      case "" -> new Filler(from, value);
      case "l" -> new Filler(from, value.andThen(text -> text.toLowerCase(Locale.ROOT)));
      case "u" -> new Filler(from, value.andThen(text -> text.toUpperCase(Locale.ROOT)));
      default -> throw new IllegalArgumentException(field + ": the conversions are !l and !u");
    };
  }

  /** Each slash in the text begins a level. */
  private void addLevels(String withSlashes, Function<String, Filler> filler) {
    String[] parts = withSlashes.split("/", -1);
    for (int i = 0; i < parts.length; i++) {
      if (i > 0) {
        levels.add(new ArrayList<>());
      }
      if (!parts[i].isEmpty()) {
        levels.get(levels.size() - 1).add(filler.apply(parts[i]));
      }
    }
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof DirectoryTemplate template && text.equals(template.text);
  }

  @Override
  public int hashCode() {
    return text.hashCode();
  }

  @Override
  public String toString() {
    return text;
  }
}
