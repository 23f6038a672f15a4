package org.evencast.common.host;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * Threads that run tasks, now or later. With one thread they run in their order. The callers bound
 * the queue. A task that throws has broken an invariant, and one that comes after {@link #close} is
 * discarded.
 */
public interface Worker extends Executor, AutoCloseable {
  /** A task that waits for its time. */
  interface Timer {
    void cancel();
  }

  Timer after(Duration delay, Runnable task);

  /** Repeats a task, with this pause before each run. */
  Timer every(Duration pause, Runnable task);

  /** Drops the timers and waits for nothing. The tasks that are queued still run. */
  @Override
  void close();

  /** Completes once it is closed and its last task has ended. */
  CompletableFuture<?> ended();
}
