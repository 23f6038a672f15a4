package org.evencast.bench.histories;

import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.PrimitiveIterator;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs histories on several threads. Each history has one to itself. */
record Batch(int threads, Experiment experiment) {
  /** Ends with the seeds, at the time, or once {@code goOn} says no to a result. */
  List<History.Result> run(LongStream seeds, Duration time, Predicate<History.Result> goOn) {
    long endNs = System.nanoTime() + time.toNanos();
    PrimitiveIterator.OfLong left = seeds.iterator();
    AtomicBoolean over = new AtomicBoolean();
    Queue<History.Result> results = new ConcurrentLinkedQueue<>();
    Runnable work =
        () -> {
          for (Long seed;
              !over.get() && System.nanoTime() < endNs && (seed = next(left)) != null; ) {
            History.Result result = runOne(seed);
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

  private static synchronized @Nullable Long next(PrimitiveIterator.OfLong seeds) {
    return seeds.hasNext() ? seeds.next() : null;
  }

  History.Result runOne(long seed) {
    try {
      return History.run(seed, experiment, 0);
    } catch (IOException | RuntimeException e) {
      throw new IllegalStateException("The simulator itself failed on seed " + seed, e);
    }
  }
}
