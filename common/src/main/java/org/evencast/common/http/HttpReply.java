package org.evencast.common.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * An answer: a status, headers, and a body that is read piece by piece as the rate allows.
 *
 * @param start where in the body's source the answer begins
 */
public record HttpReply(
    int status, Map<String, String> headers, Body body, long start, long length) {
  public static final String IMMUTABLE = "public, max-age=31536000, immutable";
  public static final String NO_STORE = "no-store";
  static final String PLAIN = "text/plain; charset=utf-8";
  public static final String BINARY = "application/octet-stream";

  /** Where the bytes come from. */
  @FunctionalInterface
  public interface Body {
    void read(long offset, byte[] buffer, int length) throws IOException;
  }

  public static HttpReply of(int status, String type, String caching, byte[] bytes) {
    return new HttpReply(
        status,
        Map.of("Content-Type", type, "Cache-Control", caching),
        (offset, buffer, length) -> System.arraycopy(bytes, (int) offset, buffer, 0, length),
        0,
        bytes.length);
  }

  /** A text that no cache may keep. */
  public static HttpReply text(int status, String type, String text) {
    return of(status, type, NO_STORE, text.getBytes(UTF_8));
  }

  public static HttpReply error(int status, String text) {
    return text(status, PLAIN, text + "\n");
  }

  public HttpReply with(String header, String value) {
    Map<String, String> more = new LinkedHashMap<>(headers);
    more.put(header, value);
    return new HttpReply(status, more, body, start, length);
  }

  public HttpReply part(int newStatus, long from, long bytes) {
    return new HttpReply(newStatus, headers, body, from, bytes);
  }
}
