package org.evencast.server.receipts;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.evencast.common.db.Sql;
import org.evencast.server.core.ReceiptGate;
import org.evencast.server.core.ReceiptGate.Reporter;
import org.evencast.server.receipts.AccountWrites.Kind;
import org.evencast.wire.Sha256;
import org.evencast.wire.WireException;
import org.evencast.wire.WireWriter;
import org.evencast.wire.receipts.DayTotals;
import org.evencast.wire.receipts.JournalReader;

/**
 * One channel's accounts as they are stored. It turns what the gate has taken into statements. One
 * thread uses it at a time.
 */
public final class ChannelAccounts {
  /** For each account: about a day of a channel that is never idle, and reports every second. */
  static final int MOST_PAGES = 1000;

  private static final int MOST_STREAMS = 1000;

  /** Pages are pruned once the history has moved on by so many files. */
  private static final int PRUNE_STEP = 256;

  private static final class Account {
    final long id;
    long journalEnd;
    long heardMs;
    long page;
    byte[] tail = {};

    /** The latest of each that was written. Only another can bring a table past its limit. */
    long day = -1;

    long epoch = -1;

    /** Whether its journal has begun anew, and has yet to state a day. */
    boolean restating;

    Account(long id) {
      this.id = id;
    }
  }

  private final long channel;
  private final Map<Reporter, Account> accounts = new LinkedHashMap<>();
  private long prunedTo;

  private ChannelAccounts(long channel) {
    this.channel = channel;
  }

  public static ChannelAccounts load(Sql sql, long channel) throws SQLException {
    ChannelAccounts all = new ChannelAccounts(channel);
    sql.query(
            "SELECT id, station, name, journal_end, heard_ms, page, tail FROM accounts WHERE channel = ? ORDER BY id",
            row -> {
              Account account = new Account(row.getLong(1));
              account.journalEnd = row.getLong(4);
              account.heardMs = row.getLong(5);
              account.page = row.getLong(6);
              account.tail = row.getBytes(7);
              return Map.entry(new Reporter(row.getInt(2), row.getString(3)), account);
            },
            channel)
        .forEach(entry -> all.accounts.put(entry.getKey(), entry.getValue()));
    return all;
  }

  public Map<Reporter, Long> journalEnds() {
    Map<Reporter, Long> ends = new LinkedHashMap<>();
    accounts.forEach((station, account) -> ends.put(station, account.journalEnd));
    return ends;
  }

  /** The stations of which no day is kept any more. */
  public List<Reporter> longUnheard(long nowMs) {
    return accounts.entrySet().stream()
        .filter(entry -> nowMs - entry.getValue().heardMs > DayTotals.KEPT_DAYS * DayTotals.DAY_MS)
        .map(Map.Entry::getKey)
        .toList();
  }

  /**
   * The statements that store a harvest.
   *
   * @param oldestFile the first that the channel's history lists
   * @param nextFile the first that has no number yet
   */
  public AccountWrites take(
      ReceiptGate.Harvest harvest, long oldestFile, long nextFile, long nowMs) {
    AccountWrites writes = new AccountWrites();
    for (Reporter station : harvest.evicted()) {
      Account account = accounts.remove(station);
      if (account != null) {
        writes.add(Kind.REMOVE_ACCOUNT, account.id);
        writes.add(Kind.REMOVE_PAGES, account.id);
        writes.add(Kind.REMOVE_DAYS, account.id, 0);
        writes.add(Kind.REMOVE_STREAMS, account.id);
      }
    }
    for (ReceiptGate.News news : harvest.news()) {
      Reporter station = news.station();
      Account account = accounts.computeIfAbsent(station, unused -> new Account(idOf(station)));
      if (news.anew()) {
        account.restating = true;
        writes.add(Kind.REMOVE_STREAMS, account.id);
      }
      for (byte[] piece : news.pieces()) {
        append(account, piece, nextFile, DayTotals.dayOf(nowMs), writes);
      }
      account.journalEnd = news.position();
      account.heardMs = nowMs;
      writes.add(
          Kind.ACCOUNT,
          account.id,
          channel,
          station.id(),
          station.name(),
          news.alias(),
          nextFile,
          nowMs,
          account.journalEnd,
          account.page,
          account.tail);
    }
    if (oldestFile - prunedTo >= PRUNE_STEP && !accounts.isEmpty()) {
      prunedTo = oldestFile;
      writes.add(Kind.PRUNE, channel, oldestFile);
    }
    return writes;
  }

  private void append(
      Account account, byte[] piece, long nextFile, long today, AccountWrites writes) {
    if (JournalReader.beginsPage(piece) && account.tail.length > 0) {
      writes.add(Kind.PAGE, account.id, account.page, channel, nextFile, account.tail);
      writes.add(Kind.LIMIT_PAGES, account.id, account.page - MOST_PAGES);
      account.page++;
      account.tail = new byte[0];
    }
    try {
      account.tail =
          new WireWriter().raw(account.tail).raw(JournalReader.withoutTotals(piece)).toBytes();
      new JournalReader().read(piece, totalsOf(account, today, writes));
    } catch (WireException e) {
      throw new IllegalStateException("the gate has let a malformed piece through", e);
    }
  }

  private static JournalReader.Visitor totalsOf(Account account, long today, AccountWrites writes) {
    return new JournalReader.Visitor() {
      @Override
      public void day(long day, DayTotals totals) {
        // The days before stay, since a station that has lost its totals cannot restate them.
        if (account.restating) {
          account.restating = false;
          writes.add(Kind.REMOVE_DAYS, account.id, day);
        }
        writes.add(Kind.DAY, account.id, day, totals.encode());
        if (day != account.day) {
          account.day = day;
          writes.add(Kind.LIMIT_DAYS, account.id, account.id, today, DayTotals.KEPT_DAYS);
        }
      }

      @Override
      public void accounted(long epoch, long from, long to) {
        writes.add(Kind.STREAM, account.id, epoch, from, to);
        if (epoch != account.epoch) {
          account.epoch = epoch;
          writes.add(Kind.LIMIT_STREAMS, account.id, account.id, MOST_STREAMS);
        }
      }
    };
  }

  /** A hash needs no sequence, and stays the same when the state moves into a cluster or out. */
  private long idOf(Reporter station) {
    byte[] digest =
        Sha256.newDigest()
            .digest((channel + " " + station.id() + " " + station.name()).getBytes(UTF_8));
    return ByteBuffer.wrap(digest).getLong() >>> 1;
  }
}
