package org.evencast.common.threads;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.ThreadFactory;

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

  /** Makes threads that Netty's event loops run fastest on, and that never wait for the log. */
  public static ThreadFactory forNetty(String name) {
    Supervisor supervisor = Supervisor.current();
    ThreadFactory netty = new DefaultThreadFactory(name, true);
    return task -> supervisor.newThread(name, task, netty);
  }

  public static ThreadFactory factory(String name) {
    Supervisor supervisor = Supervisor.current();
    ThreadFactory plain =
        task -> {
          Thread thread = new Thread(task, name);
          thread.setDaemon(true);
          return thread;
        };
    return task -> supervisor.newThread(name, task, plain);
  }
}
