package org.evencast.client.ledger;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.evencast.common.db.Sql;
import org.jspecify.annotations.Nullable;

/**
 * One piece of work on the state thread. It writes rows and hands out the feed's cursors. Work may
 * be rolled back and run again, so what the world must hear of is collected for after the commit.
 */
final class LedgerChange {
  /** How many rows are read at a time. */
  static final int PAGE = 256;

  /** Objects from {@code from} to before {@code to} that the ledger gave up by itself. */
  record Abandoned(long stream, long from, long to) {}

  /**
   * A row that was given up.
   *
   * @param again whether it had been settled once before
   */
  record Loss(String channel, LedgerRow row, boolean again) {}

  /** The files of a stream that have entered a final state. */
  record Settled(long stream, FileState state) {}

  final Sql sql;
  final long nowMs;
  final OneCopyRules rules;
  final SendTimes sendTimes;

  /** Deliveries after this cursor must not be pruned: see {@link FeedHold}. */
  final long copied;

  final List<Loss> losses = new ArrayList<>();
  final List<Abandoned> abandoned = new ArrayList<>();
  final Map<Settled, Long> settled = new LinkedHashMap<>();
  final Map<OneCopyCounter, Long> counted = new EnumMap<>(OneCopyCounter.class);

  private long storedCursor = -1;
  private long cursor = -1;

  LedgerChange(Sql sql, long nowMs, OneCopyRules rules, long copied) {
    this.copied = copied;
    this.rules = rules;
    this.sql = sql;
    sendTimes = new SendTimes(sql);
    this.nowMs = nowMs;
  }

  /** The rows that {@code clauses}, which follow the table's name, select. */
  List<LedgerRow> rows(String clauses, @Nullable Object... arguments) throws SQLException {
    return LedgerRow.select(sql, clauses, arguments);
  }

  /** The row that starts at this file, unless it has been pruned. */
  @Nullable LedgerRow row(long stream, long file) throws SQLException {
    List<LedgerRow> found = rows("WHERE stream = ? AND file = ?", stream, file);
    return found.isEmpty() ? null : found.get(0);
  }

  /** Writes the row over any that starts at the same file. It may gain its {@link SendSpan}. */
  void put(LedgerRow row) throws SQLException {
    sql.update(
        "INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        sendTimes.dated(row).values());
  }

  /** Gives the row a final state, as the feed's next event. */
  void settle(LedgerRow row, FileState state, @Nullable String cause) throws SQLException {
    LedgerRow done = row.in(state, cause).stamped(nowMs, nextCursor());
    put(done);
    if (state == FileState.LOST || state == FileState.UNKNOWN) {
      noteLoss(done, row.reported());
    }
    if (state != FileState.LOST || !row.reported()) {
      count(row.stream(), state, state == FileState.UNKNOWN ? 1 : row.count());
    }
  }

  void supersede(LedgerRow row) throws SQLException {
    settle(row.placed(null, null), FileState.SUPERSEDED, CauseTexts.SUPERSEDED);
  }

  /** Gives the row up, as far as its own feed goes. */
  void lose(LedgerRow row, String cause) throws SQLException {
    OneCopyRule rule = row.directory() == null ? rules.of(row.stream()) : null;
    if (rule == null || rule.isTooOld(row, nowMs)) {
      loseAtOnce(row, cause);
    } else {
      new HeldLosses(this).hold(rule, row, cause);
    }
  }

  /** Waits for no other feed. A delivered file that was asked for again just stays delivered. */
  void loseAtOnce(LedgerRow row, String cause) throws SQLException {
    if (row.directory() == null) {
      settle(row, FileState.LOST, cause);
    } else {
      put(row.in(FileState.DELIVERED, null));
      noteLoss(row.in(FileState.DELIVERED, cause), true);
    }
  }

  /** Loses a row that the receiver did not give up itself, so staging may still hold some of it. */
  void abandon(LedgerRow row, String cause) throws SQLException {
    lose(row, cause);
    abandonObjects(row.stream(), row.object(), row.endObject());
  }

  void abandonObjects(long stream, long from, long to) throws SQLException {
    sql.update(
        "DELETE FROM partials WHERE stream = ? AND object >= ? AND object < ?", stream, from, to);
    Abandoned range = new Abandoned(stream, from, to);
    if (abandoned.isEmpty() || !abandoned.get(abandoned.size() - 1).equals(range)) {
      abandoned.add(range);
    }
  }

  void count(long stream, FileState state, long files) {
    settled.merge(new Settled(stream, state), files, Long::sum);
  }

  void count(OneCopyCounter counter, long amount) {
    counted.merge(counter, amount, Long::sum);
  }

  long lastCursor() throws SQLException {
    if (cursor < 0) {
      storedCursor = sql.queryLong("SELECT cursor FROM station");
      cursor = storedCursor;
    }
    return cursor;
  }

  long nextCursor() throws SQLException {
    return nextCursors(1);
  }

  /** Takes {@code count} cursors, and returns the first. */
  long nextCursors(int count) throws SQLException {
    long first = lastCursor() + 1;
    cursor += count;
    return first;
  }

  void finish() throws SQLException {
    if (cursor != storedCursor) {
      sql.update("UPDATE station SET cursor = ?", cursor);
    }
  }

  private void noteLoss(LedgerRow row, boolean again) throws SQLException {
    String channel =
        sql.queryOne(
                "SELECT iif(channel = '', server, channel) FROM streams WHERE key = ?",
                found -> found.getString(1),
                row.stream())
            .orElse("");
    losses.add(new Loss(channel, row, again));
  }
}
