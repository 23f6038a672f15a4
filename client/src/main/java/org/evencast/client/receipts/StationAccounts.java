package org.evencast.client.receipts;

import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.random.RandomGenerator;
import org.evencast.client.core.ReceiptSenders.Hearing;
import org.evencast.client.ledger.LedgerExtents;
import org.evencast.client.ledger.LedgerRow;
import org.evencast.common.db.Sql;
import org.evencast.common.db.Work;
import org.evencast.common.util.Ranges;
import org.evencast.wire.StreamId;
import org.evencast.wire.receipts.DayTotals;
import org.evencast.wire.receipts.JournalPage;
import org.evencast.wire.receipts.JournalWriter;
import org.jspecify.annotations.Nullable;

/**
 * The accounts of all channels, in memory, as they stand at one cursor of the ledger's feed. They
 * are stored together with that cursor, so after a crash the same rows are counted again, once.
 */
final class StationAccounts {
  /** Beyond so many channels, the one that was heard longest ago is forgotten. */
  private static final int MOST_CHANNELS = 2000;

  private static final long LONGEST_LEAP = 1L << 36;

  /** What is to be committed, and what may be sent once it is. */
  record Changes(
      List<Work<Integer>> writes, Map<Long, List<JournalPage>> pages, List<Long> forgotten) {
    int write(Sql sql) throws SQLException {
      for (Work<Integer> statement : writes) {
        statement.run(sql);
      }
      return writes.size();
    }
  }

  private final RandomGenerator random;
  private final RevisableFiles revisable;
  private final Map<Long, ChannelAccount> byChannel = new TreeMap<>();

  /** By channel, where each journal ended when the station started. */
  private final Map<Long, Long> journalEnds = new TreeMap<>();

  /** Spares a hash for each row. */
  private final Map<StreamId, ChannelAccount> byStream = new HashMap<>();

  private final List<Work<Integer>> writes = new ArrayList<>();
  private long cursor;
  private long storedCursor;

  private StationAccounts(RandomGenerator random, RevisableFiles revisable, long cursor) {
    this.random = random;
    this.revisable = revisable;
    this.cursor = cursor;
    storedCursor = cursor;
  }

  /**
   * Begins anew for another ledger, which the server takes for another station.
   *
   * @param feedEnd where the ledger's feed stood before this run. A power cut may have set it back
   */
  static StationAccounts load(
      Sql sql, long ledgerId, long feedEnd, long aliveMs, RandomGenerator random)
      throws SQLException {
    if (sql.queryLong("SELECT ledger FROM station") != ledgerId) {
      for (String table : ReceiptSchema.CHANNEL_TABLES) {
        sql.update("DELETE FROM " + table);
      }
      sql.update("DELETE FROM station");
      sql.update("INSERT INTO station VALUES (?, 0)", ledgerId);
    }
    sql.update("UPDATE station SET cursor = ?1 WHERE cursor > ?1", feedEnd);

    StationAccounts all =
        new StationAccounts(
            random, RevisableFiles.load(sql), sql.queryLong("SELECT cursor FROM station"));
    for (StreamId id :
        sql.query(
            "SELECT server, name FROM channels",
            row -> new StreamId(row.getString(1), row.getString(2), 0))) {
      long end = JournalTable.end(sql, id.channelId());
      all.journalEnds.put(id.channelId(), end);
      all.open(id, end).load(sql, aliveMs);
    }
    return all;
  }

  Map<Long, Long> journalEnds() {
    return journalEnds;
  }

  long cursor() {
    return cursor;
  }

  /** How many events it has counted since it was stored. */
  long unstoredEvents() {
    return cursor - storedCursor;
  }

  /** The shortest of the channels' report intervals. */
  long intervalMs() {
    long latestMs = byChannel.values().stream().mapToLong(ChannelAccount::heardMs).max().orElse(0);
    return byChannel.values().stream()
        .filter(account -> account.heardMs() > latestMs - 60_000)
        .mapToLong(account -> account.pace.intervalMs())
        .min()
        .orElse(1000);
  }

  void hear(Hearing hearing, long nowMs, long nowNs) {
    ChannelAccount account = byChannel.get(hearing.stream().channelId());
    if (account != null) {
      account.hear(hearing, nowMs, nowNs);
    }
  }

