package org.evencast.server.store;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.evencast.common.db.Database;
import org.evencast.common.db.Sql;
import org.evencast.common.files.Disk;
import org.evencast.common.host.HostClock;
import org.evencast.common.threads.Supervisor;
import org.evencast.server.queue.ObjectStage;
import org.evencast.server.store.StreamHistory.Origin;
import org.evencast.server.store.StreamHistory.Span;
import org.evencast.wire.Lineage;
import org.evencast.wire.Position;
import org.evencast.wire.StreamId;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides which stream a channel sends in when it is taken up. It goes on with the last one only if
 * the witness shows a plain restart. Otherwise stations may have seen numbers, or later streams, of
 * which the database knows nothing, and a new stream begins.
 */
final class StreamStart {
  private static final Logger LOG = LoggerFactory.getLogger(Store.class);

  /** No spare is expected to have come and gone in less. */
  private static final long SHORT_PAUSE_MS = 60_000;

  /** A channel's row. Release 1 leaves its run at 0. */
  private record ChannelRow(
      long key, String server, long epoch, long runMs, Position next, Position retained) {}

  record Started(long key, StreamHistory history) {}

  private final HostClock clock;
  private final Database database;
  private final Path databaseFile;
  private final ContentDirectory contents;
  private final RestartWitness.Entry witness;
  private final String server;
  private final String channel;

  StreamStart(
      HostClock clock,
      Database database,
      Path databaseFile,
      ContentDirectory contents,
      RestartWitness.Entry witness,
      String server,
      String channel) {
    this.clock = clock;
    this.database = database;
    this.databaseFile = databaseFile;
    this.contents = contents;
    this.witness = witness;
    this.server = server;
    this.channel = channel;
  }

  /**
   * With {@code stock}, no earlier stream stays on the air, since that would confuse stock
   * receivers.
   */
  Started run(boolean stock) throws IOException {
    ChannelRow stored = database.call(this::find).orElse(null);
    RestartWitness.Testimony seen = witness.testimony();
    ContentDirectory.Watermark mark = contents.watermark();
    long epochOnDisk = Math.max(contents.epoch(), mark.epoch());
    long highest =
        Math.max(
            Math.max(epochOnDisk, seen.epoch()),
            stored == null ? 0 : Math.max(stored.epoch, stored.runMs));
    long runMs = timeAfter(highest);
    if (stored == null
        || !stored.server.equals(server)
        || stored.epoch < epochOnDisk
        || (stored.epoch == mark.epoch() && stored.next.object() < mark.numbered())) {
      rebuild(runMs, highest > 0);
    } else if (isPlainRestart(stored, seen)) {
      // Not waited for, so that a full disk does not keep the channel from starting.
      Supervisor.follow(
          database.submit(
              sql -> sql.update("UPDATE channels SET run_ms = ? WHERE id = ?", runMs, stored.key)));
      return started(stored, runMs);
    } else {
      Origin origin =
          agrees(stored, seen) && seen.ageMs() < SHORT_PAUSE_MS ? Origin.PAUSE : Origin.GAP;
      LOG.info(
          "Channel {} goes on in a new stream, in case its state was restored or a spare has stood in",
          channel);
      database.call(sql -> succeed(sql, stored, runMs, origin, stock));
      contents.setEpoch(runMs);
    }
    return started(database.call(this::find).orElseThrow(), runMs);
  }

  private boolean isPlainRestart(ChannelRow stored, RestartWitness.Testimony seen) {
    if (stored.runMs == 0 && seen.epoch() == 0) {
      // Release 1 had no witness. A database file that was made before its stream began is at least
      // not a restored copy.
      Instant born = Disk.of(databaseFile).birthTime(databaseFile);
      return born != null && born.toEpochMilli() <= stored.epoch;
    }
    return agrees(stored, seen) && seen.ageMs() <= RestartWitness.LONGEST_ABSENCE_MS;
  }

  private static boolean agrees(ChannelRow stored, RestartWitness.Testimony seen) {
    return seen.epoch() == stored.epoch && seen.numbered() <= stored.next.object();
  }

