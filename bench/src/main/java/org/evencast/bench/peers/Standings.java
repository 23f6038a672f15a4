package org.evencast.bench.peers;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import org.evencast.bench.report.Samples;
import org.evencast.probe.report.Plots;
import org.evencast.probe.report.Table;

/** The results of one row, as medians, a table and plots. A figure that is lacking is NaN. */
final class Standings {
  private static final int PLOTTED_MILLISECONDS = 500;

  private final Row row;
  private final Map<Program, List<Transfer>> results = new EnumMap<>(Program.class);
  private final Map<Program, Candidate> settings = new EnumMap<>(Program.class);

  Standings(Row row) {
    this.row = row;
  }

  void add(Program program, Candidate used, List<Transfer> runs) {
    settings.put(program, used);
    results.put(program, runs);
  }

  boolean ran(Program program) {
    return results.containsKey(program);
  }

  double figure(Program program) {
    return median(program, this::figure);
  }

  /** How many times better one program is than the best of some others. */
  double lead(Program ours, List<Program> others) {
    return lead(ours, others, this::figure);
  }

  double leadFromHandOver(Program ours, List<Program> others) {
    return lead(ours, others, this::wholeFigure);
  }

  double median(Program program, ToDoubleFunction<Transfer> figure) {
    return Samples.median(each(program, figure));
  }

  Table table() {
    Table table =
        new Table(
            "program",
            row.measure.unit,
            "range",
            "lead",
            "from hand-over",
            "lead",
            "wire Mb/s",
            "wire/file",
            "cores",
            "runs",
            "settings");
    settings.forEach(
        (program, used) -> {
          double[] figures = each(program, this::figure).sorted().toArray();
          List<Program> other = program == Program.EVENCAST ? List.of() : List.of(program);
          table.row(
              program,
              figure(program),
              figures.length == 0
                  ? "failed"
                  : Table.number(figures[0]) + " to " + Table.number(figures[figures.length - 1]),
              lead(Program.EVENCAST, other),
              median(program, this::wholeFigure),
              leadFromHandOver(Program.EVENCAST, other),
              median(program, Transfer::wireMegabits),
              median(program, run -> (double) run.wireBytes() / run.bytes()),
              median(program, run -> run.cpuSeconds() / run.wholeSeconds()),
              figures.length,
              used);
        });
    return table;
  }

  void plot(String work, Path directory) throws IOException {
    Map<String, Double> bars = new LinkedHashMap<>();
    results.keySet().forEach(program -> bars.put(program.toString(), figure(program)));
    new Plots().addBars(row.measure.unit + ": " + work, bars).save(directory.resolve(row + ".svg"));
    if (row.measure == Measure.BUCKET) {
      Map<String, double[]> loads = new LinkedHashMap<>();
      results.forEach(
          (p, runs) -> runs.stream().limit(1).forEach(run -> loads.put(p.toString(), load(run))));
      String title = "Mb/s in each of the first %d ms, set to %s";
      new Plots()
          .addSeries(title.formatted(PLOTTED_MILLISECONDS, row.rate), loads)
          .save(directory.resolve(row + "-flow.svg"));
    }
  }

  private static double[] load(Transfer run) {
    return Arrays.stream(run.flow().bytesPerInterval(1_000_000))
        .limit(PLOTTED_MILLISECONDS)
        .mapToDouble(bytes -> bytes * 8e-3)
        .toArray();
  }

  private double figure(Transfer run) {
    return row.measure.of(run, run.seconds(), row.rate);
  }

  private double wholeFigure(Transfer run) {
    return row.measure.isTimed() ? row.measure.of(run, run.wholeSeconds(), row.rate) : Double.NaN;
  }

  private double lead(Program ours, List<Program> others, ToDoubleFunction<Transfer> figure) {
    return others.stream()
        .mapToDouble(other -> row.measure.lead(median(ours, figure), median(other, figure)))
        .filter(Double::isFinite)
        .min()
        .orElse(Double.NaN);
  }

  private DoubleStream each(Program program, ToDoubleFunction<Transfer> figure) {
    return results.getOrDefault(program, List.of()).stream().mapToDouble(figure);
  }
}
