package org.evencast.bench.speed;

import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.evencast.bench.cases.Case;
import org.evencast.bench.cases.Flood;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.report.Findings;
import org.evencast.bench.report.Samples;
import org.evencast.common.units.ByteSize;
import org.evencast.probe.workload.WorkloadFile;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Sends some work ten times over, then ten times as much at once, to the same daemons. */
@Command(name = "growth", description = "Time and memory for ten times the file size and count.")
public final class GrowthCase extends Case {
  private static final int FACTOR = 10;

  @Option(names = "--size", description = "The smaller file.")
  ByteSize size = ByteSize.parse("200 MB");

  @Option(names = "--files", description = "The smaller count of 2 kB files.")
  int count = 10_000;

  @Override
  protected void run(Lab lab, Findings findings) {
    compare(lab, "size", (name, times) -> Flood.files(name, 1, times * size.bytes()), findings);
    compare(lab, "count", (name, times) -> Flood.files(name, times * count, 2000), findings);
  }

  private static void compare(
      Lab lab,
      String what,
      BiFunction<String, Integer, List<WorkloadFile>> work,
      Findings findings) {
    Daemon server = Daemon.server(lab.host(what + "-hub"), "rate = '2 Gb/s'").channel(CHANNEL);
    server.host().eth0().offload(true);
    server.launch();
    Daemon client = Daemon.client(lab.host(what + "-site")).start();
    List<Daemon> both = List.of(server.awaitReady(), client);
    double[] rounds =
        IntStream.range(0, FACTOR)
            .mapToDouble(round -> Flood.deliver(server, client, work.apply(round + "-", 1)))
            .toArray();
    double small = Samples.median(Arrays.stream(rounds));
    long[] peaks = both.stream().mapToLong(daemon -> daemon.job().peakResidentBytes()).toArray();
    double large = Flood.deliver(server, client, work.apply("large-", FACTOR));

    findings.note(what + " x 1: median, s", small);
    findings.note(what + " x 10: s", large);
    findings.atMost(what + ": ratio of times", large / small, FACTOR);
    for (int i = 0; i < peaks.length; i++) {
      Daemon daemon = both.get(i);
      double peak = (double) daemon.job().peakResidentBytes();
      findings.note(daemon.host().name() + ": peak resident MB", peak / 1e6);
      findings.atMost(daemon.host().name() + ": over its peak before", peak / peaks[i], 1.2);
      daemon.remove();
    }
  }
}
