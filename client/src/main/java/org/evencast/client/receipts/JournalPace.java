package org.evencast.client.receipts;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.evencast.common.util.Ranges;
import org.evencast.wire.receipts.FileOutcome;
import org.evencast.wire.receipts.JournalWriter;

/**
 * Keeps one channel's journal small. What is settled within a report interval becomes one entry for
 * each outcome. Totals are ten times as long, so they are written as the bytes can be afforded, and
 * a reserve lets them follow at once when the channel falls quiet. Does no I/O.
 */
public final class JournalPace {
  /** For each report interval. With its 5 bytes of framing, this is a tenth of a report. */
  private static final int ALLOWANCE_BYTES = 6;

  /** The feedback of a few stations weighs nothing, so their totals may be fresher. */
  private static final int FEW_STATIONS = 100;

  private static final int AMPLE_ALLOWANCE_BYTES = 24;

  /** What totals earn even while the receipts take the whole allowance. */
  private static final int LEAST_EARNED_BYTES = 2;

  private static final int RESERVE_BYTES = 1000;

  /** Files of one stream that had the same outcome at about the same time. */
  private static final class Batch {
    final long epoch;
    final FileOutcome outcome;
    final Ranges files = new Ranges();
    long firstMs;
    long lastMs;

    Batch(long epoch, FileOutcome outcome, long timeMs) {
      this.epoch = epoch;
      this.outcome = outcome;
      firstMs = timeMs;
      lastMs = timeMs;
    }
  }

  private final JournalWriter writer;
  private final List<Batch> batches = new ArrayList<>();
  private long intervalMs = 1000;
  private int stations;
  private long credit = RESERVE_BYTES;

  public JournalPace(JournalWriter writer) {
    this.writer = writer;
  }

  /** Takes in what the channel's heartbeats say. */
  public void follow(int reportIntervalMs, int reportingStations) {
    intervalMs = Math.max(1000, Math.min(60_000, reportIntervalMs));
    stations = reportingStations;
  }

  /** How often {@link #write} should be called. */
  public long intervalMs() {
    return intervalMs;
  }

  public void settled(long epoch, FileOutcome outcome, long timeMs, long from, long to) {
    // Only the last batches are looked at, and a later one is written later, so it prevails.
    for (int i = batches.size() - 1;
        i >= Math.max(0, batches.size() - FileOutcome.values().length);
        i--) {
      Batch batch = batches.get(i);
      if (batch.epoch == epoch
          && batch.outcome == outcome
          && Math.max(batch.lastMs, timeMs) - Math.min(batch.firstMs, timeMs)
              < 3 * intervalMs / 2) {
        batch.firstMs = Math.min(batch.firstMs, timeMs);
        batch.lastMs = Math.max(batch.lastMs, timeMs);
        batch.files.add(from, to);
        return;
      }
      if (batch.epoch == epoch && batch.files.next(from) < to) {
        break;
      }
    }
    Batch batch = new Batch(epoch, outcome, timeMs);
    batch.files.add(from, to);
    batches.add(batch);
  }

  /** Writes the receipts, and has {@code totals} write those that have changed if they are due. */
  public void write(Consumer<JournalWriter> totals) {
    boolean quiet = batches.isEmpty();
    long before = writer.written();
    for (Batch batch : batches) {
      writer.settled(
          batch.epoch, batch.outcome, (batch.firstMs + batch.lastMs) / 2, batch.files.edges());
    }
    batches.clear();

    int allowance = stations <= FEW_STATIONS ? AMPLE_ALLOWANCE_BYTES : ALLOWANCE_BYTES;
    long earned = Math.max(LEAST_EARNED_BYTES, allowance - (writer.written() - before));
    credit = Math.min(RESERVE_BYTES, credit + earned);
    if (credit >= (quiet ? 0 : RESERVE_BYTES)) {
      before = writer.written();
      totals.accept(writer);
      credit = Math.max(-RESERVE_BYTES, credit - (writer.written() - before));
    }
  }
}
