package org.evencast.cli.doctor;

import java.util.Locale;
import org.evencast.common.files.FileNames;

/**
 * The outcome of one check.
 *
 * @param topic one fixed word, for scripts
 * @param fix a shell command or a line of configuration, perhaps with a comment; empty if all is
 *     well
 */
public record Finding(Level level, String topic, String text, String fix) {
  /** How much it matters. */
  public enum Level {
    OK,
    /** Files arrive, but less surely than they could. */
    WARN,
    /** Files do not arrive. */
    FAIL
  }

  static Finding ok(String topic, String text) {
    return new Finding(Level.OK, topic, text, "");
  }

  static Finding warn(String topic, String text, String fix) {
    return new Finding(Level.WARN, topic, text, fix);
  }

  static Finding fail(String topic, String text, String fix) {
    return new Finding(Level.FAIL, topic, text, fix);
  }

  /** The same, where another path makes up for it. */
  Finding softened() {
    return level == Level.FAIL ? warn(topic, text, fix) : this;
  }

  /** One word of a shell command. */
  static String quote(Object word) {
    String text = word.toString();
    return text.matches("[\\w./:@-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
  }

  @Override
  public String toString() {
    String label = level == Level.OK ? "ok" : level.name();
    String line =
        String.format(Locale.ROOT, "%-5s %s: %s", label, topic, FileNames.printable(text));
    return fix.isEmpty() ? line : line + "\n      fix: " + FileNames.printable(fix);
  }
}
