package org.evencast.client.handoff;

import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.evencast.client.handoff.CarryResult.Verdict;
import org.evencast.client.handoff.TargetQueue.Ended;
import org.evencast.client.settings.HandoffTarget;
import org.evencast.common.db.Database;
import org.evencast.common.files.FileNames;
import org.evencast.common.host.HostClock;
import org.evencast.common.metrics.Counters;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Enters ended tries in the outbox, and decides when a file that has failed is tried again. */
final class TryRecorder {
  private static final Logger LOG = LoggerFactory.getLogger(TryRecorder.class);

  /** Each pause is this and the sum of those before it: 1 s, 2 s, 4 s and so on. */
  private static final long FIRST_PAUSE_MS = 1000;

  private static final long LONGEST_PAUSE_MS = Duration.ofMinutes(10).toMillis();

  /** What looks like a file that is gone may be a later version, which the ledger soon reports. */
  private static final long GONE_PATIENCE_MS = 3000;

  private final HostClock clock;
  private final long startedNs;
  private final Database database;

  private final Counters<HandoffCounter> counters;

  TryRecorder(HostClock clock, Database database, Counters<HandoffCounter> counters) {

    this.clock = clock;
    this.database = database;

    this.counters = counters;
    startedNs = clock.nanos();
    database.call(sql -> sql.update("UPDATE owed SET due_ms = 0 WHERE due_ms > 0"));
  }

  /** The time by which files fall due. It starts with the daemon, and no clock can step it. */
  long nowMs() {
    return (clock.nanos() - startedNs) / 1_000_000;
  }

  /** Returns whether any file has failed for good. */
  boolean record(List<Ended> tries) {
    if (tries.isEmpty()) {
      return false;
    }
    long nowMs = nowMs();
    List<Ended> givenUp =
        database.call(
            sql -> {
              List<Ended> failed = new ArrayList<>();
              for (Ended ended : tries) {
                if (enter(new Outbox(sql), ended, nowMs)) {
                  failed.add(ended);
                }
              }
              return failed;
            });
    tries.forEach(this::count);
    givenUp.forEach(TryRecorder::report);
    return !givenUp.isEmpty();
  }

  /** Returns whether the file has now failed for good. */
  private static boolean enter(Outbox outbox, Ended ended, long nowMs) throws SQLException {
    OwedFile file = ended.file();
    CarryResult result = ended.result();
    switch (result.verdict()) {
      case DONE -> {
        outbox.succeed(file, result.sha256());
        outbox.forgiveEarlier(file);
      }
      // In case it is this very file that breaks the connection, others get their turn first.
      case OUTAGE -> outbox.postpone(file, nowMs);
      case FAILED, GONE -> {
        long patienceMs =
            result.verdict() == Verdict.GONE ? GONE_PATIENCE_MS : ended.target().retry().toMillis();
        long pauseMs = pauseMs(file.waitedMs(), patienceMs);
        if (pauseMs <= 0) {
          return outbox.fail(file, result.cause());
        }
        outbox.retryLater(file, result.cause(), nowMs, pauseMs);
      }
    }
    return false;
  }

  /** Zero or less once the pauses so far have used up the patience. */
  static long pauseMs(long waitedMs, long patienceMs) {
    return Math.min(Math.min(FIRST_PAUSE_MS + waitedMs, LONGEST_PAUSE_MS), patienceMs - waitedMs);
  }

  private void count(Ended ended) {
    Verdict verdict = ended.result().verdict();
    if (!isCommand(ended)) {
      counters.increment(
          verdict == Verdict.DONE
              ? HandoffCounter.FORWARDED_FILES
              : HandoffCounter.FORWARD_FAILURES);
    } else if (verdict != Verdict.OUTAGE) {
      counters.increment(HandoffCounter.ON_FILE_RUNS);
      counters.add(HandoffCounter.ON_FILE_FAILURES, verdict == Verdict.DONE ? 0 : 1);
    }
  }

  private static void report(Ended ended) {
    String path = FileNames.printable(ended.file().path());
    String cause = ended.result().cause();
    if (isCommand(ended)) {
      LOG.warn("The on-file command for {} {}", path, cause);

    } else {
      LOG.warn("The forward of {} to {} has failed: {}", path, ended.target().name(), cause);
    }
  }

  private static boolean isCommand(Ended ended) {
    return ended.target().kind() == HandoffTarget.Kind.COMMAND;
  }
}
