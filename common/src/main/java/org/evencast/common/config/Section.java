package org.evencast.common.config;

import java.math.BigDecimal;
import java.net.InetSocketAddress;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import org.evencast.common.net.Addresses;
import org.evencast.common.units.ByteSize;
import org.evencast.common.units.Durations;
import org.evencast.common.units.Shares;
import org.tomlj.TomlArray;
import org.tomlj.TomlTable;

/**
 * Typed access to one table of a configuration file.
 *
 * <p>A getter without a fallback requires its key. Every getter throws {@link ConfigException} for
 * a bad value. Asking for a key is what makes it known to {@link #rejectUnknownKeys}, so ask for
 * each one even where another setting makes it moot.
 */
public final class Section {
  private final TableKeys keys;

  Section(TableKeys keys) {
    this.keys = keys;
  }

  /** The file that this section is in, as it was named. */
  public Path file() {
    return keys.file();
  }

  public boolean has(String key) {
    return keys.ask(key).isPresent();
  }

  /**
   * Reads a value with a parser that throws {@link IllegalArgumentException} for bad text. Numbers
   * and booleans reach the parser as text, so quoting them changes nothing.
   */
  public <T> Optional<T> optional(String key, Function<String, T> parser) {
    return keys.ask(key).map(entry -> convert(key, entry.value(), parser));
  }

  public <T> T value(String key, Function<String, T> parser) {
    return optional(key, parser).orElseThrow(() -> error(key, "this key is required"));
  }

  public <T> T value(String key, Function<String, T> parser, T fallback) {
    return optional(key, parser).orElse(fallback);
  }

  /** Reads a list, of which a single value is the short form. An absent one is empty. */
  public <T> List<T> values(String key, Function<String, T> parser) {
    return keys.ask(key).stream()
        .<Object>flatMap(
            entry ->
                (entry.value() instanceof TomlArray array ? array.toList() : List.of(entry.value()))
                    .stream())
        .map(value -> convert(key, value, parser))
        .toList();
  }

  public String string(String key) {
    return value(key, Section::nonBlank);
  }

  public String string(String key, String fallback) {
    return value(key, Section::nonBlank, fallback);
  }

  public List<String> strings(String key, List<String> fallback) {
    return has(key) ? values(key, Section::nonBlank) : fallback;
  }

  public ByteSize size(String key, ByteSize fallback, ByteSize min, ByteSize max) {
    return value(key, text -> within(ByteSize.parse(text), min, max, ByteSize::toString), fallback);
  }

  public Duration duration(String key, Duration fallback, Duration min, Duration max) {
    return value(key, text -> within(Durations.parse(text), min, max, Durations::format), fallback);
  }

  /** A percentage, as a fraction from 0 to 1. */
  public double share(String key, double fallback) {
    return value(key, Shares::parse, fallback);
  }

  public int integer(String key, int fallback, int min, int max) {
    return value(
        key,
        text -> within(parseWhole(text), (long) min, (long) max, String::valueOf).intValue(),
        fallback);
  }

  public boolean bool(String key, boolean fallback) {
    return value(key, Section::parseBoolean, fallback);
  }

  /** One of an enum's constants, which the file spells in lower case with hyphens. */
  public <E extends Enum<E>> E choice(String key, E fallback) {
    return value(key, text -> parseChoice(text, fallback.getDeclaringClass()), fallback);
  }

  public Path path(String key) {
    return value(key, this::resolve);
  }

  public Path path(String key, String fallback) {
    return optional(key, this::resolve).orElseGet(() -> resolve(fallback));
  }

  /** Makes a path absolute: a relative one starts at the file, and "~/" at the home directory. */
  public Path resolve(String path) {
    String expanded =
        path.startsWith("~/") ? System.getProperty("user.home") + path.substring(1) : path;
    try {
      return file().toAbsolutePath().resolveSibling(nonBlank(expanded)).normalize();
    } catch (InvalidPathException e) {
      throw new IllegalArgumentException(
          e.getMessage() + "; a path that is not ASCII needs a locale such as LC_ALL=C.UTF-8", e);
    }
  }

  /** A unicast address and port. */
  public Optional<InetSocketAddress> socket(String key) {
    return optional(key, Addresses::parseUnicast);
  }

  /** The table {@code [key]}, which is empty if the file has none. */
  public Section section(String key) {
    return new Section(keys.table(key));
  }

  /** Every {@code [[key]]} table, in order. */
  public List<Section> sections(String key) {
    return keys.tables(key, "[[" + key + "]]").stream().map(Section::new).toList();
  }

  /** An error to throw about a key, present or not: "file:line: key: message". */
  public ConfigException error(String key, String message) {
    return keys.error(key, message);
  }

  /** Refuses any key, in this section or below it, that nobody asked for. Call it last. */
  public void rejectUnknownKeys() {
    keys.rejectUnknown();
  }

  /** All that is written, to compare with another version of the file. */
  public ConfigOutline outline() {
    ConfigOutline outline = new ConfigOutline();
    keys.outline("", outline);
    return outline;
  }

  private <T> T convert(String key, Object value, Function<String, T> parser) {
    if (value instanceof TomlArray || value instanceof TomlTable) {
      throw error(key, "expected a single value, not a list or a section");
    }
    String text =
        value instanceof Double number && Double.isFinite(number)
            ? BigDecimal.valueOf(number).toPlainString()
            : value.toString();
    if (text.contains("\uFFFD")) {
      throw error(key, "this value is not in UTF-8; save the file as UTF-8");
    }
    if (text.chars().anyMatch(Character::isISOControl)) {
      throw error(
          key,
          "this value holds a control character; put text with backslashes in 'single quotes'");
    }
    try {
      return parser.apply(text);
    } catch (IllegalArgumentException e) {
      throw error(key, String.valueOf(e.getMessage()));
    }
  }

  private static String nonBlank(String text) {
    if (text.isBlank()) {
      throw new IllegalArgumentException("this value must not be empty");
    }
    return text.strip();
  }

  private static <T extends Comparable<T>> T within(
      T value, T min, T max, Function<T, String> format) {
    if (value.compareTo(min) < 0 || value.compareTo(max) > 0) {
      throw new IllegalArgumentException(
          "%s is out of range: it must be from %s to %s"
              .formatted(format.apply(value), format.apply(min), format.apply(max)));
    }
    return value;
  }

  private static long parseWhole(String text) {
    String digits = text.strip();
    if (!digits.matches("[-+]?(\\d{1,18}|\\d{1,3}([,_ ]\\d{3}){1,5})")) {
      throw new IllegalArgumentException("\"" + text + "\" is not a whole number");
    }
    return Long.parseLong(digits.replaceAll("[,_ ]", ""));
  }

  private static boolean parseBoolean(String text) {
    return switch (Spelling.fold(text)) {
      case "true", "yes", "on", "1" -> true;
      case "false", "no", "off", "0" -> false;
      default -> throw new IllegalArgumentException("\"" + text + "\" is neither true nor false");
    };
  }

  private static <E extends Enum<E>> E parseChoice(String text, Class<E> type) {
    for (E constant : type.getEnumConstants()) {
      if (Spelling.fold(constant.name()).equals(Spelling.fold(text))) {
        return constant;
      }
    }
    List<String> names =
        Arrays.stream(type.getEnumConstants())
            .map(constant -> constant.name().toLowerCase(Locale.ROOT).replace('_', '-'))
            .toList();
    throw new IllegalArgumentException(
        "\"" + text + "\" is not one of " + String.join(", ", names));
  }
}
