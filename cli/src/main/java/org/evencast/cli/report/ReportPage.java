package org.evencast.cli.report;

import java.time.Instant;
import java.util.List;
import java.util.OptionalLong;
import org.evencast.common.files.FileNames;
import org.evencast.common.status.Wording;
import org.evencast.wire.receipts.DayTotals;

/**
 * The report as one HTML page that loads nothing and runs nothing, so it can be mailed or printed.
 */
final class ReportPage {
  private static final String HEAD =
      """
    <!doctype html>
    <html lang="en"><head><meta charset="utf-8">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
    <style>
    body { font: 15px/1.45 system-ui, sans-serif; color: #1c2530; background: #fff; max-width: 1180px; margin: 0 auto; padding: 16px }
    h1 { margin-bottom: 0 } h2 { font-size: 1.1em; margin: 0 0 8px; overflow-wrap: anywhere }
    a { color: #0b5cad } .note, .none, svg text { color: #56626f; fill: #56626f }
    .wide { overflow-x: auto } table { border-collapse: collapse; width: 100% }
    th, td { padding: 4px 8px; border-bottom: 1px solid #d8dee4; text-align: right; white-space: nowrap }
    tr > :nth-child(-n+2) { text-align: left; white-space: normal; overflow-wrap: anywhere; min-width: 6em }
      tr.short td { background: #fdf1ef }
    section { border-top: 1px solid #d8dee4; margin-top: 20px; padding-top: 12px; break-inside: avoid }
    .panels { display: grid; grid-template-columns: repeat(auto-fill, minmax(270px, 1fr)); gap: 8px 24px }
    figure, ul { margin: 0 } figcaption { font-size: .9em } svg text { font-size: 10px } .axis { stroke: #d8dee4 }
    .good { --colour: #2b6cb0 } .bad { --colour: #c53030 } .vague { --colour: #a0aec0 } rect { fill: var(--colour) }
    .key::before { content: "\\25a0 "; color: var(--colour); margin: 0 2px 0 6px }
    </style>
    """;

  private static final String EXPLANATION =
      """
    <p class="note">Availability is the share of the delivered files among the delivered, lost, expired and unknown ones.
    A file is unknown without a receipt, as at a one-way station. Other files were filtered, superseded, expired or withdrawn.
    Latency runs from the server's queue to the station's directory, rounded up to 1, 1.5, 2, 3, 5 or 7 times a power of ten.
    In an outage the station did not run, or heard nothing of the channel for over 10 s.</p>
    """;

  private final StringBuilder html = new StringBuilder(HEAD);
  private final ReportPeriod period;

  private ReportPage(ReportPeriod period) {
    this.period = period;
  }

  static String of(ReportPeriod period, List<ReportRow> rows) {
    ReportPage page = new ReportPage(period);
    page.html.append(
        "<title>Delivery report, "
            + period
            + "</title></head><body>\n<h1>Delivery report</h1><p>Files sent from "
            + period
            + "</p>\n");
    page.table(rows);
    page.html.append(EXPLANATION);
    for (int i = 0; i < rows.size(); i++) {
      page.section(rows.get(i), i);
    }
    return page.html.append("</body></html>\n").toString();
  }

  private void table(List<ReportRow> rows) {
    html.append("<div class='wide'><table><thead><tr>");
    ReportText.HEADINGS.forEach(heading -> html.append("<th>" + heading + "</th>"));
    html.append("</tr></thead><tbody>\n");
    for (int i = 0; i < rows.size(); i++) {
      List<String> cells = ReportText.cells(rows.get(i));
      html.append(
          rows.get(i).files("lost") + rows.get(i).files("expired") > 0
              ? "<tr class='short'>"
              : "<tr>");
      html.append("<td><a href='#row-" + i + "'>" + escape(cells.get(0)) + "</a></td>");
      cells.stream().skip(1).forEach(cell -> html.append("<td>" + escape(cell) + "</td>"));
      html.append("</tr>\n");
    }
    html.append("</tbody></table></div>\n");
  }

  private void section(ReportRow row, int index) {
    html.append(
        "<section id='row-"
            + index
            + "'><h2>"
            + escape(row.station() + " on " + row.channel() + " from " + row.server())
            + ": "
            + ReportText.availability(row)
            + "</h2><div class='panels'>");
    html.append(
        DayPlot.of(
            "Files a day",
            period,
            row.days(),
            Long::toString,
            files("delivered", "good"),
            files("lost", "bad"),
            files("unknown", "vague")));
    if (row.hasTotals()) {
      html.append(
          DayPlot.of("Lost files", period, row.days(), Long::toString, files("lost", "bad")));
      html.append(
          DayPlot.of(
              "Latency, 99th percentile",
              period,
              row.days(),
              ms -> ReportText.latency(OptionalLong.of(ms)),
              new DayPlot.Series(
                  "", "good", day -> day.latencyMs(Percentile.P99.share).orElse(0))));
      html.append(
          DayPlot.of(
              "Outages",
              period,
              row.days(),
              ReportText::seconds,
              new DayPlot.Series("", "bad", DayTotals::outageSeconds)));
    }
    list(
        "Losses by cause",
        row.losses().entrySet().stream()
            .map(loss -> Wording.count(loss.getValue(), "file") + ": " + loss.getKey())
            .toList());
    list(
        "Longest outages",
        row.longestOutages().stream()
            .map(
                outage ->
                    Instant.ofEpochSecond(outage.startSecond())
                        + ", for "
                        + ReportText.seconds(outage.seconds()))
            .toList());
    html.append("</div></section>\n");
  }

  private void list(String title, List<String> items) {
    if (!items.isEmpty()) {
      html.append("<figure><figcaption>" + title + "</figcaption><ul>");
      items.forEach(item -> html.append("<li>" + escape(item) + "</li>"));
      html.append("</ul></figure>");
    }
  }

  private static DayPlot.Series files(String state, String style) {
    return new DayPlot.Series(state, style, day -> ReportRow.files(day, state));
  }

  /** For the content of an element. */
  private static String escape(String text) {
    return FileNames.printable(text)
        .replace("&", "&amp;")
        .replace("<", "&lt;")
        .replace(">", "&gt;");
  }
}
