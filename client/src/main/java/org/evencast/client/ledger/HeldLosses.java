package org.evencast.client.ledger;

import static org.evencast.client.ledger.LedgerSchema.AWAITED;

import java.sql.SQLException;
import java.util.List;

/**
 * Keeps a file that its feed has given up pending for {@code duplicates-wait}, since a log line, a
 * counter and a listener's call cannot be taken back when another feed brings it.
 */
final class HeldLosses {
  private static final String HELD = AWAITED + " AND state = " + FileState.HELD.code();

  private final LedgerChange change;

  HeldLosses(LedgerChange change) {
    this.change = change;
  }

  /** Holds the row. It is lost at once if it has been so before, or there is no time to wait. */
  void hold(OneCopyRule rule, LedgerRow row, String cause) throws SQLException {
    long sinceMs = row.state() == FileState.HELD ? row.timeMs() : change.nowMs;
    change.put(row.in(FileState.HELD, cause).stamped(sinceMs, row.cursor()));
    new CoveredLosses(change).lacks(row, null);
    if (row.reported() || rule.lossWaitMs() == 0) {
      LedgerRow held = change.row(row.stream(), row.file());
      if (held != null && held.state() == FileState.HELD) {
        change.settle(held, FileState.LOST, cause);
      }
    }
  }

  /** Loses the rows whose wait is over, and those whose subscription waits no more. */
  void releaseDue() throws SQLException {
    for (long stream :
        change.sql.query(
            "SELECT key FROM streams WHERE EXISTS (SELECT 1 FROM files"
                + HELD
                + " AND stream = key)",
            row -> row.getLong(1))) {
      OneCopyRule rule = change.rules.of(stream);
      release(stream, rule == null ? 0 : rule.lossWaitMs());
    }
  }

  /** Loses the rows that have waited so long. A clock that was set back prolongs no wait much. */
  void release(long stream, long waitMs) throws SQLException {
    while (true) {
      List<LedgerRow> rows =
          change.rows(
              HELD + " AND stream = ? AND abs(? - time_ms) >= ? ORDER BY end_object LIMIT ?",
              stream,
              change.nowMs,
              waitMs,
              LedgerChange.PAGE);
      for (LedgerRow row : rows) {
        change.settle(row, FileState.LOST, row.cause());
      }
      if (rows.size() < LedgerChange.PAGE) {
        return;
      }
    }
  }

  boolean isEmpty() throws SQLException {
    return change.rows(HELD + " LIMIT 1").isEmpty();
  }
}
