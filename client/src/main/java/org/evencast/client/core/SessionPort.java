package org.evencast.client.core;

import java.net.InetSocketAddress;
import org.evencast.wire.Position;
import org.evencast.wire.Statement;
import org.evencast.wire.StreamId;
import org.jspecify.annotations.Nullable;

/**
 * What a joined group asks of its driver. Every call to this and the other ports comes on the
 * packet loop and must not block, nor call back into the core before it returns, except for {@link
 * #authenticate}.
 */
public interface SessionPort {
  /**
   * A stream was heard. For a stock NORM sender, the server's name is made from its node and
   * instance ids, the channel's is empty, and the epoch is 0.
   *
   * @param start where the stream stood when the station came up: a new stream's ledger begins here
   * @return null if the stream is not wanted; the core then asks again with each heartbeat
   */
  @Nullable StreamPort open(StreamId id, Position start, Encounter encounter, Stream stream);

  /** Runs {@code then} on the packet loop, now or later, if the statement may be believed. */
  void authenticate(Statement kind, byte[] statement, Runnable then);

  void sendNack(StreamId id, InetSocketAddress to, byte[] nack);
}
