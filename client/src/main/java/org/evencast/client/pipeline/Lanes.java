package org.evencast.client.pipeline;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.evencast.client.staging.ObjectKey;
import org.jspecify.annotations.Nullable;

/**
 * Runs each object's steps in order, and different objects' steps side by side. The order holds
 * across attempts, so removing a spoiled copy cannot overtake the writing of the next.
 */
final class Lanes {
  private static final CompletableFuture<?> IDLE = CompletableFuture.completedFuture(null);

  private final Map<ObjectKey, CompletableFuture<?>> tails = new ConcurrentHashMap<>();

  /** Queues a step that is over when it returns. */
  @SuppressWarnings("FutureReturnValueIgnored") // A step that throws stops the process.
  void run(ObjectKey key, Executor pool, Runnable step) {
    compose(
        key,
        pool,
        () -> {
          step.run();
          return CompletableFuture.completedFuture(true);
        });
  }

  /** Queues a step that is over when its future completes. */
  @SuppressWarnings("FutureReturnValueIgnored") // These stages only pass a result on.
  <T> CompletableFuture<T> compose(
      ObjectKey key, Executor pool, Supplier<CompletableFuture<T>> step) {
    CompletableFuture<T> done = new CompletableFuture<>();
    CompletableFuture<?> before = tails.put(key, done);
    Runnable start =
        () -> step.get().whenComplete((value, failure) -> finish(key, done, value, failure));
    (before == null ? IDLE : before).whenComplete((value, failure) -> pool.execute(start));
    return done;
  }

  /** Waits until no step is left. Returns false if the time runs out first. */
  boolean drain(Duration patience) {
    long deadlineNs = System.nanoTime() + patience.toNanos();
    try {
      while (!tails.isEmpty()) {
        CompletableFuture.allOf(tails.values().toArray(CompletableFuture<?>[]::new))
            .get(deadlineNs - System.nanoTime(), TimeUnit.NANOSECONDS);
      }
      return true;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    } catch (ExecutionException | TimeoutException e) {
      return false;
    }
  }

  private <T> void finish(
      ObjectKey key, CompletableFuture<T> done, T value, @Nullable Throwable failure) {
    tails.remove(key, done);
    if (failure == null) {
      done.complete(value);
    } else {
      done.completeExceptionally(failure);
    }
  }
}
