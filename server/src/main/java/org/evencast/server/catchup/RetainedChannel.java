package org.evencast.server.catchup;

import org.evencast.server.store.ChannelStore;
import org.evencast.server.store.ContentStore;
import org.evencast.server.store.StreamHistory;
import org.evencast.wire.StreamId;

/**
 * What the catch-up service needs of a channel.
 *
 * @param key the channel's id in the database
 */
public record RetainedChannel(long key, StreamHistory history, ContentStore contents) {
  public static RetainedChannel of(ChannelStore store) {
    return new RetainedChannel(store.key(), store.history(), store.contents());
  }

  /** The current stream. */
  StreamId stream() {
    return history.current().id();
  }
}
