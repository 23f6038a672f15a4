package org.evencast.common.units;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.text.Normalizer;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A number and the unit written after it: what rates, sizes, times and shares have in common. */
record Quantity(BigDecimal amount, String unit) {
  /** Matches a multiplier by its letter or its name: "M", "Mi", "mega", "mebi", or none. */
  static final String PREFIX = "(?i:kilo|mega|giga|tera|kibi|mebi|gibi|tebi|[kmgt]i?|)";

  private static final int MAX_LENGTH = 64;
  private static final List<String> PREFIXES = List.of("", "k", "M", "G", "T");
  private static final Pattern FORM = Pattern.compile("\\+?([.,]?\\d(?:[\\d.,_' ]*\\d)?) ?(\\D*)");
  private static final Pattern PLAIN = Pattern.compile("\\d*[.,]?\\d+");
  private static final Pattern LONE_COMMA = Pattern.compile("[1-9]\\d{0,2},\\d{3}");
  private static final Pattern GROUPED =
      Pattern.compile("[1-9]\\d{0,2}([,_' ])\\d{3}(\\1\\d{3})*(\\.\\d+)?");

  /** What is being read, for error messages: its noun, and examples of the right form. */
  record Kind(String noun, String examples) {
    IllegalArgumentException refuse(String text) {
      return refuse(text, "write it like " + examples);
    }

    IllegalArgumentException refuse(String text, String remedy) {
      String shown = text.length() > MAX_LENGTH ? text.substring(0, MAX_LENGTH) + "..." : text;
      return new IllegalArgumentException(
          "cannot read \"" + shown + "\" as " + noun + ": " + remedy);
    }

    /** Folds the no-break spaces and full-width digits that come with pasted text. */
    String tidy(String text) {
      if (text.length() > MAX_LENGTH) {
        throw refuse(text);
      }
      return Normalizer.normalize(text, Normalizer.Form.NFKC).strip().replaceAll("\\s+", " ");
    }
  }

  static Quantity parse(String text, Kind kind) {
    Matcher form = FORM.matcher(kind.tidy(text));
    if (!form.matches()) {
      throw kind.refuse(text);
    }
    return new Quantity(number(form.group(1), text, kind), form.group(2).replace(" ", ""));
  }

  /** A point is always the decimal mark; a comma is one only where it cannot group thousands. */
  private static BigDecimal number(String digits, String text, Kind kind) {
    if (LONE_COMMA.matcher(digits).matches()) {
      throw kind.refuse(
          text,
          "the comma is ambiguous; write %s or %s"
              .formatted(digits.replace(",", ""), plain(new BigDecimal(digits.replace(',', '.')))));
    }
    if (PLAIN.matcher(digits).matches()) {
      return new BigDecimal(digits.replace(',', '.'));
    }
    if (GROUPED.matcher(digits).matches()) {
      return new BigDecimal(digits.replaceAll("[,_' ]", ""));
    }
    throw kind.refuse(text);
  }

  /** The value of a multiplier that matched {@link #PREFIX}. */
  static long multiplier(String prefix) {
    String name = prefix.toLowerCase(Locale.ROOT);
    int power = name.isEmpty() ? 0 : "kmgt".indexOf(name.charAt(0)) + 1;
    return (long) Math.pow(name.endsWith("i") ? 1024 : 1000, power);
  }

  /** Writes four significant digits and a decimal multiplier: "1.5 G" + unit. */
  static String format(long value, String unit) {
    BigDecimal scaled = new BigDecimal(value, new MathContext(4));
    int power = Math.min((scaled.precision() - scaled.scale() - 1) / 3, PREFIXES.size() - 1);
    return plain(scaled.movePointLeft(3 * power)) + " " + PREFIXES.get(power) + unit;
  }

  static String plain(BigDecimal number) {
    return number.stripTrailingZeros().toPlainString();
  }

  boolean isZero() {
    return amount.signum() == 0;
  }

  /** The amount in base units, of which its own unit holds {@code factor}. */
  long times(long factor, String text, Kind kind) {
    if (factor == 1 && amount.scale() > 0) {
      // "1.280 B" is more likely 1280 with a continental thousands mark than a fraction of a byte.
      throw kind.refuse(text, "this unit takes a whole number, with no point or comma");
    }
    BigDecimal product = amount.multiply(BigDecimal.valueOf(factor));
    if (product.compareTo(BigDecimal.valueOf(Long.MAX_VALUE)) > 0) {
      throw kind.refuse(text, "it is too large");
    }
    return product.setScale(0, RoundingMode.HALF_UP).longValueExact();
  }
}
