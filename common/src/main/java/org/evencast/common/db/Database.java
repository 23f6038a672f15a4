package org.evencast.common.db;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.evencast.common.threads.Threads;
import org.jspecify.annotations.Nullable;

/**
 * The state thread, which is a database's only writer. Any thread may submit work. It runs in
 * order, and whatever is waiting shares one transaction, so one flush serves many callers.
 *
 * <p>While the disk is full, read-only or failing, work waits for as long as that lasts. The queue
 * has no limit of its own: callers watch {@link #backlog()} and hold back.
 */
public final class Database implements AutoCloseable {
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

  private final WriteConnection connection;
  private final Committer committer;
  private final Thread thread = Threads.daemon("state", this::run);
  private final AtomicInteger backlog = new AtomicInteger();
  private final Queue<Job<?>> waiting = new ArrayDeque<>();
  private boolean closed;

  private Database(WriteConnection connection, DatabaseOptions options) {
    this.connection = connection;
    this.committer = new Committer(connection, options.onTrouble);
  }

  /**
   * Opens or creates the database, brings it to the schema's version, and starts the thread.
   *
   * @throws IOException with a message for the operator, also if a newer version wrote the file
   */
  public static Database open(Path file, Schema schema, DatabaseOptions options)
      throws IOException {
    Database database = new Database(WriteConnection.open(file, schema, options), options);
    database.thread.start();
    return database;
  }

  public Origin origin() {
    return connection.origin();
  }

  /**
   * Queues work, and never blocks. The future completes on the state thread after the commit, so
   * what is chained to it must be quick. It fails with a {@link DatabaseException} if the work
   * throws or cannot fit the limit, or if the database is closed first.
   */
  public <T extends @Nullable Object> CompletableFuture<T> submit(Work<T> work) {
    synchronized (waiting) {
      if (closed) {
        return CompletableFuture.failedFuture(new DatabaseException("The database is closed"));
      }
      Job<T> job = new Job<>(work, backlog);
      waiting.add(job);
      waiting.notifyAll();
      return job.future();
    }
  }

  /** Submits work and waits for its commit, however long the disk makes that. */
  public <T extends @Nullable Object> T call(Work<T> work) {
    if (Thread.currentThread() == thread) {
      throw new IllegalStateException("The state thread cannot wait for itself");
    }
    try {
      return submit(work).join();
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

  /** Commits what is waiting and closes the file. If the disk does not take it, that work fails. */
  @Override
  public void close() {
    synchronized (waiting) {
      closed = true;
      waiting.notifyAll();
    }
    committer.stopRetrying();
    try {
      if (Thread.currentThread() != thread) {
        thread.join();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void run() {
    for (List<Job<?>> batch = take(); !batch.isEmpty(); batch = take()) {
      committer.commit(batch);
    }
    connection.close();
  }

  /** Waits for work. Returns none only when the database is closed. */
  private List<Job<?>> take() {
    synchronized (waiting) {
      while (waiting.isEmpty() && !closed) {
        try {
          waiting.wait();
        } catch (InterruptedException e) {
          closed = true;
        }
      }
      List<Job<?>> batch = new ArrayList<>();
      while (!waiting.isEmpty() && batch.size() < LARGEST_BATCH) {
        batch.add(waiting.remove());
      }
      return batch;
    }
  }
}
