package org.evencast.client.receipts;

import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.evencast.client.core.ReceiptSenders.Hearing;
import org.evencast.client.ledger.LedgerRow;
import org.evencast.client.ledger.SendSpan;
import org.evencast.common.db.Sql;
import org.evencast.common.db.Work;
import org.evencast.common.util.Ranges;
import org.evencast.wire.StreamId;
import org.evencast.wire.receipts.DayTotals;
import org.evencast.wire.receipts.FileOutcome;
import org.evencast.wire.receipts.JournalWriter;

/** Counts each file of one channel once, in the totals of the day on which it was sent. */
final class ChannelAccount {
  /** How far the ledger has come in one stream, and which of those files are counted. */
  private static final class Tally {
    final long first;
    final Ranges counted;
    long next;
    boolean stated;
    boolean stored;

    Tally(long first, long next, Ranges counted, boolean stated) {
      this.first = first;
      this.next = next;
      this.counted = counted;
      this.stated = stated;
      stored = stated;
    }
  }

  /** Any of its streams. */
  final StreamId id;

  final long channel;
  final JournalPace pace;
  final JournalWriter journal;
  private final RevisableFiles revisable;
  private final DayBook days;
  private final Map<Long, Tally> streams = new TreeMap<>();
  private OutageMeter outages = new OutageMeter(0);

  /** The day whose totals hold the files that are pending. */
  private long pendingDay;

  /** From this position on, the journal has all totals. */
  private long restated;

  ChannelAccount(StreamId id, JournalWriter journal, RevisableFiles revisable) {
    this.id = id;
    this.journal = journal;
    this.revisable = revisable;
    channel = id.channelId();
    pace = new JournalPace(journal);
    days = new DayBook(channel);
    restated = journal.end();
  }

  /**
   * {@code aliveMs} is when the station last ran, which is known better than when it last stored.
   */
  void load(Sql sql, long aliveMs) throws SQLException {
    long[] own =
        sql.query(
                "SELECT heard_ms, on_air, pending_day, restated FROM channels WHERE channel = ?",
                row -> new long[] {row.getLong(1), row.getLong(2), row.getLong(3), row.getLong(4)},
                channel)
            .get(0);
    outages = new OutageMeter(own[1] != 0 ? Math.max(own[0], aliveMs) : own[0]);
    pendingDay = own[2];
    restated = own[3];
    days.load(sql);
    sql.query(
            "SELECT epoch, first, next, counted, stated FROM streams WHERE channel = ?",
            row ->
                Map.entry(
                    row.getLong(1),
                    new Tally(
                        row.getLong(2),
                        row.getLong(3),
                        ReceiptSchema.ranges(row.getBytes(4)),
                        row.getBoolean(5))),
            channel)
        .forEach(stream -> streams.put(stream.getKey(), stream.getValue()));
  }

  long heardMs() {
    return outages.heardMs();
  }

  Set<Long> epochs() {
    return Set.copyOf(streams.keySet());
  }

  void hear(Hearing hearing, long nowMs, long nowNs) {
    pace.follow(hearing.reportIntervalMs(), hearing.stations());
    outages.hear(hearing, nowMs, nowNs, days);
  }

  /** The ledger's rows of a stream reach from {@code first} to before {@code next}. */
  void extend(long epoch, long first, long next) {
    Tally stream =
        streams.computeIfAbsent(epoch, unused -> new Tally(first, first, new Ranges(), false));
    if (next > stream.next) {
      stream.next = next;
      stream.stated = false;
      stream.stored = false;
    }
  }

  /** The files of a stream that are not counted yet. */
  Ranges uncounted(long epoch) {
    Tally stream = streams.get(epoch);
    return stream == null ? new Ranges() : stream.counted.absent(stream.first, stream.next);
  }

  /** Counts a settled row, in the place of what its files were counted as before. */
  void settle(long epoch, LedgerRow row) {
    Tally stream = streams.get(epoch);
    if (stream == null || row.count() == 0) {
      return;
    }
    FileOutcome outcome = Outcomes.of(row);
    Ranges files = stream.counted.absent(row.file(), row.endFile());
    if (files.count() < row.count()) {
      for (RevisableFiles.Counted was :
          revisable.takeOtherThan(outcome, channel, epoch, row.file(), row.endFile())) {
        days.edit(was.day()).count(was.outcome(), -was.files().count());
        files.addAll(was.files());
      }
    }

    for (int run = 0; run < files.runs(); run++) {
      pace.settled(epoch, outcome, row.timeMs(), files.start(run), files.end(run));
      countByDay(epoch, row, outcome, files.start(run), files.end(run));
    }
    if (outcome == FileOutcome.DELIVERED && !files.isEmpty()) {
      long sentMs = row.sent().firstMs();
      days.edit(DayTotals.dayOf(sentMs)).measure(row.size(), row.timeMs() - sentMs);
    }
    stream.counted.add(row.file(), row.endFile());
    stream.stored = false;
  }

