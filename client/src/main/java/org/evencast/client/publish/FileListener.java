package org.evencast.client.publish;

import java.nio.file.Path;
import org.evencast.client.core.Cause;
import org.evencast.client.settings.Route;
import org.evencast.client.settings.Subscription;
import org.evencast.wire.StreamId;
import org.jspecify.annotations.Nullable;

/** Hears what becomes of files. It is called on the daemon's own threads and must not block. */
public interface FileListener {
  default void delivered(PublishedFile delivery) {}

  /** A wanted file is here and verified, though it may yet prove to be a duplicate or outdated. */
  default void arrived(StreamId stream, Subscription subscription, @Nullable Route route) {}

  /** A file arrived whole, and can never be put in its place. */
  default void refused(StreamId stream, String name, String cause) {}

  /**
   * Is offered the list of permissions from {@code send --preserve}, which is deleted when this
   * returns. This alone may wait for the disk, since the files behind the list may need what it
   * does.
   *
   * @return whether it has taken the list. If nobody does, the list is recorded as lost
   */
  default boolean takePermissions(StreamId stream, Path list) {
    return false;
  }

  /** Multicast will not bring the objects from {@code from} to before {@code to}. */
  default void gaveUp(StreamId stream, long from, long to, Cause cause) {}
}
