package org.evencast.common.status;

import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.Locale;
import java.util.stream.Collectors;
import org.evencast.common.units.ByteSize;
import org.evencast.common.units.Durations;
import org.evencast.common.units.Rate;
import org.evencast.common.units.Shares;

/** Measured values for a person to read: three digits at most, unlike those of a setting. */
public final class Wording {
  private static final MathContext DIGITS = new MathContext(3);

  private Wording() {}

  /** "1 file", "1,200 files". */
  public static String count(long count, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", count, noun, count == 1 ? "" : "s");
  }

  /** "a, b, c and 5 more". */
  public static String list(Collection<String> names, int most) {
    return names.stream().limit(most).collect(Collectors.joining(", "))
        + (names.size() > most ? " and " + (names.size() - most) + " more" : "");
  }

  public static String rate(double bitsPerSecond) {
    return new Rate((long) round(bitsPerSecond)).toString();
  }

  public static String size(long bytes) {
    return new ByteSize((long) round((double) bytes)).toString();
  }

  public static String share(double share) {
    return Shares.format(round(share));
  }

  public static String seconds(double seconds) {
    return Durations.format(Duration.of((long) (seconds * 1e6), ChronoUnit.MICROS));
  }

  private static double round(double value) {
    return new BigDecimal(value, DIGITS).doubleValue();
  }
}
