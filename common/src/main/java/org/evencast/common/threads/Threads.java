package org.evencast.common.threads;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** All of these are daemon threads, so that one which a dead disk holds cannot prevent an exit. */
public final class Threads {
  private Threads() {}

  /** A thread that is not started yet. */
  public static Thread daemon(String name, Runnable task) {
    Thread thread = new Thread(task, name);
    thread.setDaemon(true);
    return thread;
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
            task -> daemon(name, task),
            late);
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }
}
