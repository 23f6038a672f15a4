package org.evencast.bench.sim;

import java.util.List;
import java.util.TreeMap;
import org.evencast.client.core.ReceiptSenders;
import org.evencast.client.receipts.JournalPace;
import org.evencast.wire.receipts.DayTotals;
import org.evencast.wire.receipts.FileOutcome;
import org.evencast.wire.receipts.JournalPage;
import org.evencast.wire.receipts.JournalWriter;
import org.jspecify.annotations.Nullable;

/** A simulated station's journal, written at the real pace and kept in memory. */
final class SimJournal {
  private static final long CHANNEL = SimServer.STREAM.channelId();
  private static final long EPOCH = SimServer.STREAM.epoch();

  /** The time of day at the start, which counts since the journal's numbers grow with it. */
  private static final long START_MS = 1_750_000_000_000L;

  private static final long DAY = DayTotals.dayOf(START_MS);
  private static final long FIRST_POSITION = 1L << 35;

  private final TreeMap<Long, JournalPage> pages = new TreeMap<>();
  private final JournalWriter writer = new JournalWriter(0, FIRST_POSITION);
  private final JournalPace pace = new JournalPace(writer);
  private final DayTotals totals = new DayTotals();
  private final ReceiptSenders senders;
  private final long firstFile;
  private long nextFile;
  private boolean stated = true;
  private long writeNs;
  private @Nullable Long wanted;

  /** The files before {@code firstFile} that the scenario leaves unreported came one a second. */
  SimJournal(ReceiptSenders senders, Scenario scenario) {
    this.senders = senders;
    firstFile = scenario.firstObject;
    nextFile = firstFile;
    senders.start((channel, position) -> wanted = position);
    for (long ago = scenario.unreported.toSeconds(); ago > 0; ago--) {
      pace.settled(
          EPOCH,
          FileOutcome.DELIVERED,
          START_MS - 1000 * ago,
          firstFile - ago,
          firstFile - ago + 1);
      pace.write(journal -> journal.day(DAY - 1, totals));
    }
    writer.takePages().forEach(page -> pages.put(page.position(), page));
    senders.written(CHANNEL, pages.isEmpty() ? 0 : writer.end(), List.of());
  }

  void delivered(long file, long bytes, long latencyNs, long nowNs) {
    totals.measure(bytes, latencyNs / 1_000_000);
    settled(FileOutcome.DELIVERED, file, file + 1, nowNs);
  }

  void settled(FileOutcome outcome, long from, long to, long nowNs) {
    pace.settled(EPOCH, outcome, START_MS + nowNs / 1_000_000, from, to);
    totals.count(outcome, to - from);
    nextFile = Math.max(nextFile, to);
    stated = false;
  }

  void tick(long nowNs) {
    if (wanted != null) {
      Long first = pages.floorKey(wanted);
      wanted = null;
      senders.loaded(
          CHANNEL, pages.tailMap(first == null ? 0 : first).values().stream().limit(64).toList());
    }
    if (nowNs < writeNs) {
      return;
    }
    senders
        .takeHearings()
        .forEach(heard -> pace.follow(heard.reportIntervalMs(), heard.stations()));
    writeNs = nowNs + pace.intervalMs() * 1_000_000;
    pace.write(
        journal -> {
          if (!stated) {
            journal.accounted(EPOCH, firstFile, nextFile);
            journal.day(DAY, totals);
            stated = true;
          }
        });
    List<JournalPage> grown = writer.takePages();
    grown.forEach(page -> pages.put(page.position(), page));
    senders.written(CHANNEL, 0, grown);
  }
}