  /**
   * The time of day, if that is later. Behind a clock that was once ahead, the step varies, so that
   * a state which is restored does not take the step that it has taken before.
   */
  private long timeAfter(long highestMs) {
    long nowMs = clock.millis();
    return highestMs - nowMs < 1000
        ? Math.max(nowMs, highestMs + 1)
        : highestMs + 60_000 + nowMs / 100 % 864_000;
  }

  /** The database cannot vouch for what is in the store, so the numbers start again. */
  private void rebuild(long epoch, boolean hasPast) throws IOException {
    if (hasPast) {
      LOG.warn(
          "Channel {} starts a new stream, because the database or the server's name has changed; its queue is rebuilt from the store",
          channel);
    }
    contents.setEpoch(epoch);

    database.call(
        sql -> {
          for (String table : List.of("objects", "totals", "streams")) {
            sql.update(
                "DELETE FROM "
                    + table
                    + " WHERE channel = (SELECT id FROM channels WHERE name = ?)",
                channel);
          }
          sql.update("DELETE FROM channels WHERE name = ?", channel);
          long key =
              sql.insert(
                  "INSERT INTO channels (name, server, epoch, run_ms) VALUES (?1, ?2, ?3, ?3)",
                  channel,
                  server,
                  epoch);
          return addStream(sql, key, epoch, Position.START, hasPast ? Origin.GAP : Origin.FIRST);
        });
  }

  private static int succeed(Sql sql, ChannelRow stored, long epoch, Origin origin, boolean stock)
      throws SQLException {
    sql.update("UPDATE channels SET epoch = ?1, run_ms = ?1 WHERE id = ?2", epoch, stored.key);
    // Forgets the streams that are released or empty, except for the few that a status names.
    sql.update(
        """
        DELETE FROM streams WHERE channel = ?1
          AND (epoch < (SELECT max(epoch) FROM streams WHERE channel = ?1 AND first_object <= ?2)
            OR epoch NOT IN (SELECT max(epoch) FROM streams WHERE channel = ?1 GROUP BY first_object))
          AND epoch NOT IN (SELECT epoch FROM streams WHERE channel = ?1 ORDER BY epoch DESC LIMIT ?3)
        """,
        stored.key,
        stored.retained.object(),
        Lineage.MAX_ANCESTORS);
    if (stock) {
      // What has not had all of its passes is queued again.
      sql.update(
          "UPDATE objects INDEXED BY begun SET stage = ?, number = NULL, first_file = NULL, info = NULL, progress = 0, passes = 0 WHERE channel = ? AND "
              + StoreSchema.IS_BEGUN,
          StoreSchema.code(ObjectStage.QUEUED),
          stored.key);
    }
    return addStream(sql, stored.key, epoch, stored.next, origin);
  }

  private static int addStream(Sql sql, long key, long epoch, Position first, Origin origin)
      throws SQLException {
    return sql.update(
        "INSERT INTO streams VALUES (?, ?, ?, ?, ?)",
        key,
        epoch,
        first.object(),
        first.file(),
        origin.name());
  }

  private Started started(ChannelRow stored, long runMs) {
    List<Span> newestFirst =
        database.call(
            sql ->
                sql.query(
                    "SELECT epoch, origin, first_object, first_file FROM streams WHERE channel = ? ORDER BY epoch DESC",
                    row ->
                        new Span(
                            new StreamId(server, channel, row.getLong(1)),
                            Origin.valueOf(row.getString(2)),
                            new Position(row.getLong(3), row.getLong(4)),
                            Span.OPEN),
                    stored.key));
    List<Span> spans = new ArrayList<>();
    for (Span span : newestFirst) {
      spans.add(
          0,
          new Span(
              span.id(),
              span.origin(),
              span.first(),
              spans.isEmpty() ? Span.OPEN : spans.get(0).first()));
    }
    witness.begin(stored.epoch, stored.next.object());
    return new Started(stored.key, new StreamHistory(runMs, List.copyOf(spans)));
  }

  private Optional<ChannelRow> find(Sql sql) throws SQLException {
    return sql.queryOne(
        "SELECT id, server, epoch, run_ms, next_object, next_file, retained_object, retained_file FROM channels WHERE name = ?",
        row ->
            new ChannelRow(
                row.getLong(1),
                row.getString(2),
                row.getLong(3),
                row.getLong(4),
                new Position(row.getLong(5), row.getLong(6)),
                new Position(row.getLong(7), row.getLong(8))),
        channel);
  }
}
