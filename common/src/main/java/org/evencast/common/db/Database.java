package org.evencast.common.db;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.evencast.common.host.Host;
import org.evencast.common.host.HostClock;
import org.evencast.common.host.Worker;
import org.jspecify.annotations.Nullable;

/**
 * The state thread, which is a database's only writer. Any thread may submit work. It runs in
 * order, and whatever is waiting shares one transaction, so one flush serves many callers.
 *
 * <p>While the disk is full, read-only or failing, work waits for as long as that lasts. The queue
 * has no limit of its own: callers watch {@link #backlog()} and hold back.
 */
public final class Database implements Transactions, AutoCloseable {
  /** Bounds a transaction's memory, and how long its first caller waits. */
  private static final int LARGEST_BATCH = 4096;

  /** What {@link #open} found. */
  public enum Origin {
    EXISTING,
    /** There was no database, or an empty one. */
    NEW,
    /** A damaged database was set aside, and this one is empty. */
    REBUILT
  }

  private final HostClock clock;
  private final Origin origin;
  private final BatchCommitter committer;
  private final Worker stateThread;
  private final AtomicInteger backlog = new AtomicInteger();

  /** The work of the transaction at hand. Whoever holds its lock has the connection. */
  private final List<PendingWork<?>> batch = new ArrayList<>();

  // Guarded by the queue's lock.
  private final Queue<PendingWork<?>> waiting = new ArrayDeque<>();
  private boolean scheduled;
  private boolean closed;

  private Database(Host host, BatchCommitter committer, Origin origin) {
    this.committer = committer;
    this.origin = origin;
    clock = host.clock();
    stateThread = host.newWorker("state", 1);
  }

  /**
   * Opens or creates the database, and brings it to the schema's version.
   *
   * @throws IOException with a message for the operator, also if a newer version wrote the file
   */
  public static Database open(Host host, Path file, Schema schema, DatabaseOptions options)
      throws IOException {
    WriteConnection connection = WriteConnection.open(host.clock(), file, schema, options);
    return new Database(host, new Committer(connection, options.onTrouble), connection.origin());
  }

  /** One writer of a database server, which it does not wait for. The frame keeps writers apart. */
  public static Database onServer(Host host, DatabaseServer server, TransactionFrame frame) {
    return new Database(host, new ServerCommitter(server, frame), Origin.EXISTING);
  }

  /** What a database, its log and the log's index take on the disk. */
  public static long diskBytes(Path file) {
    String name = DatabaseFiles.of(file).file().toString();
    return Stream.of("", "-wal", "-shm")
        .mapToLong(suffix -> new File(name + suffix).length())
        .sum();
  }

  public static boolean exists(Path file) {
    return !Files.notExists(DatabaseFiles.of(file).file());
  }

  public Origin origin() {
    return origin;
  }

  /**
   * Queues work, and never blocks. The future completes right after the commit, before any later
   * work runs, so what is chained to it must be quick. It fails with a {@link DatabaseException} if
   * the work throws or cannot fit the limit, or if the database is closed first.
   */
  @Override
  public <T extends @Nullable Object> CompletableFuture<T> submit(Work<T> work) {
    synchronized (waiting) {
      if (closed) {
        return CompletableFuture.failedFuture(new DatabaseException("The database is closed"));
      }
      PendingWork<T> job = new PendingWork<>(work, backlog);
      waiting.add(job);
      if (!scheduled) {
        scheduled = true;
        stateThread.execute(this::takeTurn);
      }
      return job.future();
    }
  }

  /**
   * Commits work on the calling thread, after all that was submitted before it. Like any other
   * write it waits for the disk, and here for as long as that refuses.
   */
  @Override
  public <T extends @Nullable Object> T call(Work<T> work) {
    if (Thread.holdsLock(batch)) {
      throw new IllegalStateException("A commit cannot wait for a later one");
    }
    CompletableFuture<T> result = submit(work);
    commitUntil(result::isDone);
    try {
      return result.getNow(null);
    } catch (CompletionException e) {
      throw e.getCause() instanceof DatabaseException cause ? cause : e;
    }
  }

  /** How many pieces of work are submitted and not yet committed or failed. */
  public int backlog() {
    return backlog.get();
  }

  /** Why nothing can be written at present, or null. */
  public @Nullable String trouble() {
    return committer.trouble();
  }

  /** From now on, all work fails once the database has refused any. */
  public void stopRetrying() {
    committer.stopRetrying();
  }

  /** Commits what is waiting and closes the file. If the disk does not take it, that work fails. */
  @Override
  public void close() {
    synchronized (waiting) {
      closed = true;
    }
    committer.stopRetrying();
    stateThread.close();
    commitUntil(() -> backlog.get() == 0);
    synchronized (batch) {
      committer.close();
    }
  }

  private void takeTurn() {
    Duration pause = commitNext();
    synchronized (waiting) {
      scheduled = !pause.isZero() || !waiting.isEmpty();
      if (scheduled) {
        stateThread.after(pause, this::takeTurn);
      }
    }
  }

  private void commitUntil(BooleanSupplier done) {
    boolean interrupted = false;
    while (!done.getAsBoolean()) {
      try {
        clock.sleep(commitNext());
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** Tries one transaction. Returns how long to wait before trying it again, or zero. */
  private Duration commitNext() {
    synchronized (batch) {
      synchronized (waiting) {
        while (!waiting.isEmpty() && batch.size() < LARGEST_BATCH) {
          batch.add(waiting.remove());
        }
      }
      committer.commit(batch);
      return batch.isEmpty() ? Duration.ZERO : committer.nextPause();
    }
  }
}
