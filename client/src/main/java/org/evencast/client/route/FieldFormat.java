package org.evencast.client.route;

import java.math.BigInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.evencast.common.files.FileNames;
import org.jspecify.annotations.Nullable;

/** What one field of a pattern takes from a name: text, a whole number or a time. */
sealed interface FieldFormat permits FieldFormat.Plain, TimeFormat {
  /** For {@link #longest}. */
  int UNBOUNDED = Integer.MAX_VALUE;

  /** In characters. */
  int shortest();

  int longest();

  /** Whether the character may be part of it. For an unbounded field this is the only test. */
  boolean allows(int character);

  /** A String, a BigInteger or a LocalDateTime; null if the text is not of this format. */
  @Nullable Object read(String text);

  static FieldFormat of(Piece.Field field) {
    return field.format().contains("%") ? TimeFormat.parse(field.format()) : Plain.parse(field);
  }

  /**
   * Text or a number.
   *
   * @param fill the padding, which is not part of the value
   * @param align where the value stands in it: one of {@code <>^}, or empty if nothing is removed
   * @param width 0 for any
   */
  record Plain(boolean isNumber, String fill, String align, int width) implements FieldFormat {
    private static final Pattern SYNTAX = Pattern.compile("(?:(.)?([<>^]))?(\\d{1,4})?([sd]?)");
    private static final Pattern NUMBER = Pattern.compile(" *[-+]?\\d+ *");

    static Plain parse(Piece.Field field) {
      Matcher parts = SYNTAX.matcher(field.format());
      int width = parts.matches() && parts.group(3) != null ? Integer.parseInt(parts.group(3)) : 0;
      if (!parts.matches() || width > FileNames.MAX_PART_BYTES) {
        throw new IllegalArgumentException(
            field
                + " has a format that is not known here: write text as 6s or _<6s, a whole number"
                + " as 5d, or a time as %Y%m%d%H%M");
      }
      return new Plain(
          parts.group(4).equals("d"),
          parts.group(1) == null ? " " : parts.group(1),
          parts.group(2) == null ? "" : parts.group(2),
          width);
    }

    @Override
    public int shortest() {
      return width == 0 && isNumber ? 1 : width;
    }

    @Override
    public int longest() {
      return width == 0 ? UNBOUNDED : width;
    }

    @Override
    public boolean allows(int character) {
      return (isNumber && width == 0) ? character >= '0' && character <= '9' : character != '/';
    }

    @Override
    public @Nullable Object read(String text) {
      String value = text;
      while ((align.equals(">") || align.equals("^")) && value.startsWith(fill)) {
        value = value.substring(fill.length());
      }
      while ((align.equals("<") || align.equals("^")) && value.endsWith(fill)) {
        value = value.substring(0, value.length() - fill.length());
      }
      if (!isNumber) {
        return value;
      }
      if (value.isEmpty()) {
        return BigInteger.ZERO;
      }
      return NUMBER.matcher(value).matches() ? new BigInteger(value.strip()) : null;
    }
  }
}
