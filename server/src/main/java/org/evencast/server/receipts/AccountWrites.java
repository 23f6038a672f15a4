package org.evencast.server.receipts;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.evencast.common.db.Sql;

/** The statements of one commit, by their kind, so that each kind takes one round trip. */
public final class AccountWrites {
  /** In the order in which they run. */
  enum Kind {
    REMOVE_ACCOUNT("DELETE FROM accounts WHERE id = ?"),
    REMOVE_PAGES("DELETE FROM receipt_pages WHERE account = ?"),
    REMOVE_DAYS("DELETE FROM receipt_days WHERE account = ? AND day >= ?"),
    REMOVE_STREAMS("DELETE FROM receipt_streams WHERE account = ?"),
    ACCOUNT(
        """
    INSERT INTO accounts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
    ON CONFLICT (id) DO UPDATE SET alias = excluded.alias, heard_ms = excluded.heard_ms,
      journal_end = excluded.journal_end, page = excluded.page, tail = excluded.tail
    """),
    PAGE("INSERT INTO receipt_pages VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING"),
    DAY(
        """
    INSERT INTO receipt_days VALUES (?, ?, ?)
    ON CONFLICT (account, day) DO UPDATE SET totals = excluded.totals
    """),
    STREAM(
        """
    INSERT INTO receipt_streams VALUES (?, ?, ?, ?)
    ON CONFLICT (account, epoch) DO UPDATE SET first_file = excluded.first_file, next_file = excluded.next_file
    """),
    LIMIT_PAGES("DELETE FROM receipt_pages WHERE account = ? AND page <= ?"),
    /** By their count and not their age, so that a wrong clock erases nothing. */
    LIMIT_DAYS(
        """
    DELETE FROM receipt_days WHERE account = ? AND day NOT IN (
      SELECT day FROM receipt_days WHERE account = ? ORDER BY abs(day - ?) LIMIT ?)
    """),
    LIMIT_STREAMS(
        """
    DELETE FROM receipt_streams WHERE account = ? AND epoch NOT IN (
      SELECT epoch FROM receipt_streams WHERE account = ? ORDER BY epoch DESC LIMIT ?)
    """),
    /** The pages that tell only of files which the history no longer lists. */
    PRUNE("DELETE FROM receipt_pages WHERE channel = ? AND next_file <= ?");

    private final String statement;

    Kind(String statement) {
      this.statement = statement;
    }
  }

  private final Map<Kind, List<Object[]>> arguments = new EnumMap<>(Kind.class);

  AccountWrites() {}

  void add(Kind kind, Object... values) {
    arguments.computeIfAbsent(kind, unused -> new ArrayList<>()).add(values);
  }

  public boolean isEmpty() {
    return arguments.isEmpty();
  }

  /** It may be run again after a rollback. */
  public int run(Sql sql) throws SQLException {
    int changed = 0;
    for (Map.Entry<Kind, List<Object[]>> kind : arguments.entrySet()) {
      changed += sql.batch(kind.getKey().statement, kind.getValue(), values -> values);
    }
    return changed;
  }
}
