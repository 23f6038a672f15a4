package org.evencast.client.receipts;

import java.time.Duration;
import org.evencast.client.core.ReceiptSenders.Hearing;
import org.evencast.wire.receipts.DayTotals;

/**
 * Finds the times in which one channel was not heard: because the station was not running, or
 * because not even heartbeats came. An outage is counted once it is over.
 */
final class OutageMeter {
  /** As for the alarm of a silent group. */
  private static final long SILENCE_MS = Duration.ofSeconds(10).toMillis();

  private static final long NEVER = Long.MIN_VALUE;

  /** When it was last heard, by the time of day; 0 if it never was. */
  private long heardMs;

  /** The same by the clock that never steps, within this run. */
  private long heardNs = NEVER;

  OutageMeter(long heardMs) {
    this.heardMs = heardMs;
  }

  long heardMs() {
    return heardMs;
  }

  boolean isOnAir(long nowNs) {
    return heardNs != NEVER && (nowNs - heardNs) / 1_000_000 < SILENCE_MS;
  }

  void hear(Hearing hearing, long nowMs, long nowNs, DayBook days) {
    long resumedMs = nowMs - (nowNs - hearing.firstNs()) / 1_000_000;
    if (heardNs == NEVER && heardMs != 0) {
      count(heardMs, resumedMs, days);
    } else if (heardNs != NEVER && (hearing.firstNs() - heardNs) / 1_000_000 >= SILENCE_MS) {
      count(resumedMs - (hearing.firstNs() - heardNs) / 1_000_000, resumedMs, days);
    }
    heardNs = hearing.lastNs();
    heardMs = nowMs - (nowNs - heardNs) / 1_000_000;
  }

  private static void count(long fromMs, long toMs, DayBook days) {
    long startMs = Math.max(fromMs, toMs - (DayTotals.KEPT_DAYS - 2) * DayTotals.DAY_MS);
    while (startMs < toMs) {
      long day = DayTotals.dayOf(startMs);
      long endMs = Math.min(toMs, (day + 1) * DayTotals.DAY_MS);
      days.edit(day)
          .addOutage(new DayTotals.Outage(startMs / 1000, (endMs - startMs + 999) / 1000));
      startMs = endMs;
    }
  }
}
