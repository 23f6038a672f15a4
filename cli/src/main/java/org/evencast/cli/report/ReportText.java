package org.evencast.cli.report;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import java.util.stream.LongStream;
import org.evencast.common.files.FileNames;
import org.evencast.common.units.Durations;
import org.evencast.probe.report.Table;

/** The report for a terminal, and the cells that the page shares with it. */
final class ReportText {
  static final List<String> HEADINGS =
      List.of(
          "Station",
          "Channel",
          "Sent",
          "Delivered",
          "Lost",
          "Unknown",
          "Other",
          "Availability",
          "p50",
          "p90",
          "p99",
          "Max",
          "Outages");

  private ReportText() {}

  static String of(ReportPeriod period, List<ReportRow> rows) {
    Table table =
        new Table(HEADINGS.stream().map(heading -> heading.toUpperCase(Locale.ROOT)).toArray());
    Table losses = new Table("STATION", "CHANNEL", "LOST", "CAUSE");
    Table outages = new Table("STATION", "CHANNEL", "OUTAGE FROM", "FOR");
    for (ReportRow row : rows) {
      List<String> cells = cells(row);
      table.row(cells.toArray());
      row.losses().forEach((cause, files) -> losses.row(cells.get(0), cells.get(1), files, cause));
      row.longestOutages()
          .forEach(
              outage ->
                  outages.row(
                      cells.get(0),
                      cells.get(1),
                      Instant.ofEpochSecond(outage.startSecond()),
                      seconds(outage.seconds())));
    }
    return "Files sent from "
        + period
        + "\n\n"
        + table
        + (rows.stream().anyMatch(row -> row.files("lost") > 0) ? "\n" + losses : "")
        + (rows.stream().anyMatch(row -> row.sum().outages() > 0) ? "\n" + outages : "");
  }

  /** One for each heading. */
  static List<String> cells(ReportRow row) {
    List<String> cells =
        new ArrayList<>(
            List.of(FileNames.printable(row.station()), FileNames.printable(row.channel())));
    long other = row.sent() - row.files("delivered") - row.files("lost") - row.files("unknown");
    LongStream.of(
            row.sent(), row.files("delivered"), row.files("lost"), row.files("unknown"), other)
        .forEach(files -> cells.add(Long.toString(files)));
    cells.add(availability(row));
    for (Percentile percentile : Percentile.values()) {
      cells.add(latency(row.sum().latencyMs(percentile.share)));
    }
    cells.add(
        !row.hasTotals()
            ? "-"
            : row.sum().outages() == 0
                ? "0"
                : row.sum().outages() + " (" + seconds(row.sum().outageSeconds()) + ")");
    return cells;
  }

  /** Rounded down, so that one loss in a million is not 100%. */
  static String availability(ReportRow row) {
    OptionalDouble share = row.availability();
    if (share.isEmpty()) {
      return row.files("unknown") > 0 ? "unknown" : "-";
    }
    return BigDecimal.valueOf(share.getAsDouble())
            .movePointRight(2)
            .setScale(3, RoundingMode.DOWN)
            .stripTrailingZeros()
            .toPlainString()
        + "%";
  }

  static String latency(OptionalLong ms) {
    return ms.isEmpty() ? "-" : Durations.format(Duration.ofMillis(ms.getAsLong()));
  }

  static String seconds(long seconds) {
    return Durations.format(Duration.ofSeconds(seconds));
  }
}
