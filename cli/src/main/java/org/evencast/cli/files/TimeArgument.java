package org.evencast.cli.files;

import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import org.evencast.common.units.Durations;
import picocli.CommandLine;

/**
 * Reads a time as it is typed: a length of time ago, a time with its zone, or the start of a UTC
 * date.
 */
public final class TimeArgument implements CommandLine.ITypeConverter<Instant> {
  @Override
  public Instant convert(String value) {
    String text = value.strip();
    try {
      if (!text.matches("\\d{4}-.*")) {
        return Instant.now().minus(Durations.parse(text));
      }
      return text.length() <= "2025-01-25".length()
          ? LocalDate.parse(text).atStartOfDay().toInstant(ZoneOffset.UTC)
          : OffsetDateTime.parse(text.replace(' ', 'T')).toInstant();
    } catch (IllegalArgumentException | DateTimeParseException e) {
      throw new CommandLine.TypeConversionException(
          "write a length of time such as 1h, a time with its zone such as 2025-01-25T22:30Z, or a date");
    }
  }
}
