package org.evencast.server.daemon;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.evencast.common.threads.Threads;
import org.evencast.server.intake.IntakePools;

/** The threads beside the packet loop. All but the timer end when they have been idle a while. */
final class ServerWorkers implements AutoCloseable {
  private final List<ExecutorService> pools = new ArrayList<>();

  /** Reads blocks and computes their parity. */
  final Executor readers =
      pool("reader", Math.max(2, Math.min(8, Runtime.getRuntime().availableProcessors() / 2)));

  /** One thread, so that signed statements come back in their order. */
  final Executor signer = pool("signer", 1);

  final ScheduledExecutorService timer = scheduled("timer");

  /** Removes what is no longer retained, which may keep it waiting for the disk. */
  final ScheduledExecutorService janitor = scheduled("janitor");

  /** Follows the restricted channels' stations and wraps their keys, which may take seconds. */
  final ScheduledExecutorService keys = scheduled("keys");

  final IntakePools intake =
      new IntakePools(pool("intake", 4), pool("hash-medium", 1), pool("hash-large", 1), timer);

  /** Repeats a task, and returns what stops it. */
  static Runnable every(ScheduledExecutorService thread, long periodMs, Runnable task) {
    Future<?> repeats =
        thread.scheduleWithFixedDelay(task, periodMs, periodMs, TimeUnit.MILLISECONDS);
    return () -> repeats.cancel(false);
  }

  private Executor pool(String name, int threads) {
    ExecutorService pool = Threads.pool(name, threads, new ThreadPoolExecutor.DiscardPolicy());
    pools.add(pool);
    return pool;
  }

  private ScheduledExecutorService scheduled(String name) {
    ScheduledExecutorService pool = Threads.timer(name);
    pools.add(pool);
    return pool;
  }

  @Override
  public void close() {
    pools.forEach(ExecutorService::shutdown);
    try {
      for (ExecutorService pool : pools) {
        boolean unused = pool.awaitTermination(2, TimeUnit.SECONDS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
