package org.evencast.cli.report;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import java.util.TreeMap;
import org.evencast.cli.files.Csv;
import org.evencast.wire.receipts.DayTotals;
import org.jspecify.annotations.Nullable;

/** The report for programs, with a line for each station and channel. */
final class ReportRecords {
  private static final List<String> STATES =
      List.of("delivered", "lost", "unknown", "filtered", "superseded", "expired", "withdrawn");

  private ReportRecords() {}

  static String json(ReportPeriod period, List<ReportRow> rows) throws IOException {
    ObjectMapper mapper = new ObjectMapper();
    StringBuilder text = new StringBuilder();
    for (ReportRow row : rows) {
      Map<String, @Nullable Object> fields = fields(period, row);
      fields.put("losses", row.losses());
      fields.put(
          "longest_outages", row.longestOutages().stream().map(ReportRecords::fields).toList());
      text.append(mapper.writeValueAsString(fields)).append('\n');
    }
    return text.toString();
  }

  static String csv(ReportPeriod period, List<ReportRow> rows) {
    StringBuilder text =
        new StringBuilder(
            Csv.line(
                columns(period, ReportRow.of("", "", "", new TreeMap<>())).keySet().toArray()));
    rows.forEach(row -> text.append(Csv.line(columns(period, row).values().toArray())));
    return text.toString();
  }

  private static Map<String, @Nullable Object> columns(ReportPeriod period, ReportRow row) {
    Map<String, @Nullable Object> columns = fields(period, row);
    ReportRow.CAUSES.forEach(
        cause ->
            columns.put("lost_" + cause.name().toLowerCase(Locale.ROOT), row.sum().files(cause)));
    return columns;
  }

  private static Map<String, @Nullable Object> fields(ReportPeriod period, ReportRow row) {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    fields.put("station", row.station());
    fields.put("channel", row.channel());
    fields.put("server", row.server());
    fields.put("since", period.since().toString());
    fields.put("until", period.until().toString());
    fields.put("sent", row.sent());
    STATES.forEach(state -> fields.put(state, row.files(state)));
    OptionalDouble availability = row.availability();
    fields.put("availability", availability.isPresent() ? availability.getAsDouble() : null);
    fields.put("delivered_bytes", row.sum().deliveredBytes());
    for (Percentile percentile : Percentile.values()) {
      OptionalLong ms = row.sum().latencyMs(percentile.share);
      fields.put("latency_" + percentile.label + "_ms", ms.isPresent() ? ms.getAsLong() : null);
    }
    fields.put("outages", row.hasTotals() ? row.sum().outages() : null);
    fields.put("outage_seconds", row.hasTotals() ? row.sum().outageSeconds() : null);
    return fields;
  }

  private static Map<String, Object> fields(DayTotals.Outage outage) {
    return new TreeMap<>(
        Map.of(
            "from",
            Instant.ofEpochSecond(outage.startSecond()).toString(),
            "seconds",
            outage.seconds()));
  }
}
