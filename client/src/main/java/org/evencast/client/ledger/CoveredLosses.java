package org.evencast.client.ledger;

import static org.evencast.client.ledger.LedgerSchema.AWAITED;

import java.sql.SQLException;
import java.util.List;
import org.evencast.wire.Sha256;
import org.jspecify.annotations.Nullable;

/** Settles a file that one feed fails to bring, once another feed has brought it. */
final class CoveredLosses {
  private final LedgerChange change;
  private final NameMemory memory;

  CoveredLosses(LedgerChange change) {
    this.change = change;
    memory = new NameMemory(change);
  }

  /** A name's history, without the lacking copies that have been settled or have had their time. */
  NameHistory load(OneCopyRule rule, long name) throws SQLException {
    NameHistory history = memory.load(rule, name);
    for (FeedCopy copy : List.copyOf(history.lacking)) {
      LedgerRow row = change.row(copy.stream(), copy.file());
      if (row == null || !row.state().lacksFile() || rule.isTooOld(row, change.nowMs)) {
        history.lacking.remove(copy);
      }
    }
    return history;
  }

  /** The row, as it has just been written, lacks its file. A gap cannot be covered. */
  void lacks(LedgerRow row, @Nullable Sha256 hash) throws SQLException {
    OneCopyRule rule = row.name() == null ? null : change.rules.of(row.stream());
    if (row.name() != null && rule != null && rule.handling().wants(row.name())) {
      long name = rule.nameKey(row.name());
      NameHistory history = load(rule, name);
      history.lacks(FeedCopy.of(rule.feed(), row, hash));
      review(rule, name, history);
    }
  }

  /** The stream's server is not heard, so its pending files may never come. */
  void fellSilent(long stream) throws SQLException {
    List<Long> files =
        change.sql.query(
            "SELECT file FROM files" + AWAITED + " AND stream = ? AND name NOT NULL ORDER BY file",
            row -> row.getLong(1),
            stream);
    for (long file : files) {
      LedgerPruner.keepRoom(change);
      LedgerRow row = change.row(stream, file);
      if (row != null && row.state().lacksFile()) {
        lacks(row, null);
      }
    }
  }

  /** Brings the rows in step with a history that has changed, and stores it. */
  void review(OneCopyRule rule, long name, NameHistory history) throws SQLException {
    for (FeedCopy copy : history.mistaken) {
      LedgerRow row = change.row(copy.stream(), copy.file());
      if (row != null && (row.isCovered() || CauseTexts.DUPLICATE.equals(row.cause()))) {
        change.put(row.in(FileState.HELD, CauseTexts.MISTAKEN).stamped(change.nowMs, row.cursor()));
      } else {
        history.lacking.remove(copy);
      }
    }
    for (FeedCopy copy : List.copyOf(history.lacking)) {
      LedgerRow row = history.versions.isEmpty() ? null : change.row(copy.stream(), copy.file());
      if (row != null
          && isGivenUp(row)
          && !rule.isTooOld(row, change.nowMs)
          && history.cover(copy)) {
        boolean pending = row.state() != FileState.HELD && row.state() != FileState.LOST;
        change.settle(
            row, FileState.FILTERED, pending ? CauseTexts.COVERED_SILENT : CauseTexts.COVERED);
        change.count(OneCopyCounter.COVERED_FILES, 1);
      }
    }
    memory.store(rule, name, history);
  }

  /** While its own feed may bring a file, only its hash is to say what it is. */
  private boolean isGivenUp(LedgerRow row) {
    return row.directory() == null
        && row.state().lacksFile()
        && (row.state() == FileState.HELD
            || row.state() == FileState.LOST
            || change.rules.isSilent(row.stream()));
  }
}
