package org.evencast.server.intake;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/**
 * Runs tasks one after another on a shared pool, and goes to the back of the pool's queue after
 * each, so that channels take turns.
 */
final class Strand {
  /** A dead NFS server can hold a task for good, and must not keep the daemon from stopping. */
  private static final long CLOSE_WAIT_NS = TimeUnit.SECONDS.toNanos(10);

  private final Executor pool;
  private final Queue<Runnable> tasks = new ArrayDeque<>();
  private boolean scheduled;
  private boolean running;
  private boolean closed;

  Strand(Executor pool) {
    this.pool = pool;
  }

  synchronized void execute(Runnable task) {
    tasks.add(task);
    schedule();
  }

  /** Drops the waiting tasks, and waits for the one that runs. */
  synchronized void close() {
    closed = true;
    long deadlineNs = System.nanoTime() + CLOSE_WAIT_NS;
    try {
      while (running && System.nanoTime() < deadlineNs) {
        wait(100);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void schedule() {
    if (!scheduled && !closed && !tasks.isEmpty()) {
      scheduled = true;
      pool.execute(this::runNext);
    }
  }

  private void runNext() {
    Runnable task;
    synchronized (this) {
      if (closed) {
        return;
      }
      task = tasks.remove();
      running = true;
    }
    try {
      task.run();
    } finally {
      synchronized (this) {
        running = false;
        scheduled = false;
        schedule();
        notifyAll();
      }
    }
  }
}
