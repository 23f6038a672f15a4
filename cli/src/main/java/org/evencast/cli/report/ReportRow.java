package org.evencast.cli.report;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.SortedMap;
import java.util.stream.Stream;
import org.evencast.wire.receipts.DayTotals;
import org.evencast.wire.receipts.FileOutcome;

/** One station on one channel, over the report's period. */
record ReportRow(
    String station, String server, String channel, SortedMap<Long, DayTotals> days, DayTotals sum) {
  static final Comparator<ReportRow> BY_NAME =
      Comparator.comparing(ReportRow::station)
          .thenComparing(ReportRow::channel)
          .thenComparing(ReportRow::server);

  static final List<FileOutcome> CAUSES =
      Stream.of(FileOutcome.values()).filter(FileOutcome::isLoss).toList();

  private static final int LISTED_OUTAGES = 20;

  static ReportRow of(
      String station, String server, String channel, SortedMap<Long, DayTotals> days) {
    DayTotals sum = new DayTotals();
    days.values().forEach(sum::add);
    return new ReportRow(station, server, channel, days, sum);
  }

  long sent() {
    return sum.files(any -> true);
  }

  /** How many files are in a state of the ledger, such as "lost". */
  long files(String state) {
    return files(sum, state);
  }

  static long files(DayTotals totals, String state) {
    return totals.files(outcome -> outcome.state.equals(state));
  }

  /**
   * The share that was delivered of the files that it should have got. Empty if nothing is known of
   * any.
   */
  OptionalDouble availability() {
    long known = files("delivered") + files("lost") + files("expired");
    return known == 0
        ? OptionalDouble.empty()
        : OptionalDouble.of((double) files("delivered") / (known + files("unknown")));
  }

  /** False for a station that has sent no totals, of whose outages nothing is known. */
  boolean hasTotals() {
    return sent() > files("unknown") || sum.outages() > 0;
  }

  /** Only the causes that have occurred. */
  Map<String, Long> losses() {
    Map<String, Long> losses = new LinkedHashMap<>();
    CAUSES.stream()
        .filter(cause -> sum.files(cause) > 0)
        .forEach(cause -> losses.put(cause.cause, sum.files(cause)));
    return losses;
  }

  /** The longest ones, in the order of their times. */
  List<DayTotals.Outage> longestOutages() {
    return sum.longestOutages().stream()
        .sorted(Comparator.comparingLong(DayTotals.Outage::seconds).reversed())
        .limit(LISTED_OUTAGES)
        .sorted(Comparator.comparingLong(DayTotals.Outage::startSecond))
        .toList();
  }
}
