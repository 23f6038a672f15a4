package org.evencast.server.catchup;

import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.evencast.common.http.HttpCall;
import org.evencast.common.http.HttpReply;

/** Serves bytes that never change, with RFC 9110's conditions and ranges. */
final class ContentReplies {
  private static final Pattern RANGE = Pattern.compile("(?i)bytes=(\\d{0,18})-(\\d{0,18})");

  private ContentReplies() {}

  /** {@code tag} is the entity tag, with its quotes. */
  static HttpReply reply(HttpCall call, HttpReply.Body body, long size, String tag) {
    HttpReply whole =
        new HttpReply(
            200,
            Map.of(
                "Content-Type",
                HttpReply.BINARY,
                "Cache-Control",
                HttpReply.IMMUTABLE,
                "Accept-Ranges",
                "bytes",
                "ETag",
                tag),
            body,
            0,
            size);
    if (call.header("If-None-Match", "").contains(tag)) {
      return whole.part(304, 0, whole.length());
    }
    return call.header("If-Range", tag).equals(tag)
        ? range(whole, call.header("Range", ""))
        : whole;
  }

  /** A header that is not one valid range is ignored, as RFC 9110 allows in section 14.2. */
  private static HttpReply range(HttpReply whole, String header) {
    Matcher range = RANGE.matcher(header);
    if (!range.matches() || (range.group(1) + range.group(2)).isEmpty()) {
      return whole;
    }
    long size = whole.length();
    boolean suffix = range.group(1).isEmpty();
    long first =
        suffix
            ? Math.max(0, size - Long.parseLong(range.group(2)))
            : Long.parseLong(range.group(1));
    long last =
        suffix || range.group(2).isEmpty() ? Long.MAX_VALUE : Long.parseLong(range.group(2));
    if (last < first) {
      return whole;
    }
    if (first >= size) {
      return HttpReply.error(416, "That range lies beyond the end.")
          .with("Content-Range", "bytes */" + size);
    }
    last = Math.min(last, size - 1);
    return whole
        .part(206, first, last - first + 1)
        .with("Content-Range", "bytes " + first + "-" + last + "/" + size);
  }
}
