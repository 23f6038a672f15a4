package org.evencast.common.units;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An amount of data. */
public record ByteSize(long bytes) implements Comparable<ByteSize> {
  private static final Quantity.Kind KIND =
      new Quantity.Kind("a size", "\"64 MB\", \"10 GiB\" or \"1280 B\"");
  private static final Pattern UNIT = Pattern.compile("(" + Quantity.PREFIX + ")(?i:bytes?|b|)");

  public ByteSize {
    if (bytes < 0) {
      throw new IllegalArgumentException("a size cannot be negative: " + bytes);
    }
  }

  /**
   * Reads "64 MB", "1.5G" (powers of 1000), "10 GiB" (powers of 1024) or a plain count of bytes.
   * Nobody gives a size in bits, so letter case is ignored.
   *
   * @throws IllegalArgumentException with the right form
   */
  public static ByteSize parse(String text) {
    Quantity quantity = Quantity.parse(text, KIND);
    Matcher unit = UNIT.matcher(quantity.unit());
    if (!unit.matches()) {
      throw KIND.refuse(text);
    }
    return new ByteSize(quantity.times(Quantity.multiplier(unit.group(1)), text, KIND));
  }

  @Override
  public int compareTo(ByteSize other) {
    return Long.compare(bytes, other.bytes);
  }

  /** Four significant digits, as in "1.5 GB". */
  @Override
  public String toString() {
    return Quantity.format(bytes, "B");
  }
}
