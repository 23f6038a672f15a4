package org.evencast.server.receipts;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.evencast.common.db.Sql;
import org.evencast.server.store.StreamHistory;

/**
 * Remembers in which stream and on which day a channel's files were numbered, long after their rows
 * have gone.
 */
public record SentDays(long channel) {
  /** A row for each of 400 days, and for thousands of new streams. */
  private static final int MOST_ROWS = 4000;

  /** The day of the files that were sent before any days were kept. */
  private static final long NO_DAY = -1;

  /** The files from {@code first} to before {@code end}. */
  record Stretch(long epoch, long day, long first, long end) {}

  /** Notes that the files from {@code nextFile} on belong to this day and the current stream. */
  public int mark(Sql sql, StreamHistory history, long nextFile, long day) throws SQLException {
    Optional<Stretch> last =
        sql.queryOne(
            "SELECT epoch, day, first_file FROM sent_days WHERE channel = ? ORDER BY first_file DESC LIMIT 1",
            SentDays::open,
            channel);
    if (last.isEmpty()) {
      for (StreamHistory.Span span : history.spans()) {
        put(sql, span.first().file(), span.id().epoch(), NO_DAY);
      }
    }
    long epoch = history.current().id().epoch();
    if (last.isPresent() && last.get().epoch == epoch && last.get().day == day) {
      return 0;
    }
    // A new stream may have numbered files again that the last one had.
    sql.update("DELETE FROM sent_days WHERE channel = ? AND first_file > ?", channel, nextFile);
    put(sql, nextFile, epoch, day);
    return sql.update(
        """
    DELETE FROM sent_days WHERE channel = ? AND first_file < (
      SELECT first_file FROM sent_days WHERE channel = ? ORDER BY first_file DESC LIMIT 1 OFFSET ?)
    """,
        channel,
        channel,
        MOST_ROWS);
  }

  /** All that is remembered, in the order of the numbers. */
  List<Stretch> read(Sql sql) throws SQLException {
    List<Stretch> starts =
        sql.query(
            "SELECT epoch, day, first_file FROM sent_days WHERE channel = ? ORDER BY first_file",
            SentDays::open,
            channel);
    long next = sql.queryLong("SELECT next_file FROM channels WHERE id = ?", channel);
    List<Stretch> all = new ArrayList<>();
    for (int i = 0; i < starts.size(); i++) {
      Stretch start = starts.get(i);
      all.add(
          new Stretch(
              start.epoch,
              start.day,
              start.first,
              i + 1 < starts.size() ? starts.get(i + 1).first : next));
    }
    return all;
  }

  private void put(Sql sql, long firstFile, long epoch, long day) throws SQLException {
    sql.update(
        """
    INSERT INTO sent_days VALUES (?, ?, ?, ?)
    ON CONFLICT (channel, first_file) DO UPDATE SET epoch = excluded.epoch, day = excluded.day
    """,
        channel,
        firstFile,
        epoch,
        day);
  }

  private static Stretch open(ResultSet row) throws SQLException {
    return new Stretch(row.getLong(1), row.getLong(2), row.getLong(3), Long.MAX_VALUE);
  }
}
