package org.evencast.server.store;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.evencast.common.db.Sql;
import org.evencast.server.queue.ObjectStage;
import org.evencast.server.store.StreamHistory.Origin;
import org.evencast.server.store.StreamHistory.Span;
import org.evencast.wire.Lineage;
import org.evencast.wire.Position;
import org.evencast.wire.StreamId;

/** A channel's row and its streams, in the dialect that SQLite and PostgreSQL share. */
public final class StreamTable {
  /** A channel's row. Release 1 leaves its run at 0. */
  public record ChannelRow(
      long key,
      String name,
      String server,
      long epoch,
      long runMs,
      Position next,
      Position retained) {}

  /** A channel's key in the database, and its streams. */
  public record Started(long key, StreamHistory history) {}

  private StreamTable() {}

  public static Optional<ChannelRow> find(Sql sql, String channel) throws SQLException {
    return sql.queryOne(
        "SELECT id, server, epoch, run_ms, next_object, next_file, retained_object, retained_file FROM channels WHERE name = ?",
        row ->
            new ChannelRow(
                row.getLong(1),
                channel,
                row.getString(2),
                row.getLong(3),
                row.getLong(4),
                new Position(row.getLong(5), row.getLong(6)),
                new Position(row.getLong(7), row.getLong(8))),
        channel);
  }

  /**
   * The time of day, if that is later. Behind a clock that was once ahead, the step varies, so that
   * a state which is restored does not take the step that it has taken before.
   */
  public static long timeAfter(long highestMs, long nowMs) {
    return highestMs - nowMs < 1000
        ? Math.max(nowMs, highestMs + 1)
        : highestMs + 60_000 + nowMs / 100 % 864_000;
  }

  /** Notes that the channel has been taken up again in its last stream. */
  public static int setRun(Sql sql, long key, long runMs) throws SQLException {
    return sql.update("UPDATE channels SET run_ms = ? WHERE id = ?", runMs, key);
  }

  /**
   * Begins a stream that continues the numbers of the last. With {@code stock}, no earlier stream
   * stays on the air, since that would confuse stock receivers.
   */
  public static int succeed(Sql sql, ChannelRow stored, long epoch, Origin origin, boolean stock)
      throws SQLException {
    long key = stored.key;
    sql.update("UPDATE channels SET epoch = ?, run_ms = ? WHERE id = ?", epoch, epoch, key);
    // Forgets the streams that are released or empty, except for the few that a status names.
    sql.update(
        """
        DELETE FROM streams WHERE channel = ?
          AND (epoch < (SELECT max(epoch) FROM streams WHERE channel = ? AND first_object <= ?)
            OR epoch NOT IN (SELECT max(epoch) FROM streams WHERE channel = ? GROUP BY first_object))
          AND epoch NOT IN (SELECT epoch FROM streams WHERE channel = ? ORDER BY epoch DESC LIMIT ?)
        """,
        key,
        key,
        stored.retained.object(),
        key,
        key,
        Lineage.MAX_ANCESTORS);
    if (stock) {
      // What has not had all of its passes is queued again.
      sql.update(
          "UPDATE objects INDEXED BY begun SET stage = ?, number = NULL, first_file = NULL, info = NULL, progress = 0, passes = 0 WHERE channel = ? AND "
              + StoreSchema.IS_BEGUN,
          StoreSchema.code(ObjectStage.QUEUED),
          key);
    }
    return add(sql, key, epoch, stored.next, origin);
  }

  public static int add(Sql sql, long key, long epoch, Position first, Origin origin)
      throws SQLException {
    return sql.update(
        "INSERT INTO streams VALUES (?, ?, ?, ?, ?)",
        key,
        epoch,
        first.object(),
        first.file(),
        origin.name());
  }

  public static Started started(Sql sql, ChannelRow stored, long runMs) throws SQLException {
    List<Span> newestFirst =
        sql.query(
            "SELECT epoch, origin, first_object, first_file FROM streams WHERE channel = ? ORDER BY epoch DESC",
            row ->
                new Span(
                    new StreamId(stored.server, stored.name, row.getLong(1)),
                    Origin.valueOf(row.getString(2)),
                    new Position(row.getLong(3), row.getLong(4)),
                    Span.OPEN),
            stored.key);
    List<Span> spans = new ArrayList<>();
    for (Span span : newestFirst) {
      Position end = spans.isEmpty() ? Span.OPEN : spans.get(0).first();
      spans.add(0, new Span(span.id(), span.origin(), span.first(), end));
    }
    return new Started(stored.key, new StreamHistory(runMs, List.copyOf(spans)));
  }
}
