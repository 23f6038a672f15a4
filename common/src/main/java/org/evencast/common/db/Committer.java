package org.evencast.common.db;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.evencast.common.files.DiskErrors;
import org.evencast.common.threads.Supervisor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Commits a batch of work, and retries for as long as the disk is at fault. One thread uses it at a
 * time.
 *
 * <p>It never reopens the file: recovery could then find a commit that was reported as failed, and
 * the work would be done twice.
 */
final class Committer implements BatchCommitter {
  private static final Logger log = LoggerFactory.getLogger(Database.class);

  private static final long FIRST_PAUSE_MS = 10;
  private static final long LONGEST_PAUSE_MS = 1000;

  /**
   * A reader often blocks a commit briefly. That is reported once the pauses have grown to this.
   */
  private static final long QUIET_BUSY_PAUSE_MS = 320;

  /** Ends the attempts for one job if the owner keeps claiming to have made room. */
  private static final int MOST_ROOM_STEPS = 10_000;

  private final WriteConnection connection;
  private final Path file;
  private final Consumer<@Nullable String> onTrouble;
  private volatile boolean closing;
  private volatile @Nullable String trouble;
  private long pauseMs = FIRST_PAUSE_MS;
  private boolean gaveUp;

  /** The job that is running, or -1 while the transaction begins or commits. */
  private int running;

  Committer(WriteConnection connection, Consumer<@Nullable String> onTrouble) {
    this.connection = connection;
    this.file = connection.files().file();
    this.onTrouble = onTrouble;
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

  @Override
  public void commit(List<PendingWork<?>> batch) {
    int count = batch.size();
    int roomSteps = 0;
    while (!batch.isEmpty() && !gaveUp) {
      List<PendingWork<?>> jobs = batch.subList(0, count);
      Throwable error = attempt(jobs);
      boolean overLimit =
          error != null
              && running >= 0
              && connection.isLimited()
              && SqliteFault.of(error) == SqliteFault.FULL;
      if (error == null) {
        report(null);
        jobs.forEach(PendingWork::complete);
      } else if (!overLimit && SqliteFault.of(error) != SqliteFault.WORK) {
        endure(error);
        break;
      } else if (count > 1) {
        // Commit the jobs before the one that failed, and then give that one a turn alone.
        count = Math.max(running, 1);
        continue;
      } else {
        try {
          if (overLimit && roomSteps++ < MOST_ROOM_STEPS && makeRoom()) {
            continue;
          }
        } catch (SQLException e) {
          endure(e);
          break;
        }
        fail(jobs.get(0), overLimit, error);
      }
      jobs.clear();
      count = batch.size();
      roomSteps = 0;
    }
    if (gaveUp) {
      batch.forEach(
          job -> job.fail(new DatabaseException("Stopped before writing the " + trouble)));
      batch.clear();
    }
  }

  /** It doubles until an attempt succeeds. */
  @Override
  public Duration nextPause() {
    Duration pause = Duration.ofMillis(pauseMs);
    pauseMs = Math.min(pauseMs * 2, LONGEST_PAUSE_MS);
    return pause;
  }

  private @Nullable Throwable attempt(List<PendingWork<?>> jobs) {
    running = -1;
    try {
      connection.transaction(
          sql -> {
            for (running = 0; running < jobs.size(); running++) {
              jobs.get(running).run(sql);
            }
            running = -1;
            return true;
          });
      pauseMs = FIRST_PAUSE_MS;
      return null;
    } catch (SQLException | RuntimeException | Error e) {
      return e;
    }
  }

  /**
   * Returns whether the job that did not fit is worth another try, or throws the disk's trouble.
   */
  private boolean makeRoom() throws SQLException {
    try {
      return connection.makeRoom();
    } catch (SQLException | RuntimeException | Error e) {
      if (SqliteFault.of(e) != SqliteFault.WORK) {
        throw new SQLException(e);
      }
      Supervisor.current().distrust("while making room in the database " + file, e);
      return false;
    }
  }

  private void fail(PendingWork<?> job, boolean overLimit, Throwable error) {
    String reason =
        overLimit
            ? "database " + file + ": it is at its size limit; raise the limit"
            : SqliteFault.describe(file, error);
    log.warn("Cannot change the {}", reason);
    if (!overLimit) {
      // Failing work is a bug, and whoever submitted it may never look at the result.
      Supervisor.current().distrust("while changing the database " + file, error);
    }
    job.fail(new DatabaseException("Cannot change the " + reason, error));
  }

  /** Reports trouble that is not the work's fault. */
  private void endure(Throwable error) {
    SqliteFault fault = SqliteFault.of(error);
    if (fault == SqliteFault.DAMAGED) {
      abandon(error);
    } else if (fault != SqliteFault.BUSY || pauseMs >= QUIET_BUSY_PAUSE_MS) {
      report(SqliteFault.describe(file, error));
      gaveUp = closing;
    }
  }

  private void report(@Nullable String now) {
    if (Objects.equals(trouble, now)) {
      return;
    }
    trouble = now;
    if (now == null) {
      log.info("The database {} can be written again", file);
    } else {
      log.error("Waiting to write the {}", now);
    }
    try {
      onTrouble.accept(now);
    } catch (RuntimeException e) {
      log.error("Cannot report the state of the database {}", file, e);
    }
  }

  /** Fails all work from now on. A daemon's handler of uncaught exceptions stops the process. */
  private void abandon(Throwable error) {
    log.error(
        "Stopping because of the {} ({})", SqliteFault.describe(file, error), error.getMessage());
    Path mark = connection.files().damageMark();
    try {
      Files.write(mark, new byte[0]);
    } catch (IOException e) {
      log.error("Cannot mark the database as damaged: {}", DiskErrors.describe(mark, e));
    }
    gaveUp = true;
    report(SqliteFault.describe(file, error));
    Supervisor.raise(error);
  }
}
