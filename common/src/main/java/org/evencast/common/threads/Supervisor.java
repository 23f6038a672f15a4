package org.evencast.common.threads;

import java.io.IOException;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.evencast.common.files.IoCall;
import org.evencast.common.metrics.Health;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Ties one daemon's threads to its health, so that it is never half alive: a thread that is stuck
 * makes it unhealthy until the thread moves again, and one that fails does so for good.
 *
 * <p>A thread or pool belongs to the supervisor of the thread that made it. So a daemon is built
 * inside {@link #adopt}, and its parts need only make their threads with {@link Threads}.
 */
public final class Supervisor {
  private static final Logger LOG = LoggerFactory.getLogger(Supervisor.class);

  /** A little under a second, so that a timer's every second tick of 500 ms is a look. */
  private static final long LOOK_NS = TimeUnit.MILLISECONDS.toNanos(950);

  private static final String INTERNAL_ERROR = "internal error";

  /** Supervises the threads of commands that are not daemons. Their troubles are only logged. */
  private static final Supervisor FALLBACK = new Supervisor(new Health());

  private static final ThreadLocal<Supervisor> CURRENT = ThreadLocal.withInitial(() -> FALLBACK);

  /** Adds a part to a daemon that runs. */
  @FunctionalInterface
  public interface Addition {
    void make() throws IOException;
  }

  private final Health health;
  private final Map<Thread, StallDetector> watches = new ConcurrentHashMap<>();
  private final AtomicBoolean failed = new AtomicBoolean();
  private final AtomicLong failures = new AtomicLong();
  private final Set<String> stuck = new HashSet<>();
  private long lookedNs = System.nanoTime();

  public Supervisor(Health health) {
    this.health = health;
  }

  /** The supervisor of this thread, or of the daemon that it is building. */
  public static Supervisor current() {
    return CURRENT.get();
  }

  /** Runs {@code construction} here and now, and takes on the threads and pools that it makes. */
  public <T> T adopt(IoCall<T> construction) throws IOException {
    Supervisor before = CURRENT.get();
    CURRENT.set(this);
    try {
      return construction.run();
    } finally {
      if (before == FALLBACK) {
        CURRENT.remove(); // The thread may be an embedding program's, and outlive the daemon.
      } else {
        CURRENT.set(before);
      }
    }
  }

  /** As {@link #adopt}, where there is no result. */
  public void extend(Addition addition) throws IOException {
    adopt(
        () -> {
          addition.make();
          return this;
        });
  }

  /**
   * Judges this thread by a number that must change every second or so. That suits a loop, which
   * may also be stuck by spinning or by waiting for another thread.
   */
  public void expectPulse(LongSupplier pulse) {
    watches.computeIfPresent(Thread.currentThread(), (thread, watch) -> watch.withPulse(pulse));
  }

  /** Leaves this thread to wait as long as it likes, as one that runs a user's code may. */
  public void excuse() {
    watches.remove(Thread.currentThread());
  }

  /** Looks for stuck threads, at most once a second. It has no timer, so that it wakes nobody. */
  public synchronized void review() {
    long nowNs = System.nanoTime();
    if (nowNs - lookedNs >= LOOK_NS) {
      lookedNs = nowNs;
      look();
    }
  }

  /**
   * Records an exception that input from outside may have brought about. The daemon goes on, since
   * no stranger may stop it, but its state is in doubt: it is unhealthy until it is restarted.
   *
   * @param during says where, as in "while reading a datagram"
   */
  public void distrust(String during, Throwable failure) {
    long count = failures.incrementAndGet();
    if (Long.bitCount(count) == 1) { // The 1st, 2nd, 4th and so on.
      LOG.error("Internal error {} ({} so far)", during, count, failure);
    }
    if (failed.compareAndSet(false, true)) {
      health.report(
          INTERNAL_ERROR,
          "%s %s; restart the daemon, and report this with its log"
              .formatted(failure.getClass().getSimpleName(), during));
    }
  }

  /** The process's own handler comes first: the command's ends the process, and never returns. */
  void broken(Thread thread, Throwable failure) {
    try {
      Thread.UncaughtExceptionHandler process = Thread.getDefaultUncaughtExceptionHandler();
      if (process != null) {
        process.uncaughtException(thread, failure);
      }
    } finally {
      distrust("in the " + thread.getName() + " thread", failure);
    }
  }

  Thread newThread(String name, Runnable task, ThreadFactory factory) {
    Thread thread = factory.newThread(() -> runWatched(name, task));
    thread.setUncaughtExceptionHandler(this::broken);
    return thread;
  }

  /** Stalls are counted in looks, not seconds, so a pause of the whole process is not one. */
  synchronized void look() {
    Map<String, String> found = new TreeMap<>();
    for (StallDetector watch : watches.values()) {
      watch.look().ifPresent(reason -> found.putIfAbsent(watch.name + " thread", reason));
    }
    stuck.stream().filter(subject -> !found.containsKey(subject)).forEach(health::clear);
    stuck.clear();
    stuck.addAll(found.keySet());
    found.forEach(health::report);
  }

  private void runWatched(String name, Runnable task) {
    Thread thread = Thread.currentThread();
    CURRENT.set(this);
    watches.put(thread, StallDetector.ofThisThread(name));
    try {
      task.run();
    } finally {
      watches.remove(thread);
    }
  }

  /**
   * Watches a future that nobody waits for. If it fails, for any reason but a cancellation or one
   * that is {@link AlreadyReported}, an invariant is broken.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // This is the end of the chain.
  public static void follow(CompletableFuture<?> future) {
    Supervisor supervisor = current();
    future.whenComplete(
        (value, failure) -> {
          Throwable cause = failure == null ? null : Futures.causeOf(failure);
          if (cause != null
              && !(cause instanceof AlreadyReported || cause instanceof CancellationException)) {
            supervisor.broken(Thread.currentThread(), cause);
          }
        });
  }

  /** Treats an exception that had to be caught as if it had ended this thread. */
  public static void raise(Throwable failure) {
    Thread thread = Thread.currentThread();
    thread.getUncaughtExceptionHandler().uncaughtException(thread, failure);
  }
}
