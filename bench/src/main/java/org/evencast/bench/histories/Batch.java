package org.evencast.bench.histories;

import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Runs the histories of consecutive seeds on several threads. Each history has one to itself. */
record Batch(int threads, Predicate<String> skipsFlush) {
  /** Ends at the count, at the time, or once {@code goOn} says no to a result. */
  List<History.Result> run(
      long firstSeed, long count, Duration time, Predicate<History.Result> goOn) {
    long endNs = System.nanoTime() + time.toNanos();
    AtomicLong begun = new AtomicLong();
    AtomicBoolean over = new AtomicBoolean();
    Queue<History.Result> results = new ConcurrentLinkedQueue<>();
    Runnable work =
        () -> {
          for (long i;
              !over.get() && System.nanoTime() < endNs && (i = begun.getAndIncrement()) < count; ) {
            History.Result result = runOne(firstSeed + i);
            results.add(result);
            over.compareAndSet(false, !goOn.test(result));
          }
        };
    Stream.generate(
            () -> CompletableFuture.runAsync(work, task -> new Thread(task, "history").start()))
        .limit(threads)
        .toList()
        .forEach(CompletableFuture::join);
    return results.stream().sorted(Comparator.comparingLong(History.Result::seed)).toList();
  }

  History.Result runOne(long seed) {
    try {
      return History.run(seed, skipsFlush, 0);
    } catch (IOException | RuntimeException e) {
      throw new IllegalStateException("The simulator itself failed on seed " + seed, e);
    }
  }
}
