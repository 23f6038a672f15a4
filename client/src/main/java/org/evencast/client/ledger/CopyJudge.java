package org.evencast.client.ledger;

import static java.util.Objects.requireNonNull;

import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.evencast.client.ledger.NameHistory.Verdict;
import org.evencast.client.ledger.NameVersion.Fate;
import org.evencast.client.settings.Handling.IfExists;
import org.evencast.wire.Sha256;

/**
 * Decides which of the copies that arrive are published, for streams under {@code duplicates}. A
 * version is remembered in the transaction that records its intent, so no crash parts the two.
 */
final class CopyJudge {
  private final LedgerChange change;
  private final NameMemory memory;
  private final CoveredLosses losses;

  CopyJudge(LedgerChange change) {
    this.change = change;
    memory = new NameMemory(change);
    losses = new CoveredLosses(change);
  }

  /**
   * Takes in a verified file, and settles its row if it is a duplicate or too old.
   *
   * @param row as it was before the file arrived, but with its name and queue time
   * @param resent whether the server's operator has had it sent once more
   * @return whether the caller is to go on with it as with any other file
   */
  boolean admit(OneCopyRule rule, LedgerRow row, Arrival arrival, boolean resent)
      throws SQLException {
    Arrival.Content content = arrival.content();
    if (content == null) {
      return true;
    }
    long name = rule.nameKey(content.name());
    Sha256 hash = content.hash();
    if (hash == null) {
      memory.forget(name); // It was unpacked just before a reload set the key.
      return true;
    }
    boolean keepsEveryVersion = rule.handling().ifExists() == IfExists.NUMBER;
    NameHistory history = losses.load(rule, name);
    if (row.directory() != null) {
      // A delivered file that an operator has asked for again is no duplicate.
      boolean outdated = !keepsEveryVersion && history.endsOtherThan(hash);
      if (outdated) {
        change.supersede(row);
      }
      return !outdated;
    }
    long duplicateKey = rule.duplicateKey(content.name());
    Verdict verdict = history.arrived(FeedCopy.of(rule.feed(), row, hash), change.nowMs);
    if (verdict == Verdict.NEW && !keepsEveryVersion && hasLaterDuplicate(duplicateKey, row)) {
      change.supersede(row);
      return false;
    }
    if (verdict == Verdict.DUPLICATE && resent && !history.endsOtherThan(hash)) {
      losses.review(rule, name, history);
      return true;
    }

    boolean admitted = verdict == Verdict.NEW || (verdict == Verdict.OLDER && keepsEveryVersion);
    if (verdict == Verdict.DUPLICATE) {
      drop(row.placed(null, duplicateKey));
    } else if (!admitted) {
      change.supersede(row);
    } else {
      history.intend(row.stream(), row.file());
      change.sql.update(
          "INSERT OR REPLACE INTO name_intents VALUES (?, ?, ?)", row.stream(), row.file(), name);
    }
    losses.review(rule, name, history);
    return admitted;
  }

  /** The files are in place. */
  void published(List<Intent> intents) throws SQLException {
    if (change.rules.areInUse()) {
      for (Intent intent : intents) {
        long stream = intent.stream();
        end(
            stream,
            intent.file(),
            history -> history.settle(stream, intent.file(), Fate.PUBLISHED));
      }
    }
  }

  /** An admitted file is left out for good reason, and so will its other copies be. */
  void passedOver(LedgerRow row) throws SQLException {
    end(
        row.stream(),
        row.file(),
        history -> history.settle(row.stream(), row.file(), Fate.PASSED_OVER));
  }

  /** An admitted file was not published, and another copy is welcome. */
  void failed(LedgerRow row) throws SQLException {
    end(row.stream(), row.file(), history -> history.retract(row.stream(), row.file()));
  }

  /** Whether a file that has waited for its place would replace another feed's later version. */
  boolean isOvertaken(LedgerRow row) throws SQLException {
    OneCopyRule rule = change.rules.of(row.stream());
    return rule != null
        && rule.handling().ifExists() == IfExists.REPLACE
        && memory
            .load(rule, rule.nameKey(requireNonNull(row.name())))
            .isOvertaken(row.stream(), row.file());
  }

  private void end(long stream, long file, Consumer<NameHistory> edit) throws SQLException {
    if (!change.rules.areInUse()) {
      return;
    }
    Optional<Long> name =
        change.sql.queryOne(
            "DELETE FROM name_intents WHERE stream = ? AND file = ? RETURNING name",
            row -> row.getLong(1),
            stream,
            file);
    OneCopyRule rule = change.rules.of(stream);
    if (name.isPresent() && rule != null) {
      NameHistory history = losses.load(rule, name.get());
      edit.accept(history);
      losses.review(rule, name.get(), history);
    }
  }

  /** A duplicate bars its feed's older versions for as long as a published file would. */
  private void drop(LedgerRow row) throws SQLException {
    change.sql.update(Intents.CLAIM, row.path(), row.version());
    change.settle(row, FileState.FILTERED, CauseTexts.DUPLICATE);
    change.count(OneCopyCounter.DUPLICATE_FILES, 1);
  }

  private boolean hasLaterDuplicate(long key, LedgerRow row) throws SQLException {
    return change.sql.queryLong("SELECT version FROM versions WHERE path = ?", key) > row.version();
  }
}
