package org.evencast.common.http;

import java.net.InetSocketAddress;

/** A read-only HTTP server that runs. Any thread may call. */
public interface HttpServer extends AutoCloseable {
  /**
   * What it has done since its start.
   *
   * @param connections those that are open now
   */
  record Traffic(long requests, long bodyBytes, long turnedAway, int connections) {}

  InetSocketAddress address();

  void limit(HttpLimits limits);

  Traffic traffic();

  @Override
  void close();
}
