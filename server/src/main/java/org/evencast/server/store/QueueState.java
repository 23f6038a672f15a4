package org.evencast.server.store;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.evencast.common.db.Sql;
import org.evencast.wire.Position;

/**
 * A channel's queue at one commit. The positions are those of a {@link Status}.
 *
 * @param queued what has not had its last pass
 * @param sent what has had it and is retained
 * @param dropped how many expired objects are still to be removed
 * @param heads for each of {@link QueueTransaction#LINES}, when its oldest object was queued, or
 *     {@link #NONE}
 * @param restingSinceUs when the next object to repeat ended its last pass, or {@link #NONE}
 */
public record QueueState(
    Position next,
    Position passed,
    Position retained,
    Amount queued,
    Amount sent,
    long dropped,
    List<Long> heads,
    long restingSinceUs) {
  public static final long NONE = Long.MAX_VALUE;

  /** A number of objects, with their files and bytes. */
  public record Amount(long objects, long files, long bytes) {
    /** What counts against a limit. */
    public long footprint() {
      return bytes + objects * SealedObject.DISK_OVERHEAD;
    }
  }

  /** When the oldest file was queued that waits for its first pass, or {@link #NONE}. */
  public long oldestUs() {
    return Collections.min(heads.subList(0, QueueTransaction.EXPIRED_LINE));
  }

  static QueueState read(Sql sql, long channel) throws SQLException {
    List<Position> ends =
        sql.queryOne(
                "SELECT next_object, next_file, retained_object, retained_file FROM channels WHERE id = ?",
                row -> List.of(position(row, 1), position(row, 3)),
                channel)
            .orElseThrow();
    Position passed =
        sql.queryOne(
                "SELECT number, first_file FROM objects INDEXED BY begun WHERE channel = ? AND stage IN (1, 2, 3) ORDER BY number LIMIT 1",
                row -> position(row, 1),
                channel)
            .orElse(ends.get(0));
    List<Long> heads = new ArrayList<>();
    for (int line = 0; line < QueueTransaction.LINES; line++) {
      heads.add(
          first(
              sql,
              "SELECT id - ahead_us FROM objects INDEXED BY queued WHERE channel = ? AND stage = 0 AND line = ? ORDER BY id LIMIT 1",
              channel,
              line));
    }
    return new QueueState(
        ends.get(0),
        passed,
        ends.get(1),
        amount(sql, channel, ObjectStage.QUEUED, ObjectStage.REPEATING),
        amount(sql, channel, ObjectStage.SENT, ObjectStage.SENT),
        amount(sql, channel, ObjectStage.DROPPED, ObjectStage.DROPPED).objects,
        List.copyOf(heads),
        first(
            sql,
            "SELECT passed_us FROM objects INDEXED BY resting WHERE channel = ? AND stage = 2 ORDER BY passed_us LIMIT 1",
            channel));
  }

  static long first(Sql sql, String query, Object... arguments) throws SQLException {
    return sql.queryOne(query, row -> row.getLong(1), arguments).orElse(NONE);
  }

  @SuppressWarnings("EnumOrdinal") // The order is part of the schema.
  private static Amount amount(Sql sql, long channel, ObjectStage from, ObjectStage to)
      throws SQLException {
    return sql.queryOne(
            "SELECT sum(objects), sum(files), sum(bytes) FROM totals WHERE channel = ? AND stage BETWEEN ? AND ?",
            row -> new Amount(row.getLong(1), row.getLong(2), row.getLong(3)),
            channel,
            from.ordinal(),
            to.ordinal())
        .orElseThrow();
  }

  private static Position position(ResultSet row, int column) throws SQLException {
    return new Position(row.getLong(column), row.getLong(column + 1));
  }

  /** How long the oldest file has waited for its first pass. */
  public Duration age(long nowUs) {
    return Duration.of(Math.max(0, nowUs - oldestUs()), ChronoUnit.MICROS);
  }
}
