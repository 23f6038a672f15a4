package org.evencast.server.move;

import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import org.evencast.common.db.Work;

/** Copies the tables that a lone server and a cluster have in common, a page at a time. */
final class TableCopy {
  /** A row of objects may hold the index of a bundle, of up to a megabyte. */
  private static final int OBJECT_PAGE = 64;

  private static final int PAGE = 1000;

  /** Runs work on one of the two databases. */
  interface Side {
    <T> T call(Work<T> work) throws IOException;
  }

  private final Side from;
  private final Side to;

  TableCopy(Side from, Side to) {
    this.from = from;
    this.to = to;
  }

  /** Triggers make the totals anew. */
  void all(List<Long> channels) throws IOException {
    copy(
        "channels",
        "id, name, server, epoch, next_object, next_file, retained_object, retained_file, run_ms, edits, paused",
        "1 = 1",
        PAGE);
    copy(
        "objects",
        "id, channel, stage, line, size, files, modified_ns, number, first_file, segment_size, block_length,"
            + " progress, passes, passed_us, unreadable, name, hash, source, info, bundle_index, ahead_us, expanded_size, first_id",
        "1 = 1",
        OBJECT_PAGE);
    for (long channel : channels) {
      String own = "channel = " + channel;
      copy("streams", "epoch, channel, first_object, first_file, origin", own, PAGE);
      copy("remembered", "serial, channel, name, hash, object, queued_us", own, PAGE);
      copy("duplicates", "serial, channel, name, size, dropped_us", own, PAGE);
      copy("sent_days", "first_file, channel, epoch, day", own, PAGE);
    }
    copy(
        "accounts",
        "id, channel, station, name, alias, first_file, heard_ms, journal_end, page, tail",
        "1 = 1",
        PAGE);
    for (long account :
        from.call(sql -> sql.query("SELECT id FROM accounts", row -> row.getLong(1)))) {
      String own = "account = " + account;
      copy("receipt_pages", "page, account, channel, next_file, entries", own, PAGE);
      copy("receipt_days", "day, account, totals", own, PAGE);
      copy("receipt_streams", "epoch, account, first_file, next_file", own, PAGE);
    }
  }

  /** The first column orders the rows. */
  private void copy(String table, String columns, String condition, int most) throws IOException {
    String[] names = columns.split(", ", -1);
    String select =
        "SELECT %s FROM %s WHERE %s AND %4$s > ? ORDER BY %4$s LIMIT ?"
            .formatted(columns, table, condition, names[0]);
    String insert =
        "INSERT INTO %s (%s) VALUES (?%s)"
            .formatted(table, columns, ", ?".repeat(names.length - 1));
    for (long after = -1; ; ) {
      long last = after;
      List<Object[]> page =
          from.call(sql -> sql.query(select, row -> valuesOf(row, names.length), last, most));
      if (page.isEmpty()) {
        return;
      }
      to.call(sql -> sql.batch(insert, page, values -> values));
      after = ((Number) page.get(page.size() - 1)[0]).longValue();
    }
  }

  private static Object[] valuesOf(ResultSet row, int count) throws SQLException {
    Object[] values = new Object[count];
    for (int i = 0; i < count; i++) {
      values[i] = row.getObject(i + 1);
    }
    return values;
  }
}
