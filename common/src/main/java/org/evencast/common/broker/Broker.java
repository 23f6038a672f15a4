package org.evencast.common.broker;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.evencast.common.net.OutageException;

/** A connection to an MQTT broker, which is made when it is needed and again when it has broken. */
public interface Broker extends AutoCloseable {

  /**
   * Sends a message at QoS 1. It waits, for some seconds at most, only for a connection. One thread
   * calls it, and messages leave in that order.
   *
   * @return completes, on any thread and within some seconds, once the broker has taken the
   *     message. It fails with an {@link OutageException}, or with another {@link IOException} if
   *     the broker has refused this message alone
   */
  CompletableFuture<?> publish(String topic, byte[] payload) throws OutageException;

  /** Any thread may call it. It waits for nothing. */
  @Override
  void close();
}
