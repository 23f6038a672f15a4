package org.evencast.server.intake;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * Runs tasks one after another on a shared pool, and goes to the back of the pool's queue after
 * each, so that channels take turns.
 */
final class SerialExecutor {
  private enum Phase {
    IDLE,
    SCHEDULED,
    RUNNING,
    CLOSED
  }

  private final Executor pool;
  private final Queue<Runnable> tasks = new ArrayDeque<>();
  private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
  private Phase phase = Phase.IDLE;

  SerialExecutor(Executor pool) {
    this.pool = pool;
  }

  synchronized void execute(Runnable task) {
    tasks.add(task);
    schedule();
  }

  synchronized boolean isIdle() {
    return phase == Phase.IDLE;
  }

  /** Drops the waiting tasks. The result completes once none runs. */
  synchronized CompletableFuture<?> close() {
    if (phase == Phase.IDLE || phase == Phase.SCHEDULED) {
      ended.complete(true);
    }
    phase = Phase.CLOSED;
    return ended;
  }

  private void schedule() {
    if (phase == Phase.IDLE && !tasks.isEmpty()) {
      phase = Phase.SCHEDULED;
      pool.execute(this::runNext);
    }
  }

  private void runNext() {
    Runnable task;
    synchronized (this) {
      if (phase == Phase.CLOSED) {
        return;
      }
      task = tasks.remove();
      phase = Phase.RUNNING;
    }
    try {
      task.run();
    } finally {
      afterTask();
    }
  }

  private synchronized void afterTask() {
    if (phase == Phase.CLOSED) {
      ended.complete(true);
    } else {
      phase = Phase.IDLE;
      schedule();
    }
  }
}
