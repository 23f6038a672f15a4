package org.evencast.client.route;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A stretch of a pattern or a directory, in the syntax of Python's format strings. */
sealed interface Piece {
  Pattern FIELD = Pattern.compile("(\\*|[A-Za-z_]\\w*)(?:!(\\w))?(?::(.*))?");

  record Literal(String text) implements Piece {}

  /** {@code {name!conversion:format}}, of which the last two may be empty. */
  record Field(String name, String conversion, String format) implements Piece {
    @Override
    public String toString() {
      return "{"
          + name
          + (conversion.isEmpty() ? "" : "!" + conversion)
          + (format.isEmpty() ? "" : ":" + format)
          + "}";
    }
  }

  /** Throws {@link IllegalArgumentException} with a message for the operator. */
  static List<Piece> split(String text) {
    List<Piece> pieces = new ArrayList<>();
    StringBuilder literal = new StringBuilder();
    for (int at = 0; at < text.length(); at++) {
      char c = text.charAt(at);
      if (c != '{' && c != '}') {
        literal.append(c);
      } else if (at + 1 < text.length() && text.charAt(at + 1) == c) {
        literal.append(c);
        at++;
      } else {
        int end = text.indexOf('}', at);
        if (c == '}' || end < 0 || text.lastIndexOf('{', end) != at) {
          throw new IllegalArgumentException(
              "the %c at position %d has no partner; write it twice to mean the character itself"
                  .formatted(c, at + 1));
        }
        endLiteral(literal, pieces);
        pieces.add(field(text.substring(at + 1, end)));
        at = end;
      }
    }
    endLiteral(literal, pieces);
    return pieces;
  }

  private static void endLiteral(StringBuilder literal, List<Piece> pieces) {
    if (!literal.isEmpty()) {
      pieces.add(new Literal(literal.toString()));
      literal.setLength(0);
    }
  }

  private static Field field(String inside) {
    Matcher parts = FIELD.matcher(inside);
    if (!parts.matches()) {
      throw new IllegalArgumentException(
          "{" + inside + "} is not a field: write it like {platform:6s}, {time:%Y%m%d} or {*}");
    }
    return new Field(
        parts.group(1),
        parts.group(2) == null ? "" : parts.group(2),
        parts.group(3) == null ? "" : parts.group(3));
  }
}
