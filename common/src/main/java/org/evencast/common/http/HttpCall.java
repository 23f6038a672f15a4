package org.evencast.common.http;

import java.util.Locale;
import java.util.Map;

/**
 * A GET or HEAD request.
 *
 * @param target its path and query, as they were sent
 * @param headers by their names in lower case
 */
public record HttpCall(String target, Map<String, String> headers) {
  public String header(String name, String otherwise) {
    return headers.getOrDefault(name.toLowerCase(Locale.ROOT), otherwise);
  }
}
