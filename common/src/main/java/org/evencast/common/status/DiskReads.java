package org.evencast.common.status;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.evencast.common.files.IoCall;
import org.evencast.common.threads.Threads;
import org.jspecify.annotations.Nullable;

/**
 * Reads from a disk that may hang, for a caller that must answer all the same. Each read runs on a
 * thread of its own. While one is overdue no other is begun, so a hung disk holds one thread at
 * most.
 */
public final class DiskReads {
  /** Several times what a search of files allows itself, and well within a Prometheus scrape. */
  private static final Duration PATIENCE = Duration.ofSeconds(3);

  /** The disk did not answer in time. */
  public static final class Overdue extends IOException {
    private static final long serialVersionUID = 1;

    private Overdue() {
      super("The state disk does not answer.");
    }
  }

  private final Duration patience;
  private @Nullable Future<?> latest;

  public DiskReads() {
    this(PATIENCE);
  }

  DiskReads(Duration patience) {
    this.patience = patience;
  }

  /** Returns what the read does, or throws what it throws, or else throws {@link Overdue}. */
  public synchronized <T> T read(IoCall<T> read) throws IOException {
    if (latest != null && !latest.isDone()) {
      throw new Overdue();
    }
    FutureTask<T> task = new FutureTask<>(read::run);
    latest = task;
    Threads.daemon("status-read", task).start();
    try {
      return task.get(patience.toNanos(), TimeUnit.NANOSECONDS);
    } catch (TimeoutException e) {
      throw new Overdue();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    } catch (ExecutionException e) {
      if (e.getCause() instanceof IOException failure) {
        throw failure;
      }
      throw new IllegalStateException("a read for the status failed", e.getCause());
    }
  }
}
