package org.evencast.server.intake;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/** Lets only so many tasks be under way at once. The others wait in their order. Thread-safe. */
final class Slots {
  private final Executor starter;
  private final Queue<Runnable> waiting = new ArrayDeque<>();
  private int free;

  /** Tasks that had to wait are started on {@code starter}. */
  Slots(int count, Executor starter) {
    free = count;
    this.starter = starter;
  }

  /** A task is under way until the future that it returns has completed. */
  CompletableFuture<?> run(Supplier<CompletableFuture<?>> task) {
    CompletableFuture<Boolean> turn = new CompletableFuture<>();
    synchronized (this) {
      if (free > 0) {
        free--;
        turn.complete(true);
      } else {
        waiting.add(() -> turn.complete(true));
      }
    }
    return turn.thenCompose(go -> task.get()).whenComplete((result, error) -> release());
  }

  synchronized boolean isCrowded() {
    return !waiting.isEmpty();
  }

  private synchronized void release() {
    Runnable next = waiting.poll();
    if (next == null) {
      free++;
    } else {
      starter.execute(next);
    }
  }
}
