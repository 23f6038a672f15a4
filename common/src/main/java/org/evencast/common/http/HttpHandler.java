package org.evencast.common.http;

/** What a server answers. */
public interface HttpHandler {
  /** A reply with "Connection: close" is the last on its connection. */
  HttpReply answer(HttpCall call);

  /** Whether to answer on a second thread, so that the other calls do not wait for this one. */
  default boolean isSlow(HttpCall call) {
    return false;
  }
}
