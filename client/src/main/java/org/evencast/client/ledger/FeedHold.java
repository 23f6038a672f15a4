package org.evencast.client.ledger;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * How far the outbox has copied the ledger's feed. No later delivery is pruned. So that these
 * cannot fill the ledger, the publisher waits while there are too many. Thread-safe.
 */
public final class FeedHold {
  /** The cursor while nothing copies the feed. */
  public static final long NONE = Long.MAX_VALUE;

  /** Deliveries that were recorded together, of which the last has this cursor. */
  private record Recorded(long cursor, int files) {}

  private record Waiter(BooleanSupplier condition, CompletableFuture<@Nullable Void> met) {}

  private final Queue<Recorded> recorded = new ArrayDeque<>();
  private final List<Waiter> waiters = new ArrayList<>();
  private volatile long cursor;
  private long uncopiedFiles;

  FeedHold(long cursor) {
    this.cursor = cursor;
  }

  /** The deliveries up to this cursor are safe elsewhere, also against a power cut. */
  public void moveTo(long copied) {
    cursor = copied;
    release();
  }

  long cursor() {
    return cursor;
  }

  /** Counts deliveries from before their commit, which answers with the last one's cursor. */
  @SuppressWarnings("FutureReturnValueIgnored") // The commit's caller sees a failure.
  void count(int files, CompletableFuture<Long> commit) {
    synchronized (this) {
      uncopiedFiles += files;
    }
    commit.whenComplete(
        (last, failure) -> {
          synchronized (this) {
            recorded.add(new Recorded(failure == null ? last : 0, files));
          }
          release();
        });
  }

  /** Completes once at most so many deliveries have yet to be copied. */
  CompletableFuture<@Nullable Void> whenBehindByAtMost(int files) {
    return when(() -> cursor == NONE || uncopiedFiles <= files);
  }

  /** Completes once the feed has been copied up to here. */
  CompletableFuture<@Nullable Void> whenPast(long wanted) {
    return when(() -> cursor >= wanted);
  }

  private synchronized CompletableFuture<@Nullable Void> when(BooleanSupplier condition) {
    CompletableFuture<@Nullable Void> met = new CompletableFuture<>();
    if (condition.getAsBoolean()) {
      met.complete(null);
    } else {
      waiters.add(new Waiter(condition, met));
    }
    return met;
  }

  private void release() {
    List<Waiter> free;
    synchronized (this) {
      while (!recorded.isEmpty() && recorded.element().cursor <= cursor) {
        uncopiedFiles -= recorded.remove().files;
      }
      free = waiters.stream().filter(waiter -> waiter.condition.getAsBoolean()).toList();
      waiters.removeAll(free);
    }
    free.forEach(waiter -> waiter.met.complete(null));
  }
}
