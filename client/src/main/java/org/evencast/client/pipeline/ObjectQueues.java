package org.evencast.client.pipeline;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.evencast.client.staging.ObjectKey;
import org.jspecify.annotations.Nullable;

/**
 * Runs each object's steps in order, and different objects' steps side by side. The order holds
 * across attempts, so removing a spoiled copy cannot overtake the writing of the next.
 */
final class ObjectQueues {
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
  @SuppressWarnings("FutureReturnValueIgnored") // This stage only passes a result on.
  <T> CompletableFuture<T> compose(
      ObjectKey key, Executor pool, Supplier<CompletableFuture<T>> step) {
    CompletableFuture<T> done = new CompletableFuture<>();
    queue(
        key,
        pool,
        done,
        () -> step.get().whenComplete((value, failure) -> finish(key, done, value, failure)));
    return done;
  }

  /**
   * Queues a step that returns the rest of its work. Its thread goes on with that, while the next
   * step may begin on another.
   */
  <T> CompletableFuture<T> overlap(ObjectKey key, Executor pool, Supplier<Supplier<T>> step) {
    CompletableFuture<Boolean> over = new CompletableFuture<>();
    CompletableFuture<T> answer = new CompletableFuture<>();
    queue(
        key,
        pool,
        over,
        () -> {
          Supplier<T> rest = step.get();
          finish(key, over, true, null);
          answer.complete(rest.get());
        });
    return answer;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // This stage only starts the step.
  private void queue(ObjectKey key, Executor pool, CompletableFuture<?> over, Runnable step) {
    CompletableFuture<?> before = tails.put(key, over);
    (before == null ? IDLE : before).whenComplete((value, failure) -> pool.execute(step));
  }

  /** Completes once no step is left. */
  CompletableFuture<?> drained() {
    return tails.isEmpty()
        ? IDLE
        : CompletableFuture.allOf(tails.values().toArray(CompletableFuture<?>[]::new))
            .thenCompose(unused -> drained());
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
