package org.evencast.common.config;

import java.util.stream.Collectors;
import org.evencast.common.files.FileNames;

/** Writes lines for a configuration file. */
public final class TomlText {
  private TomlText() {}

  /** A setting whose value reads back as this text, and shows no control character. */
  public static String setting(String key, String text) {
    return text.codePoints()
        .mapToObj(TomlText::escape)
        .collect(Collectors.joining("", key + " = \"", "\""));
  }

  private static String escape(int c) {
    String plain = Character.toString(c);
    if (c == '"' || c == '\\') {
      return "\\" + plain;
    }
    return FileNames.printable(plain).equals(plain) ? plain : "\\U%08x".formatted(c);
  }
}
