package org.evencast.cli.report;

import java.time.Instant;
import java.time.LocalDate;
import org.evencast.wire.receipts.DayTotals;
import org.jspecify.annotations.Nullable;

/** Whole UTC days, by their numbers since 1970, since totals are kept by the day. */
record ReportPeriod(long firstDay, long lastDay) {
  private static final int DEFAULT_DAYS = 30;

  /** The days that the time from {@code since} to before {@code until} touches. */
  static ReportPeriod of(@Nullable Instant since, @Nullable Instant until, Instant now) {
    long last = DayTotals.dayOf(until == null ? now.toEpochMilli() : until.toEpochMilli() - 1);
    return new ReportPeriod(
        since == null
            ? Math.max(0, last - DEFAULT_DAYS + 1)
            : DayTotals.dayOf(since.toEpochMilli()),
        last);
  }

  LocalDate since() {
    return LocalDate.ofEpochDay(firstDay);
  }

  /** The day after its last. */
  LocalDate until() {
    return LocalDate.ofEpochDay(lastDay + 1);
  }

  @Override
  public String toString() {
    return since() + " to " + LocalDate.ofEpochDay(lastDay) + ", UTC";
  }
}
