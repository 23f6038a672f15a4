package org.evencast.common.db;

import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Submitted work, which keeps its result back until the commit. */
final class PendingWork<T extends @Nullable Object> {
  private final Work<T> work;
  private final AtomicInteger backlog;
  private final CompletableFuture<T> future = new CompletableFuture<>();
  private @Nullable T result;

  PendingWork(Work<T> work, AtomicInteger backlog) {
    this.work = work;
    this.backlog = backlog;
    backlog.incrementAndGet();
  }

  CompletableFuture<T> future() {
    return future;
  }

  void run(Sql sql) throws SQLException {
    result = work.run(sql);
  }

  void complete() {
    backlog.decrementAndGet();
    future.complete(result);
  }

  void fail(DatabaseException error) {
    backlog.decrementAndGet();
    future.completeExceptionally(error);
  }
}
