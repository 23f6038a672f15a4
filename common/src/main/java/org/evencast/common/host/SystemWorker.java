package org.evencast.common.host;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.evencast.common.threads.Supervisor;
import org.evencast.common.threads.Threads;

/** A pool of supervised threads, which end after an idle minute. */
public final class SystemWorker implements Worker {
  private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
  private final ScheduledThreadPoolExecutor pool;

  /** The factory is one of {@link Threads}. */
  public SystemWorker(ThreadFactory factory, int threads) {
    pool =
        new ScheduledThreadPoolExecutor(threads, factory, new ThreadPoolExecutor.DiscardPolicy()) {
          @Override
          protected void terminated() {
            ended.complete(true);
          }
        };
    pool.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
    pool.setRemoveOnCancelPolicy(true);
    pool.setKeepAliveTime(1, TimeUnit.MINUTES);
    pool.allowCoreThreadTimeOut(true);
  }

  @Override
  public void execute(Runnable task) {
    pool.execute(guarded(task));
  }

  @Override
  public Timer after(Duration delay, Runnable task) {
    return timer(pool.schedule(guarded(task), delay.toNanos(), TimeUnit.NANOSECONDS));
  }

  @Override
  public Timer every(Duration pause, Runnable task) {
    long pauseNs = pause.toNanos();
    return timer(
        pool.scheduleWithFixedDelay(guarded(task), pauseNs, pauseNs, TimeUnit.NANOSECONDS));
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

  /** The JDK's scheduler would hide a failure in the task's future. */
  private static Runnable guarded(Runnable task) {
    return () -> {
      try {
        task.run();
      } catch (RuntimeException | Error e) {
        Supervisor.raise(e);
        throw e; // So that a repeating task is not run again.
      }
    };
  }
}
