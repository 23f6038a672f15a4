package org.evencast.common.units;

import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** Lengths of time. */
public final class Durations {
  private static final Quantity.Kind KIND =
      new Quantity.Kind("a time", "\"200 ms\", \"90 s\", \"1 h 30 min\" or \"7 d\"");

  /** Far enough below the range of a long that adding it to a nanosecond clock is safe. */
  private static final Duration LONGEST = Duration.ofDays(100 * 365);

  private enum Unit {
    WEEK(Duration.ofDays(7), "w", "wk", "week"),
    DAY(Duration.ofDays(1), "d", "day"),
    HOUR(Duration.ofHours(1), "h", "hr", "hour"),
    MINUTE(Duration.ofMinutes(1), "min", "m", "minute"),
    SECOND(Duration.ofSeconds(1), "s", "sec", "second"),
    MILLISECOND(Duration.ofMillis(1), "ms", "msec", "millisecond"),
    MICROSECOND(Duration.ofNanos(1000), "us", "\u03bcs", "usec", "microsecond"),
    NANOSECOND(Duration.ofNanos(1), "ns", "nanosecond");

    private final long nanos;

    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
    private final List<String> names;

    Unit(Duration length, String... names) {
      this.nanos = length.toNanos();
      this.names = List.of(names);
    }

    boolean isCalled(String word) {
      return names.stream()
          .anyMatch(n -> word.equals(n) || (n.length() > 1 && word.equals(n + "s")));
    }

    String write(BigDecimal amount) {
      return Quantity.plain(amount) + " " + names.get(0);
    }
  }

  private Durations() {}

  /**
   * Reads "90s", "200 ms", "1.5 hours", "1h30m" or ISO 8601's "PT90S", up to 100 years.
   *
   * @throws IllegalArgumentException with the right form, also for a number without a unit
   */
  public static Duration parse(String text) {
    String tidy = KIND.tidy(text);
    Duration total = tidy.matches("(?i)P[\\dT][^-]*") ? iso(tidy) : sumOfParts(tidy);
    if (total.compareTo(LONGEST) > 0) {
      throw KIND.refuse(text, "it is longer than 100 years");
    }
    return total;
  }

  private static Duration iso(String text) {
    try {
      return Duration.parse(text);
    } catch (DateTimeParseException e) {
      throw KIND.refuse(text);
    }
  }

  private static Duration sumOfParts(String text) {
    Duration total = Duration.ZERO;
    for (String part : text.split("(?<=\\p{L})(?:, | )?(?=\\d)", -1)) {
      Quantity quantity = Quantity.parse(part, KIND);
      if (quantity.unit().isEmpty()) {
        if (quantity.isZero()) {
          continue;
        }
        throw KIND.refuse(text, "it needs a unit, as in " + KIND.examples());
      }
      if (quantity.unit().equals("M")) {
        throw KIND.refuse(text, "M could be minutes or months; write \"min\", or days as \"d\"");
      }
      String word = quantity.unit().toLowerCase(Locale.ROOT);
      Unit unit =
          Arrays.stream(Unit.values())
              .filter(candidate -> candidate.isCalled(word))
              .findFirst()
              .orElseThrow(() -> KIND.refuse(text));
      total = total.plusNanos(quantity.times(unit.nanos, text, KIND));
    }
    return total;
  }

  /** Writes "200 ms", "1.5 s" or "1 h 30 min": three digits under a minute, else two units. */
  public static String format(Duration duration) {
    if (duration.isNegative()) {
      return "-" + format(duration.negated());
    }
    if (duration.isZero()) {
      return "0 s";
    }
    Unit[] units = Unit.values();
    BigDecimal nanos =
        BigDecimal.valueOf(duration.toSeconds())
            .movePointRight(9)
            .add(BigDecimal.valueOf(duration.toNanosPart()));
    if (duration.toMinutes() == 0) {
      nanos = nanos.round(new MathContext(3));
    }
    int index = 1; // Weeks are read, but written as days.
    while (nanos.compareTo(BigDecimal.valueOf(units[index].nanos)) < 0) {
      index++;
    }
    Unit unit = units[index];
    if (unit.compareTo(Unit.SECOND) >= 0) {
      return unit.write(nanos.divide(BigDecimal.valueOf(unit.nanos), MathContext.DECIMAL64));
    }
    Unit next = units[index + 1];
    BigDecimal[] whole = nanos.divideAndRemainder(BigDecimal.valueOf(unit.nanos));
    BigDecimal rest = whole[1].divideToIntegralValue(BigDecimal.valueOf(next.nanos));
    return unit.write(whole[0]) + (rest.signum() == 0 ? "" : " " + next.write(rest));
  }
}
