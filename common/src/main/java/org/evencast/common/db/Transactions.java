package org.evencast.common.db;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Commits work in its order. It waits out a database that cannot be written for now. */
public interface Transactions {
  /** Never blocks. What is chained to the result must be quick. */
  <T extends @Nullable Object> CompletableFuture<T> submit(Work<T> work);

  /** Returns once the work is committed. */
  <T extends @Nullable Object> T call(Work<T> work);
}
