package org.evencast.probe.report;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;

/** Draws SVG plots. The first entry of a map is drawn first, and stands out. */
public final class Plots {
  private static final int WIDTH = 640;
  private static final int LEFT = 110;
  private static final int SPAN = 460;
  private static final int TOP = 44;
  private static final String FIRST_COLOUR = "#1565c0";
  private static final String OTHER_COLOUR = "#78909c";

  private final StringBuilder svg = new StringBuilder();
  private int y;

  /** Draws bars below what is already there. */
  public Plots addBars(String title, Map<String, Double> values) {
    addTitle(title);
    double most = values.values().stream().filter(Double::isFinite).reduce(1e-9, Math::max);
    String colour = FIRST_COLOUR;
    for (Map.Entry<String, Double> bar : values.entrySet()) {
      int length = Double.isFinite(bar.getValue()) ? (int) (SPAN * bar.getValue() / most) : 0;
      text(10, y + 15, bar.getKey());
      add("<rect x='%d' y='%d' width='%d' height='20' fill='%s'/>", LEFT, y, length, colour);
      text(LEFT + length + 6, y + 15, Table.number(bar.getValue()));
      y += 30;
      colour = OTHER_COLOUR;
    }
    return this;
  }

  /** Draws panels below what is already there. */
  public Plots addSeries(String title, Map<String, double[]> series) {
    addTitle(title);
    int height = 80;
    double most = series.values().stream().flatMapToDouble(Arrays::stream).reduce(1e-9, Math::max);
    String colour = FIRST_COLOUR;
    for (Map.Entry<String, double[]> panel : series.entrySet()) {
      double[] values = panel.getValue();
      text(10, y + height / 2, panel.getKey());
      text(LEFT + SPAN + 6, y + 10, Table.number(most));
      text(LEFT + SPAN + 6, y + height, "0");
      add("<path fill='%s' d='M%d %d", colour, LEFT, y + height);
      for (int i = 0; i < values.length; i++) {
        double top = y + height * (1 - values[i] / most);
        add("V%.1fH%.1f", top, LEFT + SPAN * (i + 1.0) / values.length);
      }
      add("V%dZ'/>", y + height);
      y += height + 20;
      colour = OTHER_COLOUR;
    }
    return this;
  }

  /** Draws a histogram below what is already there, a column for each bin. */
  void addColumns(String title, Map<String, Long> bins) {
    addTitle(title);
    int height = 90;
    double most = Math.max(1, bins.values().stream().reduce(0L, Math::max));
    int step = Math.min(60, (WIDTH - 60) / Math.max(1, bins.size()));
    int x = 20;
    for (Map.Entry<String, Long> bin : bins.entrySet()) {
      int length = (int) Math.ceil(height * bin.getValue() / most);
      int top = y + height - length;
      add(
          "<rect x='%d' y='%d' width='%d' height='%d' fill='%s'/>",
          x, top, step - 4, length, FIRST_COLOUR);
      add("<g font-size='9'>");
      text(x, top - 3, bin.getValue().toString());
      add("</g><g font-size='10' transform='translate(%d %d) rotate(40)'>", x + 4, y + height + 12);
      text(0, 0, bin.getKey());
      add("</g>");
      x += step;
    }
    y += height + 50;
  }

  void addTitle(String title) {
    text(10, y + 24, title);
    y += TOP;
  }

  private void text(int x, int baseline, String text) {
    add(
        "<text x='%d' y='%d'>%s</text>",
        x, baseline, text.replace("&", "&amp;").replace("<", "&lt;"));
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the class path.
  private void add(String format, Object... values) {
    svg.append(String.format(Locale.ROOT, format, values));
  }

  public void save(Path file) throws IOException {
    Files.createDirectories(file.toAbsolutePath().getParent());
    Files.writeString(
        file,
        "<svg xmlns='http://www.w3.org/2000/svg' width='"
            + WIDTH
            + "' height='"
            + y
            + "' font-family='sans-serif' font-size='13'>"
            + "<rect width='100%' height='100%' fill='white'/>"
            + svg
            + "</svg>\n");
  }
}
