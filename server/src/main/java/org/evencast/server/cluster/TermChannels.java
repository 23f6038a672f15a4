package org.evencast.server.cluster;

import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import org.evencast.common.db.Sql;
import org.evencast.common.db.Transactions;
import org.evencast.server.access.KeyStorage;
import org.evencast.server.queue.ObjectStage;
import org.evencast.server.queue.SendQueue;
import org.evencast.server.queue.Signer;
import org.evencast.server.settings.ChannelConfig;
import org.evencast.server.store.ChannelStore;
import org.evencast.server.store.ContentStore;
import org.evencast.server.store.NumberingWitness;
import org.evencast.server.store.Store;
import org.evencast.server.store.StoreSchema;
import org.evencast.server.store.StreamHistory;
import org.evencast.server.store.StreamTable;
import org.evencast.server.store.StreamTable.ChannelRow;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes channels up for the holder of the lease. All that they write is fenced by its term, so with
 * {@link SendingLease#NONE} they can be opened as a rehearsal.
 */
public final class TermChannels {
  private static final Logger LOG = LoggerFactory.getLogger(TermChannels.class);

  /** Each takes a dozen statements, and the lease can be renewed only between two commits. */
  private static final int CHANNELS_PER_COMMIT = 20;

  /**
   * A channel that is ready to send.
   *
   * @param continues whether it goes on in a stream that has been on the air
   * @param renewed whether a doubt about the database has given it a new stream
   */
  public record Opened(
      ChannelConfig config,
      ChannelStore store,
      SendQueue queue,
      KeyStorage keys,
      boolean continues,
      boolean renewed) {}

  private record Taken(StreamTable.Started started, boolean hadRun, boolean renewed) {}

  private final ClusterDatabase database;
  private final boolean rehearsal;
  private final Transactions term;
  private final Transactions opening;
  private final ContentStore contents;
  private final Signer signer;

  public TermChannels(ClusterDatabase database, long term, ContentStore contents, Signer signer) {
    this.database = database;
    rehearsal = term == SendingLease.NONE;
    this.term = database.during(term);
    opening = rehearsal ? database.withoutTerm() : this.term;
    this.contents = contents;
    this.signer = signer;
  }

  /** Channels share commits, since nothing is sent until the last of them is open. */
  public List<Opened> open(List<ChannelConfig> configs) throws IOException {
    for (ChannelConfig config : configs) {
      if (config.coding().stock() && opening.call(sql -> holdsCompressed(sql, config.name()))) {
        throw new IOException(
            "Cannot open channel " + config.name() + ": " + Store.COMPRESSED_FOR_STOCK);
      }
    }
    List<Opened> all = new ArrayList<>();
    while (all.size() < configs.size()) {
      List<ChannelConfig> group =
          configs.subList(all.size(), Math.min(configs.size(), all.size() + CHANNELS_PER_COMMIT));
      List<Opened> opened = opening.call(sql -> open(sql, group));
      opened.stream().filter(Opened::renewed).forEach(TermChannels::logRenewal);
      all.addAll(opened);
    }
    return all;
  }

  private static void logRenewal(Opened channel) {
    LOG.warn(
        "Channel {} goes on in a new stream, in case the database has lost commits",
        channel.config.name());
  }

  private List<Opened> open(Sql sql, List<ChannelConfig> configs) throws SQLException {
    List<Opened> opened = new ArrayList<>();
    for (ChannelConfig config : configs) {
      opened.add(open(sql, config));
    }
    return opened;
  }

  private Opened open(Sql sql, ChannelConfig config) throws SQLException {
    Taken taken = takeUp(sql, config);
    ChannelStore store =
        ChannelStore.of(
            taken.started, NumberingWitness.NONE, contents, database.ids(), opening, true);
    return new Opened(
        config,
        store,
        store.queue().within(sql, () -> store.readQueue(signer)),
        new Keys(taken.started.key()),
        taken.hadRun && !taken.renewed,
        taken.renewed);
  }

  private Taken takeUp(Sql sql, ChannelConfig config) throws SQLException {
    ServiceRow service = database.frame.service();
    ChannelRow stored = ChannelTable.ensure(sql, service, config.name());
    if (rehearsal) {
      return new Taken(StreamTable.started(sql, stored, stored.epoch()), false, false);
    }
    long runMs =
        StreamTable.timeAfter(Math.max(stored.epoch(), stored.runMs()), service.nowUs / 1000);
    boolean renewed =
        sql.update(
                "UPDATE channels SET needs_stream = 0 WHERE id = ? AND needs_stream = 1",
                stored.key())
            == 1;
    if (renewed) {
      StreamTable.succeed(sql, stored, runMs, StreamHistory.Origin.GAP, config.coding().stock());
    } else {
      StreamTable.setRun(sql, stored.key(), runMs);
    }
    sql.update(
        "UPDATE channels SET restricted = ? WHERE id = ?",
        config.access().isRestricted() ? 1 : 0,
        stored.key());
    return new Taken(StreamTable.started(sql, stored, runMs), stored.runMs() > 0, renewed);
  }

  private static boolean holdsCompressed(Sql sql, String channel) throws SQLException {
    return sql.queryLong(
            "SELECT 1 FROM objects WHERE channel = (SELECT id FROM channels WHERE name = ?) AND stage <= ? AND expanded_size > 0 LIMIT 1",
            channel,
            StoreSchema.code(ObjectStage.SENT))
        == 1;
  }

  private final class Keys implements KeyStorage {
    private final long key;

    Keys(long key) {
      this.key = key;
    }

    @Override
    public Optional<byte[]> load() {
      return opening.call(sql -> ChannelTable.keys(sql, key));
    }

    @Override
    public void save(byte[] keys) throws IOException {
      try {
        term.call(sql -> ChannelTable.setKeys(sql, key, keys));
      } catch (CancellationException e) {
        throw new IOException("this node no longer sends", e);
      }
    }
  }
}
