package org.evencast.client.receipts;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.evencast.common.db.Sql;
import org.evencast.wire.receipts.JournalPage;

/** The stored pages of all journals. */
final class JournalTable {
  /** About 20 MB: a day of 14 channels that are never idle, and report every second. */
  static final int MOST_PAGES = 24_000;

  /** Some seconds of a backlog. */
  private static final int WINDOW = 64;

  private static final String SELECT =
      "SELECT previous, position, bytes FROM pages WHERE channel = ? ";

  /**
   * Some pages, and whether they are the journal's first in the place of those that were wanted.
   */
  record Window(List<JournalPage> pages, boolean anew) {}

  private JournalTable() {}

  /** 0 if it has no page. */
  static long end(Sql sql, long channel) throws SQLException {
    return sql.queryLong(
        "SELECT position + length(bytes) FROM pages WHERE channel = ? ORDER BY position DESC LIMIT 1",
        channel);
  }

  /** Drops the oldest pages of all channels, but never a channel's last. */
  static int store(Sql sql, long channel, JournalPage page) throws SQLException {
    if (sql.update(
            "UPDATE pages SET bytes = ? WHERE channel = ? AND position = ?",
            page.bytes(),
            channel,
            page.position())
        > 0) {
      return 0;
    }
    long serial =
        sql.insert(
            "INSERT INTO pages VALUES (NULL, ?, ?, ?, ?)",
            channel,
            page.position(),
            page.previous(),
            page.bytes());
    return sql.update(
        """
        DELETE FROM pages AS old WHERE serial <= ? AND EXISTS (
          SELECT 1 FROM pages WHERE channel = old.channel AND position > old.position)
        """,
        serial - MOST_PAGES);
  }

  /**
   * The pages that continue a position. If the journal has no such position, they are its first,
   * made to follow that one: the server sees from their own head that it begins anew.
   */
  static Window from(Sql sql, long channel, long position) throws SQLException {
    long start =
        sql.queryLong(
            "SELECT max(position) FROM pages WHERE channel = ? AND position < ?",
            channel,
            position);
    List<JournalPage> pages = window(sql, channel, start);
    if (pages.stream().anyMatch(page -> page.continues(position) || page.end() == position)) {
      return new Window(pages, false);
    }

    List<JournalPage> first = new ArrayList<>(window(sql, channel, 0));
    if (!first.isEmpty()) {
      first.add(0, new JournalPage(position, first.get(0).position(), first.get(0).bytes()));
    }
    return new Window(first, !first.isEmpty());
  }

  private static List<JournalPage> window(Sql sql, long channel, long from) throws SQLException {
    return sql.query(
        SELECT + "AND position >= ? ORDER BY position LIMIT ?",
        JournalTable::page,
        channel,
        from,
        WINDOW);
  }

  private static JournalPage page(ResultSet row) throws SQLException {
    return new JournalPage(row.getLong(1), row.getLong(2), row.getBytes(3));
  }
}
