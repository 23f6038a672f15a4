package org.evencast.common.threads;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Makes threads that belong to the {@link Supervisor#current current supervisor}. All are daemon
 * threads, so that one which a dead disk holds cannot prevent an exit.
 */
public final class Threads {
  private Threads() {}

  /** A thread that is not started yet. */
  public static Thread daemon(String name, Runnable task) {
    return factory(name).newThread(task);
  }

  /**
   * A pool whose threads end after an idle minute. Its callers bound its queue.
   *
   * @param late deals with a task that comes after the shutdown
   */
  public static ExecutorService pool(String name, int threads, RejectedExecutionHandler late) {
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            threads,
            threads,
            1,
            TimeUnit.MINUTES,
            new LinkedBlockingQueue<>(),
            factory(name),
            late);
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }

  /**
   * One thread for timed tasks, of which none runs after the shutdown. A task that throws has
   * broken an invariant, which the JDK's own scheduler would hide in its future.
   */
  public static ScheduledExecutorService timer(String name) {
    return timer(factory(name));
  }

  /** As {@link #timer(String)}, on a thread from {@link #forNetty}. */
  public static ScheduledExecutorService timer(ThreadFactory factory) {
    return scheduler(factory, 1, () -> {});
  }

  /** As {@link #timer(String)}, with several threads, which end after an idle minute. */
  public static ScheduledExecutorService scheduler(String name, int threads, Runnable onEnd) {
    return scheduler(factory(name), threads, onEnd);
  }

  private static ScheduledExecutorService scheduler(
      ThreadFactory factory, int threads, Runnable onEnd) {
    ScheduledThreadPoolExecutor pool =
        new ScheduledThreadPoolExecutor(threads, factory, new ThreadPoolExecutor.DiscardPolicy()) {
          @Override
          protected void afterExecute(Runnable task, @Nullable Throwable unused) {
            if (task instanceof Future<?> future && future.isDone() && !future.isCancelled()) {
              raiseFailureOf(future);
            }
          }

          @Override
          protected void terminated() {
            onEnd.run();
          }
        };
    pool.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
    pool.setRemoveOnCancelPolicy(true);
    pool.setKeepAliveTime(1, TimeUnit.MINUTES);
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }

  /** Makes threads that Netty's event loops run fastest on, and that never wait for the log. */
  public static ThreadFactory forNetty(String name) {
    Supervisor supervisor = Supervisor.current();
    ThreadFactory netty = new DefaultThreadFactory(name, true);
    return task -> supervisor.newThread(name, task, netty);
  }

  private static ThreadFactory factory(String name) {
    Supervisor supervisor = Supervisor.current();
    ThreadFactory plain =
        task -> {
          Thread thread = new Thread(task, name);
          thread.setDaemon(true);
          return thread;
        };
    return task -> supervisor.newThread(name, task, plain);
  }

  private static void raiseFailureOf(Future<?> done) {
    try {
      done.get();
    } catch (ExecutionException e) {
      Supervisor.raise(e.getCause() == null ? e : e.getCause());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
