package org.evencast.cli.files;

import java.util.Arrays;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Writes lines of CSV that a spreadsheet reads as text and numbers, whoever chose the text. */
public final class Csv {
  private Csv() {}

  public static String line(@Nullable Object[] values) {
    return Arrays.stream(values).map(Csv::cell).collect(Collectors.joining(",", "", "\n"));
  }

  /** Text that a spreadsheet would run as a formula gets an apostrophe in front. */
  private static String cell(@Nullable Object value) {
    if (!(value instanceof String text)) {
      return value == null ? "" : value.toString();
    }
    String safe =
        text.matches("(?s)(\\s*[=+@\uff1d\uff0b\uff0d\uff20-]|[\t\r\n]).*") ? "'" + text : text;
    // Where the separator is a semicolon or a tab, one in an unquoted name would start a new cell.
    return safe.matches("(?s).*[\",;\t\r\n].*") ? '"' + safe.replace("\"", "\"\"") + '"' : safe;
  }
}
