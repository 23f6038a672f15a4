package org.evencast.client.publish;

import org.evencast.client.core.Cause;
import org.evencast.wire.StreamId;

/** Hears what becomes of files. It is called on the daemon's own threads and must not block. */
public interface FileListener {
  default void delivered(PublishedFile delivery) {}

  /** A file arrived whole, and can never be put in its place. */
  default void refused(StreamId stream, String name, String cause) {}

  /** Multicast will not bring the objects from {@code from} to before {@code to}. */
  default void gaveUp(StreamId stream, long from, long to, Cause cause) {}
}
