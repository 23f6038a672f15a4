package org.evencast.server.daemon;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.evencast.server.queue.QueueState;

/** What fills the queue of a channel that is on the air. Any thread may call. */
interface ChannelFeed {
  /** Whether files are left in the inbox because the queue is at its limit. */
  boolean isFull();

  /** The queue has changed, and may have room again. */
  default void queueChanged() {}

  /** About once a second. It never blocks. */
  default void tick() {}

  /** The janitor's turn. */
  default void tidy(QueueState state) throws IOException {}

  /** The result completes once it adds no more. */
  CompletableFuture<?> stop();
}
