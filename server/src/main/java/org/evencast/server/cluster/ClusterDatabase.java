package org.evencast.server.cluster;

import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.evencast.common.db.Database;
import org.evencast.common.db.DatabaseException;
import org.evencast.common.db.DatabaseServer;
import org.evencast.common.db.Sql;
import org.evencast.common.db.Transactions;
import org.evencast.common.db.Work;
import org.evencast.common.host.Host;
import org.evencast.common.host.HostClock;
import org.evencast.common.host.Worker;
import org.evencast.common.threads.Supervisor;
import org.evencast.server.store.ObjectIds;
import org.jspecify.annotations.Nullable;

/** One process's way of writing to its cluster's database. Any thread may call. */
public final class ClusterDatabase implements AutoCloseable {
  private static final Duration DOUBT_PAUSE = Duration.ofMillis(200);

  /** {@link Work} that may also change the service's row. */
  interface Step<T extends @Nullable Object> {
    T run(Sql sql, ServiceRow service) throws SQLException;
  }

  private record Done<T extends @Nullable Object>(T value) {}

  final ClusterFrame frame;
  final Worker timer;
  private final Database database;
  private volatile boolean stopping;

  /** It does not wait for the server. {@code node} is empty for a command. */
  public ClusterDatabase(Host host, DatabaseServer databaseServer, String server, String node) {
    frame = new ClusterFrame(host, server, node);
    database = Database.onServer(host, databaseServer, frame);
    timer = host.newWorker("lease", 1);
  }

  /** It has the database's time of day. */
  public HostClock clock() {
    return frame.clock;
  }

  public String node() {
    return frame.node;
  }

  public ObjectIds ids() {
    return frame.ids;
  }

  /** Why nothing can be written at present, or null. */
  public @Nullable String trouble() {
    return database.trouble();
  }

  /**
   * The transactions of the lease's holder. Once the term is over their work is not run, and they
   * fail with a {@link CancellationException}.
   */
  public Transactions during(long term) {
    return new Transactions() {
      @Override
      public <T extends @Nullable Object> CompletableFuture<T> submit(Work<T> work) {
        return ClusterDatabase.this.submit(fenced(term, work)).thenApply(ClusterDatabase::valueOf);
      }

      @Override
      public <T extends @Nullable Object> T call(Work<T> work) {
        return valueOf(ClusterDatabase.this.call(fenced(term, work)));
      }
    };
  }

  /**
   * For a rehearsal: it runs the work that is called, which only reads, and cancels what is
   * submitted.
   */
  Transactions withoutTerm() {
    return new Transactions() {
      @Override
      public <T extends @Nullable Object> CompletableFuture<T> submit(Work<T> work) {
        return during(SendingLease.NONE).submit(work);
      }

      @Override
      public <T extends @Nullable Object> T call(Work<T> work) {
        return ClusterDatabase.this.call((sql, service) -> work.run(sql));
      }
    };
  }

  <T extends @Nullable Object> CompletableFuture<T> submit(Step<T> step) {
    return database
        .submit(sql -> step.run(sql, frame.service()))
        .exceptionallyCompose(
            error -> CompletableFuture.failedFuture(stopping ? cancellation(error) : error));
  }

  <T extends @Nullable Object> T call(Step<T> step) {
    try {
      return database.call(sql -> step.run(sql, frame.service()));
    } catch (DatabaseException e) {
      throw stopping ? cancellation(e) : e;
    }
  }

  /** Waits while the database is in doubt, since what it says of objects may then be wrong. */
  <T> CompletableFuture<T> submitWhenSure(Step<T> step) {
    CompletableFuture<T> result = new CompletableFuture<>();
    tryWhenSure(step, result);
    return result;
  }

  private <T> void tryWhenSure(Step<T> step, CompletableFuture<T> result) {
    Supervisor.follow(
        submit(
                (sql, service) ->
                    service.isInDoubt() ? Optional.<T>empty() : Optional.of(step.run(sql, service)))
            .whenComplete(
                (done, error) -> {
                  if (error != null) {
                    result.completeExceptionally(error);
                  } else if (done.isPresent()) {
                    result.complete(done.get());
                  } else if (stopping) {
                    result.cancel(false);
                  } else {
                    timer.after(DOUBT_PAUSE, () -> tryWhenSure(step, result));
                  }
                }));
  }

  /** From now on work is cancelled rather than wait for a database that is away. */
  public void stopRetrying() {
    stopping = true;
    database.stopRetrying();
  }

  @Override
  public void close() {
    stopRetrying();
    timer.close();
    database.close();
  }

  private <T extends @Nullable Object> Step<Optional<Done<T>>> fenced(long term, Work<T> work) {
    return (sql, service) ->
        service.term == term && service.holder == frame.session
            ? Optional.of(new Done<>(work.run(sql)))
            : Optional.empty();
  }

  private static <T extends @Nullable Object> T valueOf(Optional<Done<T>> done) {
    return done.orElseThrow(() -> new CancellationException("the lease has ended")).value;
  }

  private static CancellationException cancellation(Throwable cause) {
    return new CancellationException(cause.getMessage());
  }
}