  /**
   * The ledger has no rows for these files any more.
   *
   * @param day on which they count as unknown; negative for files from before any were counted
   */
  void writeOff(long epoch, Ranges files, long day) {
    Tally stream = streams.get(epoch);
    if (stream != null && !files.isEmpty()) {
      stream.counted.addAll(files);
      stream.stored = false;
      if (day >= 0) {
        days.edit(day).count(FileOutcome.UNKNOWN, files.count());
      }
    }
  }

  /** The ledger has dropped the stream. */
  void forget(long epoch, long today, List<Work<Integer>> writes) {
    writeOff(epoch, uncounted(epoch), today);
    streams.remove(epoch);
    revisable.forget(channel, epoch);
    writes.add(
        sql -> sql.update("DELETE FROM streams WHERE channel = ? AND epoch = ?", channel, epoch));
  }

  /** A server is about to read the journal from here, so all totals must follow. */
  void restateIfBefore(long position) {
    if (restated < position) {
      restated = journal.end();
      days.restate();
      streams.values().forEach(stream -> stream.stated = false);
      stateTotals(journal);
    }
  }

  /** Writes the journal, and adds the statements that store all else which has changed. */
  void store(List<Work<Integer>> writes, long today, long nowNs, boolean evenIfUnchanged) {
    int before = writes.size();
    countPending(today);
    pace.write(this::stateTotals);

    days.store(writes, today);
    streams.forEach(
        (epoch, stream) -> {
          if (!stream.stored) {
            stream.stored = true;
            Object[] values = {
              channel,
              epoch,
              stream.first,
              stream.next,
              ReceiptSchema.encode(stream.counted),
              stream.stated
            };
            writes.add(
                sql ->
                    sql.update("INSERT OR REPLACE INTO streams VALUES (?, ?, ?, ?, ?, ?)", values));
          }
        });
    if (evenIfUnchanged || writes.size() > before) {
      Object[] values = {
        channel, id.server(), id.channel(), heardMs(), outages.isOnAir(nowNs), pendingDay, restated
      };
      writes.add(
          sql ->
              sql.update("INSERT OR REPLACE INTO channels VALUES (?, ?, ?, ?, ?, ?, ?)", values));
    }
  }

  /** The files of a gap are taken to be spread evenly over the time in which it was sent. */
  private void countByDay(long epoch, LedgerRow row, FileOutcome outcome, long from, long to) {
    SendSpan sent = row.sent();
    long lastDay = DayTotals.dayOf(sent.lastMs());
    long day =
        Math.min(lastDay, Math.max(DayTotals.dayOf(sent.firstMs()), lastDay - DayTotals.KEPT_DAYS));
    for (long start = from; start < to; day++) {
      double share =
          (double) ((day + 1) * DayTotals.DAY_MS - sent.firstMs())
              / (sent.lastMs() - sent.firstMs());
      long end = day == lastDay ? to : Math.min(to, row.file() + Math.round(share * row.count()));
      if (end > start) {
        days.edit(day).count(outcome, end - start);
        if (outcome.isLoss() || outcome == FileOutcome.FILTERED) {
          revisable.add(channel, epoch, outcome, day, start, end);
        }
        start = end;
      }
    }
  }

  private void countPending(long today) {
    long pending = streams.keySet().stream().mapToLong(epoch -> uncounted(epoch).count()).sum();
    long before = days.peek(pendingDay).files(FileOutcome.PENDING);
    if (pending != before || (pending > 0 && pendingDay != today)) {
      if (before > 0) {
        days.edit(pendingDay).count(FileOutcome.PENDING, -before);
      }
      pendingDay = today;
      days.edit(today).count(FileOutcome.PENDING, pending);
    }
  }

  private void stateTotals(JournalWriter writer) {
    streams.forEach(
        (epoch, stream) -> {
          if (!stream.stated) {
            writer.accounted(epoch, stream.first, stream.next);
            stream.stated = true;
            stream.stored = false;
          }
        });
    days.state(writer);
  }
}
