package org.evencast.bench.peers;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.LabException;
import org.evencast.bench.report.Findings;
import org.evencast.bench.report.Samples;
import org.evencast.common.units.ByteSize;
import org.evencast.common.units.Rate;
import org.evencast.probe.report.Plots;
import org.evencast.probe.report.Table;
import org.evencast.probe.workload.WorkloadFile;

/** Runs one row. The programs take turns, so that a slow spell of the machine hits them all. */
final class Comparison {
  private static final double SMALL_ENOUGH_BUCKET_KB = 32;
  private static final int PLOTTED_MILLISECONDS = 500;

  private final Row row;
  private final ByteSize size;
  private final Map<Program, List<Transfer>> results = new EnumMap<>(Program.class);

  Comparison(Row row, ByteSize size) {
    this.row = row;
    this.size = size;
  }

  /** A round that is not counted comes first. A peer that fails is left out from then on. */
  void run(Map<Program, Rate> rates, int rounds, Duration limit) {
    try (Lab lab = Lab.open()) {
      lab.expectClients(row.receivers);
      Host sender = lab.host("sender");
      sender.eth0().offload(row.offload);
      List<Host> receivers =
          IntStream.rangeClosed(1, row.receivers).mapToObj(i -> lab.host("receiver" + i)).toList();
      if (row.loss > 0) {
        receivers.forEach(host -> host.eth0().lose(row.loss));
      }
      Stage stage = new Stage(sender, receivers);
      Map<Program, Contender> running = new EnumMap<>(Program.class);
      rates.forEach((program, rate) -> running.put(program, program.on(stage, rate)));
      for (int round = 0; round <= rounds; round++) {
        List<WorkloadFile> files = row.files(size, round);
        for (Program program : rates.keySet()) {
          List<Transfer> done = results.computeIfAbsent(program, p -> new ArrayList<>());
          Contender contender = running.get(program);
          // Only the JVM has anything to warm up, and its round warms the memory for all.
          if (contender == null || (round == 0 && !contender.isService())) {
            continue;
          }
          try {
            Transfer transfer =
                Transfer.run(stage, contender, files, row.measure == Measure.BUCKET, limit);
            if (round > 0) {
              done.add(transfer);
            }
          } catch (LabException e) {
            if (program == Program.EVENCAST) {
              throw e;
            }
            System.err.println(program + " failed: " + e.toString().lines().findFirst().orElse(""));
            running.remove(program);
          }
        }
      }
    }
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
            "runs");
    results.forEach(
        (program, runs) -> {
          double[] figures = each(program, this::figure).sorted().toArray();
          table.row(
              program,
              median(program, this::figure),
              runs.isEmpty()
                  ? "failed"
                  : Table.number(figures[0]) + " to " + Table.number(figures[figures.length - 1]),
              lead(program, this::figure),
              median(program, this::wholeFigure),
              lead(program, this::wholeFigure),
              median(program, run -> run.wireBytes() * 8e-6 / run.seconds()),
              median(program, run -> (double) run.wireBytes() / run.bytes()),
              runs.size());
        });
    return table;
  }

  void judge(Findings findings) {
    double lead = leastLead(this::figure);
    String what = row + ": lead over the best peer";
    if (row.measure == Measure.BUCKET) {
      boolean small = median(Program.EVENCAST, this::figure) <= SMALL_ENOUGH_BUCKET_KB;
      findings.check(what, lead, "at least 4, or a bucket of 32 kB", small || lead >= row.lead);
    } else {
      findings.atLeast(what, lead, row.lead);
    }
    if (row.measure == Measure.FILES) {
      findings.note(
          row + ": lead over udpcast's one tar stream", lead(Program.UDPCAST, this::figure));
    }
    if (row.measure.isTimed()) {
      findings.note(row + ": the same from hand-over", leastLead(this::wholeFigure));
    }
  }

  void plot(Path directory) throws IOException {
    Map<String, Double> bars = new LinkedHashMap<>();
    results.keySet().forEach(p -> bars.put(p.toString(), median(p, this::figure)));
    new Plots()
        .addBars(row.measure.unit + ": " + row.describe(size), bars)
        .save(directory.resolve(row + ".svg"));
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

  /** A count of files is judged among programs that send files; udpcast sends one archive. */
  private double leastLead(ToDoubleFunction<Transfer> figure) {
    return results.keySet().stream()
        .filter(peer -> row.measure != Measure.FILES || peer != Program.UDPCAST)
        .mapToDouble(peer -> lead(peer, figure))
        .filter(Double::isFinite)
        .min()
        .orElse(Double.NaN);
  }

  private double lead(Program peer, ToDoubleFunction<Transfer> figure) {
    return peer == Program.EVENCAST
        ? Double.NaN
        : row.measure.lead(median(Program.EVENCAST, figure), median(peer, figure));
  }

  private double median(Program program, ToDoubleFunction<Transfer> figure) {
    return Samples.median(each(program, figure));
  }

  private DoubleStream each(Program program, ToDoubleFunction<Transfer> figure) {
    return results.getOrDefault(program, List.of()).stream().mapToDouble(figure);
  }
}
