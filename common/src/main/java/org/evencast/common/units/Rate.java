package org.evencast.common.units;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A data rate. */
public record Rate(long bitsPerSecond) implements Comparable<Rate> {
  public static final Rate ZERO = new Rate(0);

  private static final Quantity.Kind KIND =
      new Quantity.Kind("a rate", "\"300 Mb/s\", \"64 kbit/s\" or \"1.5G\"");
  private static final Pattern UNIT =
      Pattern.compile(
          "(" + Quantity.PREFIX + ")(?i:(bits?|bytes?|b|)(/s|/sec|/second|ps|persecond|))");

  public Rate {
    if (bitsPerSecond < 0) {
      throw new IllegalArgumentException("a rate cannot be negative: " + bitsPerSecond);
    }
  }

  /**
   * Reads "300 Mb/s", "300Mbps", "300 Mbit/s", "1.5G" (all bits) or "40 MB/s" (bytes).
   *
   * @throws IllegalArgumentException with the right form, also for a number without a unit and for
   *     a unit such as "mb/s", whose writer did not mind the letter case that tells bits from bytes
   */
  public static Rate parse(String text) {
    Quantity quantity = Quantity.parse(text, KIND);
    if (quantity.unit().isEmpty()) {
      if (quantity.isZero()) {
        return ZERO;
      }
      throw KIND.refuse(text, "it needs a unit, as in " + KIND.examples());
    }
    Matcher unit = UNIT.matcher(quantity.unit());
    if (!unit.matches() || (unit.group(1) + unit.group(2)).isEmpty()) {
      throw KIND.refuse(text);
    }
    String prefix = unit.group(1);
    String noun = unit.group(2);
    String per = unit.group(3);
    if (isAmbiguous(prefix, noun, per)) {
      String stem = Quantity.plain(quantity.amount()) + " " + prefix.toUpperCase(Locale.ROOT);
      throw KIND.refuse(
          text, "write \"" + stem + "bit/s\" for bits or \"" + stem + "B/s\" for bytes");
    }
    boolean bytes = noun.equals("B") || noun.toLowerCase(Locale.ROOT).startsWith("byte");
    return new Rate(quantity.times(Quantity.multiplier(prefix) * (bytes ? 8 : 1), text, KIND));
  }

  private static boolean isAmbiguous(String prefix, String noun, String per) {
    boolean careless = prefix.matches("[mgt]i?");
    return switch (noun) {
      case "b" -> careless && !per.equals("ps"); // "mbps" is bits by custom.
      case "B" -> careless || per.isEmpty() || !per.equals(per.toLowerCase(Locale.ROOT));
      default -> false;
    };
  }

  public double bytesPerSecond() {
    return bitsPerSecond / 8.0;
  }

  @Override
  public int compareTo(Rate other) {
    return Long.compare(bitsPerSecond, other.bitsPerSecond);
  }

  /** Four significant digits, as in "300 Mb/s". */
  @Override
  public String toString() {
    return Quantity.format(bitsPerSecond, "b/s");
  }
}
