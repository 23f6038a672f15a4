package org.evencast.server.store;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.evencast.common.db.Database;
import org.evencast.common.db.Sql;
import org.evencast.common.files.Disk;
import org.evencast.common.host.HostClock;
import org.evencast.common.threads.Supervisor;
import org.evencast.server.store.StreamHistory.Origin;
import org.evencast.server.store.StreamTable.ChannelRow;
import org.evencast.server.store.StreamTable.Started;
import org.evencast.wire.Position;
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
    long epochOnDisk = Math.max(contents.epoch(), contents.watermark().epoch());
    long highest =
        Math.max(
            Math.max(epochOnDisk, seen.epoch()),
            stored == null ? 0 : Math.max(stored.epoch(), stored.runMs()));
    long runMs = StreamTable.timeAfter(highest, clock.millis());
    if (stored == null || needsRebuild(stored)) {
      rebuild(runMs, highest > 0);
    } else if (isPlainRestart(stored, seen)) {
      // Not waited for, so that a full disk does not keep the channel from starting.
      Supervisor.follow(database.submit(sql -> StreamTable.setRun(sql, stored.key(), runMs)));
      return started(stored, runMs);
    } else {
      Origin origin =
          agrees(stored, seen) && seen.ageMs() < SHORT_PAUSE_MS ? Origin.PAUSE : Origin.GAP;
      LOG.info(
          "Channel {} goes on in a new stream, in case its state was restored or a spare has stood in",
          channel);
      database.call(sql -> StreamTable.succeed(sql, stored, runMs, origin, stock));
      contents.setEpoch(runMs);
    }
    return started(database.call(this::find).orElseThrow(), runMs);
  }

  private boolean isPlainRestart(ChannelRow stored, RestartWitness.Testimony seen) {
    if (stored.runMs() == 0 && seen.epoch() == 0) {
      // Release 1 had no witness. A database file that was made before its stream began is at least
      // not a restored copy.
      Instant born = Disk.of(databaseFile).birthTime(databaseFile);
      return born != null && born.toEpochMilli() <= stored.epoch();
    }
    return agrees(stored, seen) && seen.ageMs() <= RestartWitness.LONGEST_ABSENCE_MS;
  }

  private static boolean agrees(ChannelRow stored, RestartWitness.Testimony seen) {
    return seen.epoch() == stored.epoch() && seen.numbered() <= stored.next().object();
  }

  /**
   * Whether the channel could go on in its stream in a cluster, however long the move takes.
   *
   * @throws IOException if its queue would have to be rebuilt
   */
  boolean mayKeepStream() throws IOException {
    ChannelRow stored = database.call(this::find).orElseThrow();
    if (needsRebuild(stored)) {
      throw new IOException(
          stored.server().equals(server)
              ? "The database is older than the store of channel "
                  + channel
                  + "; run the server alone once more"
              : "This state is that of the server \"%s\", so the cluster needs name = \"%s\""
                  .formatted(stored.server(), stored.server()));
    }
    RestartWitness.Testimony seen = witness.testimony();
    return agrees(stored, seen) || isPlainRestart(stored, seen);
  }

  private boolean needsRebuild(ChannelRow stored) throws IOException {
    ContentDirectory.Watermark mark = contents.watermark();
    return !stored.server().equals(server)
        || stored.epoch() < Math.max(contents.epoch(), mark.epoch())
        || (stored.epoch() == mark.epoch() && stored.next().object() < mark.numbered());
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
          for (String table : List.of("objects", "totals", "streams", "remembered", "duplicates")) {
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
          return StreamTable.add(
              sql, key, epoch, Position.START, hasPast ? Origin.GAP : Origin.FIRST);
        });
  }

  private Started started(ChannelRow stored, long runMs) {
    Started started = database.call(sql -> StreamTable.started(sql, stored, runMs));
    witness.begin(stored.epoch(), stored.next().object());
    return started;
  }

  private Optional<ChannelRow> find(Sql sql) throws SQLException {
    return StreamTable.find(sql, channel);
  }
}
