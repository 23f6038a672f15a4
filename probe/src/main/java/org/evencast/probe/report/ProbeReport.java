package org.evencast.probe.report;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.evencast.common.files.FileNames;
import org.evencast.common.units.Rate;
import org.jspecify.annotations.Nullable;

/** The results of one measurement. Each is added once, and shows in the text, JSON and plot. */
public final class ProbeReport {
  private static final int BAR_WIDTH = 40;

  private final String title;
  private final ObjectNode json = JsonNodeFactory.instance.objectNode();
  private final Table table = new Table("Figure", "Value");
  private final StringBuilder histograms = new StringBuilder();
  private final List<String> notes = new ArrayList<>();
  private final Plots plot = new Plots();

  public ProbeReport(String title) {
    this.title = FileNames.printable(title);
    json.put("title", title);
    plot.addTitle(this.title);
  }

  /** Adds a figure: under a key as a number, boolean, text or null, and under a label in words. */
  public void add(String key, @Nullable Object value, String label, Object text) {
    json.putPOJO(key, value);
    table.row(label, text);
  }

  public void count(String key, String label, long count) {
    add(key, count, label, count);
  }

  public void rate(String key, String label, Rate rate) {
    add(key + "_bps", rate.bitsPerSecond(), label, rate);
  }

  public void time(String key, String label, long nanos) {
    add(key + "_ns", nanos, label, time(nanos));
  }

  /** Three digits in a unit that fits. */
  public static String time(long nanos) {
    long size = Math.abs(nanos);
    double unit = size >= 1e9 ? 1e9 : size >= 1e6 ? 1e6 : size >= 1e3 ? 1e3 : 1;
    String name = unit == 1e9 ? " s" : unit == 1e6 ? " ms" : unit == 1e3 ? " us" : " ns";
    return Table.number(nanos / unit).replaceFirst("\\.0+$", "") + name;
  }

  /** Adds the least, median, 99th percentile and greatest of some times, which it sorts. */
  public void spread(String key, String label, long[] nanos) {
    if (nanos.length == 0) {
      add(key + "_ns", null, label, "not measured");
      return;
    }
    Arrays.sort(nanos);
    Map<String, Long> points = new LinkedHashMap<>();
    points.put("min", nanos[0]);
    points.put("median", nanos[(nanos.length - 1) / 2]);
    points.put("p99", nanos[(int) Math.ceil(0.99 * nanos.length) - 1]);
    points.put("max", nanos[nanos.length - 1]);
    List<String> words = new ArrayList<>();
    points.forEach((name, value) -> words.add(name + " " + time(value)));
    add(key + "_ns", points, label, String.join(", ", words));
  }

  public void histogram(String key, String heading, Histogram histogram) {
    List<Histogram.Bin> bins = histogram.bins();
    json.putPOJO(key, bins);
    if (bins.isEmpty()) {
      return;
    }
    Map<String, Long> columns = new LinkedHashMap<>();
    bins.forEach(bin -> columns.put(histogram.label(bin), bin.count()));
    plot.addColumns(heading, columns);
    double most = columns.values().stream().reduce(1L, Math::max);
    histograms.append('\n').append(heading).append('\n');
    columns.forEach(
        (label, count) -> {
          String bar = "#".repeat((int) Math.ceil(BAR_WIDTH * count / most));
          histograms
              .append(String.format(Locale.ROOT, "%12s %9d %s", label, count, bar).stripTrailing())
              .append('\n');
        });
  }

  /** Adds evenly spaced values to the plot alone. */
  public void series(String heading, String unit, double[] values) {
    plot.addSeries(heading, Map.of(unit, values));
  }

  /** Adds a sentence on how far the figures can be trusted. */
  public void note(String note) {
    notes.add(note);
  }

  public String toJson() {
    return json.putPOJO("notes", notes).toPrettyString() + "\n";
  }

  public void saveSvg(Path file) throws IOException {
    plot.save(file);
  }

  @Override
  public String toString() {
    return title
        + "\n\n"
        + table
        + histograms
        + (notes.isEmpty() ? "" : "\n" + String.join("\n", notes) + "\n");
  }
}
