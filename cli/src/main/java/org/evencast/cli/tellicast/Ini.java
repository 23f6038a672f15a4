package org.evencast.cli.tellicast;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.evencast.common.config.ConfigException;
import org.evencast.common.config.ConfigFile;

/**
 * An INI file as TelliCast reads it: sections repeat, and a backslash is no escape, which rules out
 * the usual libraries. An error never quotes a line, as that may hold the user key.
 */
record Ini(Path file, List<Ini.Section> sections) {
  private static final int MAX_LINE = 4_096;
  private static final Pattern HEADER = Pattern.compile("\\[([^\\]]+)]\\s*([#;].*)?");
  private static final Pattern SETTING = Pattern.compile("([A-Za-z][A-Za-z0-9_]*)\\s*[=:](.*)");
  private static final Pattern QUOTED =
      Pattern.compile("[\"'\u201c\u2018](.*?)[\"'\u201d\u2019]\\s*([#;].*)?");
  private static final Pattern COMMENT = Pattern.compile("\\s[#;].*");

  /** One line. It remembers whether it has been carried over. */
  static final class Setting {
    final Path file;
    final int line;
    final String key;
    private final String text;
    boolean used;

    private Setting(Path file, int line, String key, String text) {
      this.file = file;
      this.line = line;
      this.key = key;
      this.text = text;
    }

    String value() {
      Matcher quoted = QUOTED.matcher(text.strip());
      return (quoted.matches() ? quoted.group(1) : COMMENT.matcher(text).replaceFirst("")).strip();
    }

    /** Whether the value is followed by what looks like a comment, but might be part of it. */
    boolean hasComment() {
      return !QUOTED.matcher(text.strip()).matches() && COMMENT.matcher(text).find();
    }

    <T> T parse(Function<String, T> parser) {
      try {
        return parser.apply(value());
      } catch (IllegalArgumentException e) {
        throw error(String.valueOf(e.getMessage()));
      }
    }

    ConfigException error(String message) {
      return new ConfigException(file, line, key + ": " + message);
    }
  }

  /** A header, as it was written, and the settings below it. */
  record Section(Path file, int line, String name, List<Setting> settings) {
    boolean is(String kind) {
      return name.equalsIgnoreCase(kind);
    }

    Optional<Setting> take(String key) {
      return Ini.take(settings, key);
    }
  }

  static Ini read(Path file) {
    List<Section> sections = new ArrayList<>();
    int number = 0;
    for (String raw : ConfigFile.readForeign(file).split("\n", -1)) {
      number++;
      String line = raw.replaceAll("[\u00a0\u202f]", " ").replaceAll("[\u200b\u0000]", "").strip();
      if (line.isEmpty() || line.startsWith("#") || line.startsWith(";")) {
        continue;
      }
      if (line.length() > MAX_LINE) {
        throw new ConfigException(file, number, "a line holds at most " + MAX_LINE + " characters");
      }
      if (line.toLowerCase(Locale.ROOT).indexOf("user_key", 1) > 0) {
        throw new ConfigException(file, number, "put user_key on a line of its own");
      }
      Matcher header = HEADER.matcher(line);
      Matcher setting = SETTING.matcher(line);
      if (header.matches()) {
        sections.add(new Section(file, number, header.group(1).strip(), new ArrayList<>()));
      } else if (!setting.matches()) {
        throw new ConfigException(file, number, "this is no [section], key=value or # comment");
      } else if (sections.isEmpty()) {
        throw new ConfigException(file, number, "this setting needs a [section] above it");
      } else {
        String key = setting.group(1).toLowerCase(Locale.ROOT);
        sections
            .get(sections.size() - 1)
            .settings()
            .add(new Setting(file, number, key, setting.group(2)));
      }
    }
    return new Ini(file, sections);
  }

  /** A setting, unless it is absent or empty. From now on it counts as carried over. */
  Optional<Setting> take(String section, String key) {
    return take(
        sections.stream().filter(s -> s.is(section)).flatMap(s -> s.settings().stream()).toList(),
        key);
  }

  private static Optional<Setting> take(List<Setting> settings, String key) {
    Setting found = null;
    for (Setting setting : settings) {
      if (setting.key.equals(key) && !setting.value().isEmpty()) {
        if (found != null && !found.value().equals(setting.value())) {
          throw setting.error(
              "line "
                  + found.line
                  + " gives another value; remove one, or restore the [section] line between them");
        }
        found = setting;
      }
      setting.used |= setting.key.equals(key);
    }
    return Optional.ofNullable(found);
  }
}
