package org.evencast.probe.report;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Rows of text in aligned columns. */
public final class Table {
  private final List<List<String>> rows = new ArrayList<>();

  public Table(Object... headings) {
    row(headings);
  }

  /** Adds a row with a cell for each heading. */
  public void row(Object... cells) {
    rows.add(
        Stream.of(cells)
            .map(cell -> cell instanceof Double value ? number(value) : cell.toString())
            .toList());
  }

  /** Three or four digits that matter, and a dash for what is not a number. */
  public static String number(double value) {
    double size = Math.abs(value);
    String format = size >= 100 || size == 0 ? "%.0f" : size >= 10 ? "%.1f" : "%.2f";
    return Double.isFinite(value) ? String.format(Locale.ROOT, format, value) : "-";
  }

  @Override
  public String toString() {
    int[] widths = new int[rows.get(0).size()];
    for (List<String> row : rows) {
      for (int i = 0; i < row.size(); i++) {
        widths[i] = Math.max(widths[i], row.get(i).length());
      }
    }
    StringBuilder text = new StringBuilder();
    for (List<String> row : rows) {
      for (int i = 0; i < row.size(); i++) {
        String cell = row.get(i);
        text.append(cell);
        text.append(i + 1 < row.size() ? " ".repeat(widths[i] - cell.length() + 3) : "\n");
      }
    }
    return text.toString();
  }
}