  /** Takes in the ledger's streams. A stock NORM sender's are left out: they have no channel. */
  void follow(List<LedgerExtents.Extent> extents, long nowMs) {
    Set<StreamId> gone = new HashSet<>(byStream.keySet());
    boolean isFirstLook = byStream.isEmpty();
    for (LedgerExtents.Extent extent : extents) {
      StreamId id = extent.stream();
      if (id.epoch() != 0) {
        gone.remove(id);
        byStream
            .computeIfAbsent(
                id,
                stream ->
                    byChannel.containsKey(stream.channelId())
                        ? byChannel.get(stream.channelId())
                        : open(stream, 0))
            .extend(id.epoch(), extent.firstFile(), extent.nextFile());
      }
    }

    byStream.keySet().removeAll(gone);
    if (isFirstLook || !gone.isEmpty()) {
      for (ChannelAccount account : byChannel.values()) {
        for (long epoch : account.epochs()) {
          if (!byStream.containsKey(
              new StreamId(account.id.server(), account.id.channel(), epoch))) {
            account.forget(epoch, DayTotals.dayOf(nowMs), writes);
          }
        }
      }
    }
  }

  void settle(StreamId stream, LedgerRow row) {
    ChannelAccount account = byStream.get(stream);
    if (account != null) {
      account.settle(stream.epoch(), row);
    }
    cursor = row.cursor();
  }

  /**
   * Counts as unknown the files whose rows were pruned unseen.
   *
   * @param before whether that happened before any were counted, so that they belong to no day
   */
  void writeOffPruned(
      List<LedgerExtents.Extent> extents, LedgerExtents ledger, boolean before, long nowMs)
      throws IOException {
    for (LedgerExtents.Extent extent : extents) {
      ChannelAccount account = byStream.get(extent.stream());
      if (account != null) {
        long epoch = extent.stream().epoch();
        Ranges pruned = ledger.withoutRows(extent, account.uncounted(epoch));
        account.writeOff(epoch, pruned, before ? -1 : DayTotals.dayOf(nowMs));
      }
    }
  }

  /** A server is about to read a channel's journal from its first page, at this position. */
  void restate(long channel, long position) {
    @Nullable ChannelAccount account = byChannel.get(channel);
    if (account != null) {
      account.restateIfBefore(position);
    }
  }

  /** With {@code hearings}, when each channel was last heard is stored even if nothing else is. */
  Changes takeChanges(long nowMs, long nowNs, boolean hearings) {
    Map<Long, List<JournalPage>> pages = new TreeMap<>();
    byChannel.forEach(
        (channel, account) -> {
          account.store(
              writes,
              DayTotals.dayOf(nowMs),
              nowNs,
              hearings && account.heardMs() > nowMs - 120_000);
          List<JournalPage> grown = account.journal.takePages();
          grown.forEach(page -> writes.add(sql -> JournalTable.store(sql, channel, page)));
          if (!grown.isEmpty()) {
            pages.put(channel, grown);
          }
        });
    revisable.store(writes);
    List<Long> forgotten = forgetSurplus();
    if (cursor != storedCursor) {
      long at = cursor;
      writes.add(sql -> sql.update("UPDATE station SET cursor = ?", at));
      storedCursor = at;
    }

    Changes changes = new Changes(List.copyOf(writes), pages, forgotten);
    writes.clear();
    return changes;
  }

  private ChannelAccount open(StreamId id, long journalEnd) {
    // Far enough not to be taken for a piece that comes a little early or late.
    long position = journalEnd + random.nextLong(1 << 24, LONGEST_LEAP);
    ChannelAccount account =
        new ChannelAccount(id, new JournalWriter(journalEnd, position), revisable);
    byChannel.put(account.channel, account);
    return account;
  }

  /** Only channels of which the ledger has no stream, since those would begin again. */
  private List<Long> forgetSurplus() {
    List<Long> surplus =
        byChannel.size() <= MOST_CHANNELS
            ? List.of()
            : byChannel.values().stream()
                .filter(account -> account.epochs().isEmpty())
                .sorted(Comparator.comparingLong(ChannelAccount::heardMs))
                .limit(byChannel.size() - MOST_CHANNELS)
                .map(account -> account.channel)
                .toList();
    for (long channel : surplus) {
      byChannel.remove(channel);
      ReceiptSchema.CHANNEL_TABLES.forEach(
          table ->
              writes.add(
                  sql -> sql.update("DELETE FROM " + table + " WHERE channel = ?", channel)));
    }
    return surplus;
  }
}
