package org.evencast.client.ledger;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.evencast.client.core.SendTimeline;
import org.evencast.client.core.SendTimeline.Point;
import org.evencast.common.db.Sql;
import org.evencast.wire.WireException;
import org.evencast.wire.WireReader;
import org.evencast.wire.WireWriter;
import org.jspecify.annotations.Nullable;

/**
 * Estimates when files were sent whose queue times never arrived, from their stream's {@link
 * SendTimeline} and the rows next to them. A row gets its estimate once, when multicast stops
 * waiting for it, and its parts stay within that. One instance serves one {@link LedgerChange}.
 */
final class SendTimes {
  /** Evencast's epochs are times. One from before September 2001 is some other number. */
  private static final long LEAST_EPOCH_MS = 1_000_000_000_000L;

  private final Sql sql;
  private final Map<Long, SendTimeline> timelines = new HashMap<>();

  SendTimes(Sql sql) {
    this.sql = sql;
  }

  void extend(long stream, SendTimeline news) throws SQLException {
    SendTimeline timeline = timeline(stream);
    for (Point point : news.points()) {
      timeline = timeline.then(point);
    }
    store(stream, timeline);
  }

  /** With nothing left to wait for, all that a stream needs is when it was last heard. */
  void keepOnlyLast(long stream) throws SQLException {
    SendTimeline timeline = timeline(stream);
    if (timeline.points().size() > 1) {
      store(stream, SendTimeline.EMPTY.then(timeline.last()));
    }
  }

  /** The row, with an estimate if it is due one and anything is known. */
  LedgerRow dated(LedgerRow row) throws SQLException {
    boolean due =
        switch (row.state()) {
          case RECEIVING, PUBLISHING, DELIVERED, UNKNOWN -> false;
          default -> row.queuedUs() == 0 && row.estimate() == null;
        };
    return due ? row.estimated(spanOf(row, around(row))) : row;
  }

  /** Gives a part its share of the whole's estimate. */
  LedgerRow within(LedgerRow whole, LedgerRow part) throws SQLException {
    SendSpan span = whole.estimate();
    if (span == null || part.count() == whole.count()) {
      return part;
    }
    SendTimeline inside =
        new SendTimeline(
            List.of(
                new Point(whole.file() + 1, span.firstMs()),
                new Point(whole.endFile(), span.lastMs())));
    for (Point point : timeline(whole.stream()).points()) {
      if (point.nextFile() > whole.file() && point.nextFile() < whole.endFile()) {
        inside = inside.with(point);
      }
    }
    return part.estimated(spanOf(part, inside));
  }

  /** From when a stream was last heard until a later one began. */
  @Nullable SendSpan between(StreamLedger earlier, StreamLedger later) throws SQLException {
    SendTimeline heard = timeline(earlier.key());
    long fromMs = heard.isEmpty() ? earlier.id().epoch() : heard.last().timeMs();
    long toMs = later.id().epoch();
    return Math.min(fromMs, toMs) < LEAST_EPOCH_MS ? null : SendSpan.estimate(fromMs, toMs);
  }

  private static @Nullable SendSpan spanOf(LedgerRow row, SendTimeline timeline) {
    return timeline.isEmpty()
        ? null
        : SendSpan.estimate(
            timeline.timeOf(row.file()).orElseThrow(),
            timeline.timeOf(row.endFile() - 1).orElseThrow());
  }

  /** All that is known of the time around a row. */
  private SendTimeline around(LedgerRow row) throws SQLException {
    SendTimeline timeline = timeline(row.stream());
    for (LedgerRow neighbour :
        LedgerRow.select(
            sql,
            """
            WHERE stream = ?1 AND queued_us != 0
              AND file IN (?3, (SELECT max(file) FROM files WHERE stream = ?1 AND file < ?2))
            """,
            row.stream(),
            row.file(),
            row.endFile())) {
      // Behind a long queue its time is earlier than the marks allow, and so is left out.
      timeline = timeline.with(new Point(neighbour.endFile(), neighbour.sent().lastMs()));
    }
    if (timeline.isEmpty()) {
      Optional<Point> start = epochPoint("SELECT start_file, epoch FROM streams this", row);
      timeline = start.map(timeline::with).orElse(timeline);
    }
    if (!timeline.isEmpty() && timeline.last().nextFile() < row.endFile()) {
      // Its end was not heard. It was over by the time that the channel's next stream began.
      Optional<Point> end =
          epochPoint(
              """
              SELECT next_file, (SELECT min(epoch) FROM streams WHERE server = this.server
                AND channel = this.channel AND epoch > this.epoch) FROM streams this
              """,
              row);
      timeline = end.map(timeline::with).orElse(timeline);
    }
    return timeline;
  }

  /** {@code select} gives a file number and an epoch from a row of the streams. */
  private Optional<Point> epochPoint(String select, LedgerRow row) throws SQLException {
    return sql.queryOne(
            select + " WHERE this.key = ?",
            found -> new Point(found.getLong(1), found.getLong(2)),
            row.stream())
        .filter(point -> point.timeMs() >= LEAST_EPOCH_MS);
  }

  private SendTimeline timeline(long stream) throws SQLException {
    SendTimeline timeline = timelines.get(stream);
    if (timeline == null) {
      timeline =
          sql.queryOne(
                  "SELECT timeline FROM streams WHERE key = ? AND timeline IS NOT NULL",
                  row -> decode(row.getBytes(1)),
                  stream)
              .orElse(SendTimeline.EMPTY);
      timelines.put(stream, timeline);
    }
    return timeline;
  }

  /** Each point is stored as its differences from the one before. */
  private void store(long stream, SendTimeline timeline) throws SQLException {
    WireWriter writer = new WireWriter();
    Point before = new Point(0, 0);
    for (Point point : timeline.points()) {
      writer.signed(point.nextFile() - before.nextFile()).signed(point.timeMs() - before.timeMs());
      before = point;
    }
    sql.update("UPDATE streams SET timeline = ? WHERE key = ?", writer.toBytes(), stream);
    timelines.put(stream, timeline);
  }

  private static SendTimeline decode(byte[] stored) {
    List<Point> points = new ArrayList<>();
    Point point = new Point(0, 0);
    try {
      for (WireReader reader = new WireReader(stored); reader.hasMore(); points.add(point)) {
        point = new Point(point.nextFile() + reader.signed(), point.timeMs() + reader.signed());
      }
    } catch (WireException e) {
      // A loss must be recorded even so. It then has only its neighbours' times to go by.
      return SendTimeline.EMPTY;
    }
    return new SendTimeline(points);
  }
}
