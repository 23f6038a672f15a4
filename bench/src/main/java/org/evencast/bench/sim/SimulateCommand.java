package org.evencast.bench.sim;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.stream.LongStream;
import org.evencast.common.units.ByteSize;
import org.evencast.common.units.Rate;
import org.evencast.common.units.Shares;
import org.evencast.probe.report.Table;
import org.evencast.probe.workload.WorkloadFile;
import org.evencast.server.core.Protection;
import org.evencast.server.core.ServerCounter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Sizes a service: simulates it and prints what it costs and delivers. */
@Command(
    name = "simulate",
    description = "Simulates a service on the production core. Needs no network and no root.",
    footer = "%nExample: bench/run simulate --stations 1000 --loss 1%% --round-trip 600ms")
public final class SimulateCommand implements Callable<Integer> {
  private static final int MAX_STATIONS = 20_000;

  @Spec CommandSpec spec;

  @Option(names = "--stations", description = "How many stations listen.")
  int stations = 30;

  @Option(names = "--loss", description = "Each station's own loss, of data and NACKs alike.")
  String loss = "1%";

  @Option(names = "--burst", description = "The mean length of a run of lost packets.")
  double burst = 1;

  @Option(names = "--round-trip", description = "The round-trip time.")
  Duration roundTrip = Duration.ofMillis(20);

  @Option(names = "--rate", description = "The link's rate.")
  Rate rate = Rate.parse("300 Mb/s");

  @Option(names = "--workload", description = "'standard', or the size of every file.")
  String workload = "standard";

  @Option(names = "--load", description = "The share of the rate that source packets take.")
  String load = "75%";

  @Option(names = "--duration", description = "How long files are offered, in simulated time.")
  Duration duration = Duration.ofSeconds(10);

  @Option(names = "--outage", description = "An outage that hits every station.")
  Duration outage = Duration.ZERO;

  @Option(names = "--outage-every", description = "How often the outage returns.")
  Duration outagePeriod = Duration.ofSeconds(10);

  @Option(names = "--one-way", description = "Stations have no return path.")
  boolean oneWay;

  @Option(names = "--survive-loss", description = "As in a channel's settings.")
  String surviveLoss = "0%";

  @Option(names = "--survive-outage", description = "As in a channel's settings.")
  Duration surviveOutage = Duration.ZERO;

  @Option(names = "--seed", description = "The same seed gives the same run.")
  long seed = 1;

  @Override
  public Integer call() {
    Simulation run;
    try {
      run = Simulation.run(scenario());
    } catch (IllegalArgumentException e) {
      throw new ParameterException(spec.commandLine(), String.valueOf(e.getMessage()), e);
    }
    long memory = run.stations.stream().mapToLong(s -> s.peakMemoryBytes).max().orElse(0);
    Table table = new Table("simulated", "figure");
    table.row("files offered", run.server.offered());
    table.row("delivered", Targets.percent(run.delivered()));
    table.row("packets per source packet", Targets.ratio(run.packetsPerSourcePacket()));
    table.row("parity packets", run.count(ServerCounter.PARITY_PACKETS));
    table.row("repair packets", run.count(ServerCounter.REPAIR_PACKETS));
    table.row("NACKs and reports in the busiest second", run.peakFeedback);
    table.row("median latency, ms", run.latencyUs.getValueAtPercentile(50) / 1e3);
    table.row("99th-percentile latency, ms", run.latencyUs.getValueAtPercentile(99) / 1e3);
    table.row("a station's peak memory for blocks", new ByteSize(memory));
    table.row("trace", Long.toHexString(run.trace()));
    System.out.print(table);
    return 0;
  }

  private Scenario scenario() {
    Scenario scenario = new Scenario();
    scenario.seed = seed;
    scenario.stations = stations;
    scenario.loss = Shares.parse(loss);
    scenario.burst = burst;
    scenario.roundTrip = roundTrip;
    scenario.rate = rate;
    scenario.load = Shares.parse(load);
    scenario.duration = duration;
    scenario.outage = outage;
    scenario.outagePeriod = outagePeriod;
    scenario.nack = !oneWay;
    scenario.protection = new Protection(null, Shares.parse(surviveLoss), surviveOutage.toNanos());
    if (!workload.equals("standard")) {
      long size = ByteSize.parse(workload).bytes();
      scenario.workload =
          unused ->
              LongStream.iterate(0, n -> n + 1)
                  .mapToObj(n -> new WorkloadFile("file-" + n, size))
                  .iterator();
    }
    require(stations >= 1 && stations <= MAX_STATIONS, "--stations takes 1 to " + MAX_STATIONS);
    require(scenario.loss < 1, "--loss must be under 100%");
    require(burst >= 1, "--burst must be at least 1");
    require(scenario.load > 0 && rate.bitsPerSecond() > 0, "--load and --rate must be above 0");
    require(!duration.isZero(), "--duration must be above 0");
    require(outagePeriod.compareTo(outage) > 0, "--outage-every must be longer than --outage");
    return scenario;
  }

  private static void require(boolean condition, String otherwise) {
    if (!condition) {
      throw new IllegalArgumentException(otherwise);
    }
  }
}
