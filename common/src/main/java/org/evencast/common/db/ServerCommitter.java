package org.evencast.common.db;

import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.evencast.common.threads.Supervisor;
import org.jspecify.annotations.Nullable;

/**
 * Commits batches of work on a database server, each exactly once, and retries for as long as that
 * is away.
 *
 * <p>A connection that breaks during a commit leaves the outcome unknown. The next transaction
 * finds it out from the {@link TransactionFrame}, and does not run again what has landed. Those
 * jobs complete only with that later commit: a synchronous replica may not have had the first.
 */
final class ServerCommitter implements BatchCommitter {
  private static final Duration FIRST_PAUSE = Duration.ofMillis(10);
  private static final Duration LONGEST_PAUSE = Duration.ofMillis(500);

  /** The commit that was asked for last, and how many of the batch's first jobs it covers. */
  private record Attempt(long serial, int jobs) {}

  private final ServerConnection connection;
  private final TransactionFrame frame;
  private volatile boolean closing;
  private volatile @Nullable String trouble;
  private Duration pause = FIRST_PAUSE;
  private boolean gaveUp;
  private long serials;
  private long confirmed;
  private @Nullable Attempt unanswered;

  /** So many of the batch's first jobs are committed, and wait to be told. */
  private int landed;

  /** The job that is running, or -1. */
  private int running;

  ServerCommitter(DatabaseServer server, TransactionFrame frame) {
    connection = new ServerConnection(server, DatabaseServer.Use.WRITE);
    this.frame = frame;
  }

  @Override
  public void commit(List<PendingWork<?>> batch) {
    while (!batch.isEmpty() && !gaveUp) {
      Throwable error = attempt(batch);
      if (error == null) {
        trouble = null;
        batch.forEach(PendingWork::complete);
        batch.clear();
      } else if (running >= 0 && ServerFault.outage(error).isEmpty()) {
        Supervisor.current().distrust("while changing the cluster's database", error);
        batch.remove(running).fail(new DatabaseException("Cannot change the database", error));
      } else {
        trouble = ServerFault.outage(error).orElseGet(error::toString);
        gaveUp = closing;
        break;
      }
    }
    if (gaveUp) {
      batch.forEach(job -> job.fail(new DatabaseException("database: " + trouble)));
      batch.clear();
    }
  }

  private @Nullable Throwable attempt(List<PendingWork<?>> batch) {
    running = -1;
    try {
      if (!connection.isOpen()) {
        connection.transaction(
            sql -> {
              frame.prepare(sql);
              return true;
            });
      }
      confirmed = connection.transaction(sql -> run(sql, batch));
      unanswered = null;
      landed = 0;
      pause = FIRST_PAUSE;
      return null;
    } catch (SQLException | RuntimeException | Error e) {
      return e;
    }
  }

  private long run(Sql sql, List<PendingWork<?>> batch) throws SQLException {
    long kept = frame.begin(sql, confirmed);
    if (unanswered != null && kept == unanswered.serial) {
      confirmed = kept;
      landed = unanswered.jobs;
    }
    unanswered = null;
    for (running = landed; running < batch.size(); running++) {
      batch.get(running).run(sql);
    }
    running = -1;
    frame.end(sql, ++serials);
    unanswered = new Attempt(serials, batch.size());
    return serials;
  }

  @Override
  public Duration nextPause() {
    Duration next = pause;
    pause = Collections.min(List.of(pause.multipliedBy(2), LONGEST_PAUSE));
    return next;
  }

  @Override
  public @Nullable String trouble() {
    return trouble;
  }

  @Override
  public void stopRetrying() {
    closing = true;
  }

  @Override
  public void close() {
    connection.close();
  }
}
