package org.evencast.common.http;

import java.util.Collection;

/** An answer. Its body is sent as UTF-8. */
public record Response(int status, String contentType, String body) {
  public static Response text(int status, String body) {
    return new Response(status, "text/plain; charset=utf-8", body);
  }

  /** 200 when there is no problem, else 503 with one problem on each line. */
  public static Response health(Collection<String> problems) {
    return problems.isEmpty() ? text(200, "ok\n") : text(503, String.join("\n", problems) + "\n");
  }
}
