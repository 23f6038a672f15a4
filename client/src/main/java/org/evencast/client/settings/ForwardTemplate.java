package org.evencast.client.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A key's prefix, a topic or a URL, with fields for a file's channel, server and queue time. */
public record ForwardTemplate(String text) {
  private static final int MOST_BYTES = 512;
  private static final Pattern FIELD = Pattern.compile("\\{([^{}]*)}");
  private static final Map<String, String> DATES =
      Map.of("year", "uuuu", "month", "MM", "day", "dd", "doy", "DDD", "hour", "HH");

  /** An error never quotes the text, since a slip may have put a password there. */
  static ForwardTemplate parse(String text) {
    if (text.getBytes(UTF_8).length > MOST_BYTES) {
      throw new IllegalArgumentException("this is longer than " + MOST_BYTES + " bytes");
    }
    ForwardTemplate template = new ForwardTemplate(text);
    if (template.fill("c", "s", Instant.EPOCH, name -> name).matches(".*[{}].*")) {
      throw unknownField();
    }
    return template;
  }

  /** {@code escape} keeps a channel's or a server's name from meaning anything in its place. */
  public String fill(String channel, String server, Instant queued, UnaryOperator<String> escape) {
    return FIELD
        .matcher(text)
        .replaceAll(
            field ->
                Matcher.quoteReplacement(
                    switch (field.group(1)) {
                      case "channel" -> escape.apply(channel);
                      case "server" -> escape.apply(server);
                      default -> date(field.group(1), queued);
                    }));
  }

  private static String date(String field, Instant queued) {
    String pattern = DATES.get(field);
    if (pattern == null) {
      throw unknownField();
    }
    return DateTimeFormatter.ofPattern(pattern, Locale.ROOT)
        .format(queued.atOffset(ZoneOffset.UTC));
  }

  private static IllegalArgumentException unknownField() {
    return new IllegalArgumentException(
        "braces must hold a field: {channel}, {server}, {year}, {month}, {day}, {doy} or {hour}");
  }
}
