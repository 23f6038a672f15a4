package org.evencast.common.units;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;

/** Shares of a whole: written as percentages, held as fractions from 0 to 1. */
public final class Shares {
  private static final Quantity.Kind KIND = new Quantity.Kind("a share", "\"2%\" or \"0.5%\"");

  private Shares() {}

  /**
   * Reads "2%" as 0.02.
   *
   * @throws IllegalArgumentException with the right form, also for a bare "0.5", which could be a
   *     half or half a percent
   */
  public static double parse(String text) {
    Quantity quantity = Quantity.parse(text, KIND);
    String unit = quantity.unit().toLowerCase(Locale.ROOT);
    if (unit.isEmpty() && !quantity.isZero()) {
      throw KIND.refuse(text, "it needs a percent sign, as in " + KIND.examples());
    }
    if (!unit.matches("%|percent|")) {
      throw KIND.refuse(text);
    }
    double share = quantity.amount().movePointLeft(2).doubleValue();
    if (share > 1) {
      throw KIND.refuse(text, "it is more than 100%");
    }
    return share;
  }

  /** Writes 0.02 as "2%", to four significant digits. */
  public static String format(double share) {
    if (!Double.isFinite(share)) {
      return "n/a";
    }
    return Quantity.plain(new BigDecimal(share, new MathContext(4)).movePointRight(2)) + "%";
  }
}
