package org.evencast.common.files;

import org.jspecify.annotations.Nullable;

/** The rules for a file's relative name as it travels on the wire. Does no I/O. */
public final class FileNames {
  public static final int MAX_BYTES = 1024;
  public static final int MAX_PART_BYTES = 255;
  public static final int MAX_LEVELS = 32;

  private FileNames() {}

  /** Returns why the name is refused, as a clause such as "the name is empty", or null. */
  public static @Nullable String refusal(String name) {
    if (name.isEmpty()) {
      return "the name is empty";
    }
    if (name.charAt(0) == '/') {
      return "the name starts with a slash";
    }
    int bytes = 0;
    int partBytes = 0;
    int partStart = 0;
    int levels = 1;
    for (int i = 0; i < name.length(); ) {
      int c = name.codePointAt(i);
      if (Character.isISOControl(c)) {
        return "the name contains a control character";
      }
      if (Character.getType(c) == Character.SURROGATE) {
        return "the name is not valid Unicode";
      }
      int width = c < 0x80 ? 1 : c < 0x800 ? 2 : c < 0x10000 ? 3 : 4;
      bytes += width;
      if (bytes > MAX_BYTES) {
        return "the name is longer than " + MAX_BYTES + " bytes";
      }
      if (c == '/') {
        String reason = partRefusal(name, partStart, i, partBytes);
        if (reason != null) {
          return reason;
        }
        if (++levels > MAX_LEVELS) {
          return "the name has more than " + MAX_LEVELS + " levels";
        }
        partStart = i + 1;
        partBytes = 0;
      } else {
        partBytes += width;
      }
      i += Character.charCount(c);
    }
    return partRefusal(name, partStart, name.length(), partBytes);
  }

  private static @Nullable String partRefusal(String name, int start, int end, int bytes) {
    if (start == end) {
      return "the name has an empty part";
    }
    if (end - start <= 2 && name.charAt(start) == '.' && name.charAt(end - 1) == '.') {
      return "the name has a part that is '" + name.substring(start, end) + "'";
    }
    if (bytes > MAX_PART_BYTES) {
      return "a part of the name is longer than " + MAX_PART_BYTES + " bytes";
    }
    return null;
  }

  /** Whether an inbox takes this name, or a directory on the way to it, for unfinished work. */
  public static boolean isLeftAlone(String name) {
    return name.startsWith(".")
        || name.contains("/.")
        || name.endsWith(".tmp")
        || name.contains(".tmp/");
  }

  /**
   * Makes any text safe for one line of a log or terminal: control and invisible characters become
   * escapes, and text longer than any valid name is cut short.
   */
  public static String printable(String text) {
    StringBuilder out = new StringBuilder();
    text.codePoints().limit(MAX_BYTES).forEach(c -> appendPrintable(out, c));
    if (text.codePointCount(0, text.length()) > MAX_BYTES) {
      out.append("...");
    }
    return out.toString();
  }

  private static void appendPrintable(StringBuilder out, int c) {
    switch (Character.getType(c)) {
      case Character.CONTROL -> out.append(String.format("\\x%02x", c));
      case Character.FORMAT,
          Character.SURROGATE,
          Character.LINE_SEPARATOR,
          Character.PARAGRAPH_SEPARATOR ->
          out.append(String.format("\\u%04x", c));
      default -> out.appendCodePoint(c);
    }
  }
}
