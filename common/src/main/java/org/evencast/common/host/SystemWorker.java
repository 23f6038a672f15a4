package org.evencast.common.host;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.evencast.common.threads.Threads;

/** A pool of supervised threads, which end after an idle minute. */
final class SystemWorker implements Worker {
  private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
  private final ScheduledExecutorService pool;

  SystemWorker(String name, int threads) {
    pool = Threads.scheduler(name, threads, () -> ended.complete(true));
  }

  @Override
  public void execute(Runnable task) {
    pool.execute(task);
  }

  @Override
  public Timer after(Duration delay, Runnable task) {
    return timer(pool.schedule(task, delay.toNanos(), TimeUnit.NANOSECONDS));
  }

  @Override
  public Timer every(Duration pause, Runnable task) {
    long pauseNs = pause.toNanos();
    return timer(pool.scheduleWithFixedDelay(task, pauseNs, pauseNs, TimeUnit.NANOSECONDS));
  }

  @Override
  public void close() {
    pool.shutdown();
  }

  @Override
  public CompletableFuture<?> ended() {
    return ended;
  }

  private static Timer timer(Future<?> scheduled) {
    return () -> scheduled.cancel(false);
  }
}
