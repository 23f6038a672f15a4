package org.evencast.client.ledger;

import java.sql.SQLException;
import java.util.Collection;
import java.util.Optional;
import java.util.stream.Collectors;
import org.evencast.common.db.Sql;
import org.evencast.wire.WireException;

/** Keeps each remembered name's {@link NameHistory}, in at most a quarter of the database. */
final class NameMemory {
  /** What a row takes beside its history, with its index entry and the slack of its pages. */
  private static final int ROW_OVERHEAD_BYTES = 100;

  /** How many names make way at once. */
  private static final int STEP = 16;

  private final LedgerChange change;
  private final Sql sql;

  NameMemory(LedgerChange change) {
    this.change = change;
    sql = change.sql;
  }

  NameHistory load(OneCopyRule rule, long name) throws SQLException {
    Optional<byte[]> stored =
        sql.queryOne(
            "SELECT history FROM names WHERE name = ? AND until_ms > ?",
            row -> row.getBytes(1),
            name,
            change.nowMs);
    try {
      NameHistory history =
          stored.isEmpty() ? new NameHistory() : NameHistoryCodec.decode(stored.get());
      history.expire(change.nowMs, rule.memoryMs());
      return history;
    } catch (WireException e) {
      // A second copy of one file is better than a batch that can never be recorded.
      change.count(OneCopyCounter.DUPLICATES_FORGOTTEN, 1);
      return new NameHistory();
    }
  }

  /** Makes room by forgetting the names whose time is nearest to its end. */
  void store(OneCopyRule rule, long name, NameHistory history) throws SQLException {
    change.count(OneCopyCounter.DUPLICATES_FORGOTTEN, history.trim());
    sql.update(
        """
        INSERT INTO names VALUES (?1, ?2, ?3, ?4)
        ON CONFLICT DO UPDATE SET until_ms = ?3, history = ?4
        """,
        name,
        rule.scope(),
        change.nowMs + rule.memoryMs(),
        NameHistoryCodec.encode(history));
    boolean more = true;
    while (more && usedBytes() > sql.capacityBytes() / 4) {
      more = forgetOldest();
    }
  }

  void forget(long name) throws SQLException {
    sql.update("DELETE FROM names WHERE name = ?", name);
  }

  /** Returns whether there was anything to forget. */
  boolean forgetOldest() throws SQLException {
    if (forgetExpired()) {
      return true;
    }
    int forgotten = deleteUpTo(sql, Long.MAX_VALUE, STEP);
    change.count(OneCopyCounter.DUPLICATES_FORGOTTEN, forgotten);
    return forgotten > 0;
  }

  /** One step for a database that was filled under a higher limit. */
  static boolean shrink(Sql sql) throws SQLException {
    return deleteUpTo(sql, Long.MAX_VALUE, LedgerChange.PAGE) > 0;
  }

  /** One step. Returns whether there was anything to forget. */
  boolean forgetExpired() throws SQLException {
    return deleteUpTo(sql, change.nowMs, LedgerChange.PAGE) > 0;
  }

  /** What a subscription publishes while it does not remember would make its histories false. */
  void keepOnly(Collection<Long> scopes) throws SQLException {
    sql.update(
        "DELETE FROM names WHERE scope NOT IN (SELECT value FROM json_each(?))",
        scopes.stream().map(String::valueOf).collect(Collectors.joining(",", "[", "]")));
  }

  private long usedBytes() throws SQLException {
    return sql.queryLong("SELECT bytes + names * ? FROM names_size", ROW_OVERHEAD_BYTES);
  }

  private static int deleteUpTo(Sql sql, long untilMs, int most) throws SQLException {
    String oldest = "SELECT name FROM names WHERE until_ms <= ? ORDER BY until_ms LIMIT ?";
    return sql.query(
            "DELETE FROM names WHERE name IN (" + oldest + ") RETURNING name",
            row -> row.getLong(1),
            untilMs,
            most)
        .size();
  }
}
