package org.evencast.client.ledger;

import static java.util.Objects.requireNonNull;
import static org.evencast.client.ledger.LedgerSchema.AWAITED;
import static org.evencast.client.ledger.LedgerSchema.SETTLED;

import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.evencast.common.db.Sql;

/**
 * Keeps the database within its limit, in small steps: history goes first, then what is remembered
 * for {@code duplicates}, then pending files.
 */
final class LedgerPruner {
  /** A generous size for a row with its index entries. */
  static final int ROW_BYTES = 400;

  private static final String NOTE_PRUNED = "UPDATE station SET pruned = ?1 WHERE pruned < ?1";
  private static final String UNDELIVERED =
      "files" + SETTLED + " AND state != " + FileState.DELIVERED.code();
  private static final String ADD_UP =
      " ON CONFLICT DO UPDATE SET files = files + excluded.files, bytes = bytes + excluded.bytes";

  private LedgerPruner() {}

  /** Frees a quarter of the database for the work that follows. */
  static void keepRoom(LedgerChange change) throws SQLException {
    Sql sql = change.sql;
    // Some history stays, so that the feed and the causes of recent losses outlast the pressure.
    long history = sql.capacityBytes() / 8 / ROW_BYTES;
    while (sql.usedBytes() > sql.capacityBytes() / 4 * 3) {
      boolean spare = change.lastCursor() - sql.queryLong("SELECT pruned FROM station") > history;
      if (!(dropOrphans(sql)
          || (spare && foldOldest(sql, change.copied))
          || new NameMemory(change).forgetOldest()
          || abandonOldest(change)
          || dropOldestPartial(change)
          || foldOldest(sql, change.copied))) {
        return;
      }
    }
  }

  /** Frees more, for work that does not fit in that quarter. It loses no pending file. */
  static boolean makeRoom(Sql sql, long copied) throws SQLException {
    return dropOrphans(sql) || foldOldest(sql, copied) || NameMemory.shrink(sql);
  }

  /** Folds all of a stream into the totals of former streams. */
  static void dropStream(LedgerChange change, long stream) throws SQLException {
    new AwaitedFiles(change, stream, false).writeOff();
    new HeldLosses(change).release(stream, 0);
    long last = change.sql.queryLong("SELECT max(cursor) FROM files WHERE stream = ?", stream);
    change.sql.update(NOTE_PRUNED, last);
    fold(change.sql, "files WHERE stream = ?1", stream);
    change.sql.update(
        "INSERT INTO totals SELECT 0, state, files, bytes FROM totals WHERE stream = ?" + ADD_UP,
        stream);
    change.sql.update("DELETE FROM totals WHERE stream = ?", stream);
    change.sql.update("DELETE FROM streams WHERE key = ?", stream);
  }

  /** Spares the deliveries after {@code copied}. */
  private static boolean foldOldest(Sql sql, long copied) throws SQLException {
    return foldOldest(sql, "files" + SETTLED, copied)
        || foldOldest(sql, UNDELIVERED, Long.MAX_VALUE);
  }

  private static boolean foldOldest(Sql sql, String rows, long upTo) throws SQLException {
    long last =
        sql.queryLong(
            "SELECT max(cursor) FROM (SELECT cursor FROM "
                + rows
                + " AND cursor <= ? ORDER BY cursor LIMIT ?)",
            upTo,
            step(sql));
    sql.update(NOTE_PRUNED, last);
    return fold(sql, rows + " AND cursor <= ?1", last) > 0;
  }

  /** Moves rows into the totals. {@code rows} is a FROM and WHERE clause with one argument. */
  private static int fold(Sql sql, String rows, long argument) throws SQLException {
    sql.update(
        "INSERT INTO totals SELECT stream, state, sum(count), CAST(total(size) AS INTEGER) FROM "
            + rows
            + " GROUP BY stream, state"
            + ADD_UP,
        argument);
    String versions =
        " WHERE (path, version) IN (SELECT path, iif(queued_us = 0, file, queued_us) FROM " + rows;
    long awaited = oldestAwaited(sql).map(Oldest::cursor).orElse(Long.MAX_VALUE);
    sql.update("DELETE FROM versions" + versions + " AND cursor <= ?2)", argument, awaited);
    sql.update(
        "UPDATE versions SET orphan = (SELECT max(cursor) FROM "
            + rows
            + ")"
            + versions
            + " AND cursor > ?2)",
        argument,
        awaited);
    return sql.update("DELETE FROM " + rows, argument);
  }

  /** How many rows go at once: a millisecond's work, and a small part of a small database. */
  private static long step(Sql sql) {
    return Math.min(sql.capacityBytes() / 16 / ROW_BYTES, LedgerChange.PAGE);
  }

  private static boolean dropOrphans(Sql sql) throws SQLException {
    return sql.update(
            "DELETE FROM versions WHERE path IN (SELECT path FROM versions WHERE orphan <= ? LIMIT ?)",
            oldestAwaited(sql).map(Oldest::cursor).orElse(Long.MAX_VALUE),
            step(sql))
        > 0;
  }

  private static boolean abandonOldest(LedgerChange change) throws SQLException {
    Optional<Oldest> oldest = oldestAwaited(change.sql);
    if (oldest.isPresent()) {
      for (LedgerRow row :
          change.rows("WHERE stream = ? AND file = ?", oldest.get().stream, oldest.get().file)) {
        boolean held = row.state() == FileState.HELD;
        change.loseAtOnce(row, held ? requireNonNull(row.cause()) : CauseTexts.DATABASE_LIMIT);
        change.abandonObjects(row.stream(), row.object(), row.endObject());
      }
    }
    return oldest.isPresent();
  }

  /** With no row pending, a checkpoint belongs to an object that nothing has described yet. */
  private static boolean dropOldestPartial(LedgerChange change) throws SQLException {
    List<long[]> first =
        change.sql.query(
            "SELECT stream, object FROM partials LIMIT 1",
            row -> new long[] {row.getLong(1), row.getLong(2)});
    for (long[] partial : first) {
      change.sql.update(
          "UPDATE streams SET cause = ? WHERE key = ?", CauseTexts.DATABASE_LIMIT, partial[0]);
      change.abandonObjects(partial[0], partial[1], partial[1] + 1);
    }
    return !first.isEmpty();
  }

  private record Oldest(long stream, long file, long cursor) {}

  /**
   * The pending row that was noticed first. Only each stream's first in each state is looked at.
   */
  private static Optional<Oldest> oldestAwaited(Sql sql) throws SQLException {
    return sql.queryOne(
        """
        SELECT files.stream, files.file, files.cursor
        FROM streams CROSS JOIN (SELECT ? AS code UNION ALL SELECT ? UNION ALL SELECT ?) CROSS JOIN files
        WHERE files.stream = streams.key AND files.file = (
          SELECT file FROM files %s
          AND stream = streams.key AND state = code ORDER BY end_object LIMIT 1)
        ORDER BY files.cursor, files.file LIMIT 1
        """
            .formatted(AWAITED),
        row -> new Oldest(row.getLong(1), row.getLong(2), row.getLong(3)),
        FileState.HELD.code(),
        FileState.RECEIVING.code(),
        FileState.FETCHING.code());
  }
}
