package org.evencast.cli.report;

import java.time.LocalDate;
import java.util.Locale;
import java.util.Map;
import java.util.function.LongFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.evencast.wire.receipts.DayTotals;

/** An SVG plot with a column for each day, in which the series are stacked. */
final class DayPlot {
  private static final int WIDTH = 360;
  private static final int LEFT = 58;
  private static final int TOP = 8;
  private static final int HEIGHT = 80;
  private static final double WIDEST_COLUMN = 16;

  /** {@code style} is a class in the page's style sheet. */
  record Series(String name, String style, ToLongFunction<DayTotals> value) {}

  private DayPlot() {}

  /** {@code label} writes a value with its unit. No text in it comes from outside. */
  static String of(
      String title,
      ReportPeriod period,
      Map<Long, DayTotals> days,
      LongFunction<String> label,
      Series... series) {
    long most =
        days.values().stream()
            .mapToLong(
                day -> Stream.of(series).mapToLong(each -> each.value.applyAsLong(day)).sum())
            .max()
            .orElse(0);
    StringBuilder svg = new StringBuilder("<figure><figcaption>" + title);
    for (Series each : series) {
      svg.append(
          series.length == 1
              ? ""
              : " <span class='key " + each.style + "'>" + each.name + "</span>");
    }
    svg.append("</figcaption>");
    if (most == 0) {
      return svg.append("<p class='none'>None</p></figure>").toString();
    }
    int base = TOP + HEIGHT;
    svg.append(
        "<svg role='img' aria-label='"
            + title
            + "' viewBox='0 0 "
            + WIDTH
            + " "
            + (base + 18)
            + "'>");
    svg.append(
        "<path class='axis' d='M"
            + LEFT
            + " "
            + TOP
            + "H"
            + WIDTH
            + "M"
            + LEFT
            + " "
            + base
            + "H"
            + WIDTH
            + "'/>");
    svg.append(text(LEFT - 4, TOP + 4, "end", label.apply(most)))
        .append(text(LEFT - 4, base + 3, "end", "0"));
    svg.append(text(LEFT, base + 14, "start", period.since().toString()));
    svg.append(text(WIDTH, base + 14, "end", LocalDate.ofEpochDay(period.lastDay()).toString()));
    double step = (double) (WIDTH - LEFT) / (period.lastDay() - period.firstDay() + 1);
    double width = Math.max(0.6, Math.min(WIDEST_COLUMN, 0.8 * step));
    days.forEach(
        (day, totals) -> {
          double x = LEFT + step * (day - period.firstDay() + 0.5) - width / 2;
          double y = base;
          for (Series each : series) {
            long value = each.value.applyAsLong(totals);
            if (value > 0) {
              // One loss among a million files must still show.
              double height = Math.max(1.5, (double) HEIGHT * value / most);
              y -= height;
              svg.append(
                  String.format(
                      Locale.ROOT,
                      "<rect class='%s' x='%.1f' y='%.1f' width='%.1f' height='%.1f'><title>%s: %s %s</title></rect>",
                      each.style,
                      x,
                      y,
                      width,
                      height,
                      LocalDate.ofEpochDay(day),
                      label.apply(value),
                      each.name));
            }
          }
        });
    return svg.append("</svg></figure>").toString();
  }

  private static String text(int x, int y, String anchor, String text) {
    return "<text x='" + x + "' y='" + y + "' text-anchor='" + anchor + "'>" + text + "</text>";
  }
}
