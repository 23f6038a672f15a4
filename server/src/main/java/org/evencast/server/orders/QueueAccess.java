package org.evencast.server.orders;

import java.io.IOException;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.evencast.common.bucket.Bucket;
import org.evencast.common.metrics.Counters;
import org.evencast.server.queue.QueueCounter;
import org.evencast.server.queue.SealedObject;
import org.evencast.server.store.ContentStore;
import org.evencast.server.store.QueueEdits;

/** One channel's queue and store, at a lone server or at any node of a cluster. */
public interface QueueAccess {
  /** A transaction's work, which may be run more than once. */
  interface Edit<T> {
    T run(QueueEdits edits) throws SQLException;
  }

  /** Commits the work, and has the sender notice it. */
  <T> CompletableFuture<T> edit(Edit<T> edit);

  ContentStore contents();

  Counters<QueueCounter> counters();

  /**
   * Stores the content under a new id, and queues it as {@linkplain SealedObject#resentAs resent}.
   * An {@link IOException} is thrown, or fails the result.
   *
   * @param worker the caller's thread, which may wait for the store
   */
  CompletableFuture<?> resend(SealedObject object, Bucket.Source content, Executor worker)
      throws IOException;
}
