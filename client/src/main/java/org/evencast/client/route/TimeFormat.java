package org.evencast.client.route;

import static java.time.temporal.ChronoField.DAY_OF_MONTH;
import static java.time.temporal.ChronoField.DAY_OF_YEAR;
import static java.time.temporal.ChronoField.HOUR_OF_DAY;
import static java.time.temporal.ChronoField.MINUTE_OF_HOUR;
import static java.time.temporal.ChronoField.MONTH_OF_YEAR;
import static java.time.temporal.ChronoField.NANO_OF_SECOND;
import static java.time.temporal.ChronoField.SECOND_OF_MINUTE;
import static java.time.temporal.ChronoField.YEAR;

import java.text.ParsePosition;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.format.TextStyle;
import java.time.temporal.ChronoField;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A time in the directives of C's strftime, which the JDK then reads and writes. */
final class TimeFormat implements FieldFormat {
  /** As in POSIX, two digits stand for 1969 to 2068. */
  private static final int FIRST_SHORT_YEAR = 1969;

  /** For a name without a year. It is a leap year, so that every day exists. */
  private static final int SOME_YEAR = 2000;

  private static final int FRACTION_DIGITS = 6;

  private final Set<ChronoField> parts = EnumSet.noneOf(ChronoField.class);
  private final DateTimeFormatter formatter;
  private int shortest;

  private TimeFormat(String text) {
    DateTimeFormatterBuilder builder = new DateTimeFormatterBuilder().parseCaseInsensitive();
    for (int at = 0; at < text.length(); at++) {
      if (text.charAt(at) == '%') {
        shortest += append(builder, ++at < text.length() ? text.charAt(at) : ' ');
      } else {
        builder.appendLiteral(text.charAt(at));
        shortest += Character.isLowSurrogate(text.charAt(at)) ? 0 : 1;
      }
    }
    builder.parseDefaulting(YEAR, SOME_YEAR);
    if (!parts.contains(DAY_OF_YEAR)) {
      builder.parseDefaulting(MONTH_OF_YEAR, 1).parseDefaulting(DAY_OF_MONTH, 1);
    }
    List.of(HOUR_OF_DAY, MINUTE_OF_HOUR, SECOND_OF_MINUTE)
        .forEach(part -> builder.parseDefaulting(part, 0));
    formatter = builder.toFormatter(Locale.ENGLISH).withResolverStyle(ResolverStyle.STRICT);
  }

  static TimeFormat parse(String text) {
    return new TimeFormat(text);
  }

  @Override
  public int shortest() {
    return shortest;
  }

  @Override
  public int longest() {
    return shortest + (parts.contains(NANO_OF_SECOND) ? FRACTION_DIGITS - 1 : 0);
  }

  @Override
  public boolean allows(int character) {
    return true;
  }

  @Override
  public @Nullable LocalDateTime read(String text) {
    if (formatter.parseUnresolved(text, new ParsePosition(0)) == null) {
      return null; // Most candidates end here, which spares them an exception.
    }
    try {
      return LocalDateTime.parse(text, formatter);
    } catch (DateTimeException e) {
      return null;
    }
  }

  String write(LocalDateTime time) {
    return formatter.format(time);
  }

  /** Whether a time that was read in this format has all that the other one writes. */
  boolean supplies(TimeFormat written) {
    Set<ChronoField> known = EnumSet.copyOf(parts);
    if (parts.contains(YEAR)
        && (parts.contains(DAY_OF_YEAR)
            || parts.containsAll(List.of(MONTH_OF_YEAR, DAY_OF_MONTH)))) {
      known.addAll(List.of(DAY_OF_YEAR, MONTH_OF_YEAR, DAY_OF_MONTH));
    }
    return known.containsAll(written.parts);
  }

  /** Returns the directive's least width. */
  private int append(DateTimeFormatterBuilder builder, char directive) {
    return switch (directive) {
      case 'Y' -> digits(builder, YEAR, 4);
      case 'm' -> digits(builder, MONTH_OF_YEAR, 2);
      case 'd' -> digits(builder, DAY_OF_MONTH, 2);
      case 'j' -> digits(builder, DAY_OF_YEAR, 3);
      case 'H' -> digits(builder, HOUR_OF_DAY, 2);
      case 'M' -> digits(builder, MINUTE_OF_HOUR, 2);
      case 'S' -> digits(builder, SECOND_OF_MINUTE, 2);
      case 'y' -> {
        parts.add(YEAR);
        builder.appendValueReduced(YEAR, 2, 2, FIRST_SHORT_YEAR);
        yield 2;
      }
      case 'b' -> {
        parts.add(MONTH_OF_YEAR);
        builder.appendText(MONTH_OF_YEAR, TextStyle.SHORT);
        yield 3;
      }
      case 'f' -> {
        parts.add(NANO_OF_SECOND);
        builder.appendFraction(NANO_OF_SECOND, 1, FRACTION_DIGITS, false);
        yield 1;
      }
      case '%' -> {
        builder.appendLiteral('%');
        yield 1;
      }
      default ->
          throw new IllegalArgumentException(
              "%" + directive + " is not known: write %Y, %y, %m, %b, %d, %j, %H, %M, %S or %f");
    };
  }

  private int digits(DateTimeFormatterBuilder builder, ChronoField part, int width) {
    parts.add(part);
    builder.appendValue(part, width);
    return width;
  }
}
