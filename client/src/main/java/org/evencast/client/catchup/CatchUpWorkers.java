package org.evencast.client.catchup;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import org.evencast.common.threads.Threads;

/**
 * What all streams' catch-up shares. The queues hold a round for each stream and a window of
 * transfers for each round; an idle station has none of these threads.
 *
 * @param window how many objects a round may have between their request and their publishing
 */
record CatchUpWorkers(
    ExecutorService rounds, ExecutorService transfers, int window, LongAdder fetchedBytes) {
  private static final int ROUNDS = 4;

  /** Enough to fill a long path with small objects, and few enough for a server to share. */
  private static final int CONNECTIONS = 4;

  /** Enough for the publisher to flush many at once. */
  private static final int LARGEST_WINDOW = 64;

  /** Leaves at least half of the limit of incomplete files to live reception. */
  static CatchUpWorkers create(int incompleteFiles) {
    int window = Math.max(1, Math.min(LARGEST_WINDOW, incompleteFiles / 2 / ROUNDS));
    return new CatchUpWorkers(pool(ROUNDS), pool(CONNECTIONS), window, new LongAdder());
  }

  /** Waits a moment, so that transfers can record their progress, but not for a silent service. */
  void stop() throws InterruptedException {
    rounds.shutdownNow();
    transfers.shutdownNow();
    boolean unused = transfers.awaitTermination(1, TimeUnit.SECONDS);
  }

  private static ExecutorService pool(int threads) {
    return Threads.pool("catch-up", threads, new ThreadPoolExecutor.AbortPolicy());
  }
}
