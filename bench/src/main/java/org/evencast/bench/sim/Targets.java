package org.evencast.bench.sim;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.evencast.bench.report.Findings;
import org.evencast.probe.workload.WorkloadFile;
import org.evencast.server.core.Protection;
import org.evencast.server.core.ServerCounter;
import org.evencast.wire.Checksum;
import org.evencast.wire.Norm;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** The targets for repair, each simulated at 300 Mb/s with the link about 90% full. */
@Command(name = "repair", description = "Simulates the targets for repair and one-way links.")
public final class Targets implements Callable<Integer> {
  /** A group of targets. */
  public enum Part {
    FEW,
    THOUSAND,
    OUTAGE,
    BAD,
    ONEWAY,
    RECEIPTS,
    TENTHOUSAND
  }

  private static final double FULL = 0.9;

  @Parameters(paramLabel = "PART", description = "Of: ${COMPLETION-CANDIDATES}.")
  List<Part> parts = List.of(Part.values());

  final Findings findings = new Findings();

  @Override
  public Integer call() {
    for (Part part : parts) {
      switch (part) {
        case FEW -> {
          costAtBothDelays(30, 0, 1.01);
          costAtBothDelays(30, 0.01, 1.06);
        }
        case THOUSAND -> {
          cost(1000, 0, 20, 1.01, 10);
          costAtBothDelays(1000, 0.01, 1.09);
          costAtBothDelays(1000, 0.05, 1.20);
        }
        case OUTAGE -> {
          commonOutage(50, 600);
          commonOutage(1000, 20);
        }
        case BAD -> badStation(30);
        case ONEWAY -> oneWay(20, 100);
        case RECEIPTS -> {
          receipts(1000, 0, 5, 300);
          receipts(1000, 0, 50, 300);
          receipts(1000, 0.01, 5, 300);
        }
        case TENTHOUSAND -> cost(10_000, 0.01, 20, Double.NaN, 4);
      }
    }
    return findings.print();
  }

  private void costAtBothDelays(int stations, double loss, double most) {
    cost(stations, loss, 20, most, 10);
    cost(stations, loss, 600, most, 10);
  }

  /** With {@code most} not a number there is no target for the cost. */
  void cost(int stations, double loss, int roundTripMs, double most, int seconds) {
    Scenario scenario = scenario(stations, loss, Double.isNaN(most) ? 1.1 : most, seconds);
    scenario.roundTrip = Duration.ofMillis(roundTripMs);
    Simulation run = Simulation.run(scenario);
    String what =
        String.format(
            Locale.ROOT, "%d stations, %.0f%%, %d ms: ", stations, 100 * loss, roundTripMs);
    atMost(what + "packets per source packet", run.packetsPerSourcePacket(), most);
    if (stations <= 1000) {
      findings.atMost(what + "NACKs and reports a second", run.peakFeedback, 2000);
    } else {
      findings.note(what + "NACKs and reports a second", run.peakFeedback);
    }
    deliveredAtLeast(what, run, 1);
  }

  void commonOutage(int stations, int roundTripMs) {
    Scenario scenario = scenario(stations, 0.01, 1.09, 8);
    scenario.roundTrip = Duration.ofMillis(roundTripMs);
    scenario.outage = Duration.ofSeconds(2);
    Simulation run = Simulation.run(scenario);
    String what = stations + " stations lose the same 2 s, " + roundTripMs + " ms: ";
    double repairs = run.count(ServerCounter.REPAIR_PACKETS);
    atMost(what + "repairs per lost packet", repairs / run.packetsInOutage, 1.2);
    findings.atMost(what + "NACKs and reports a second", run.peakFeedback, 2000);
    findings.equal(what + "limited", run.limited, List.of());
    deliveredAtLeast(what, run, 1);
  }

  void badStation(int seconds) {
    Simulation calm = Simulation.run(scenario(50, 0.01, 1.05, seconds));
    for (boolean flood : new boolean[] {false, true}) {
      Scenario scenario = scenario(50, 0.01, 1.05, seconds);
      scenario.flood = flood;
      scenario.badLoss = flood ? 0 : 0.2;
      Simulation run = Simulation.run(scenario);
      String what = "one of 50 " + (flood ? "floods NACKs: " : "loses 20%: ");
      double latency = run.latencyUs.getValueAtPercentile(99);
      double bytes = run.count(ServerCounter.BYTES);
      atMost(what + "others' p99 latency", latency / calm.latencyUs.getValueAtPercentile(99), 1.1);
      atMost(what + "bytes sent", bytes / calm.count(ServerCounter.BYTES), 1.1);
      findings.equal(what + "limited", run.limited, List.of("station-50"));
      deliveredAtLeast(what, run, 1);
    }
  }

  void oneWay(int stations, int seconds) {
    Scenario scenario = scenario(stations, 0.02, 1.3, seconds);
    scenario.nack = false;
    scenario.outage = Duration.ofMillis(200);
    scenario.outagePeriod = Duration.ofSeconds(10);
    scenario.protection = new Protection(null, 0.02, scenario.outage.toNanos());
    Simulation run = Simulation.run(scenario);
    String what = "one-way, 2% and 200 ms every 10 s: ";
    atMost(what + "packets per source packet", run.packetsPerSourcePacket(), 1.3);
    findings.note(what + "files at all stations", (long) stations * run.server.offered());
    deliveredAtLeast(what, run, 0.9999);
  }

  /**
   * Small files, since what counts is their number. Without loss the feedback is least, so receipts
   * weigh most.
   */
  void receipts(int stations, double loss, int filesPerSecond, int seconds) {
    List<Simulation> runs = new ArrayList<>();
    for (boolean receipts : new boolean[] {false, true}) {
      Scenario scenario = scenario(stations, loss, 1, seconds);
      scenario.workload =
          seed -> Stream.generate(() -> new WorkloadFile("bulletin", 1000)).iterator();
      scenario.load =
          filesPerSecond
              * 8.0
              * (1000 + Norm.DATA_HEADER + Checksum.BYTES + SimServer.OVERHEAD)
              / scenario.rate.bitsPerSecond();
      scenario.firstObject = 10_000_000;
      scenario.receipts = receipts;
      runs.add(Simulation.run(scenario));
    }
    Simulation without = runs.get(0);
    Simulation with = runs.get(1);
    String what =
        String.format(
            Locale.ROOT,
            "receipts of %d stations, %.0f%%, %d files/s: ",
            stations,
            100 * loss,
            filesPerSecond);
    atMost(what + "bytes of feedback", (double) with.feedbackBytes / without.feedbackBytes, 1.2);
    atMost(
        what + "datagrams of feedback",
        (double) with.feedbackDatagrams / without.feedbackDatagrams,
        1.2);
    findings.note(
        what + "bytes stored a station and minute",
        requireNonNull(with.server.accounts).storedBytes * 60 / stations / seconds);
    findings.equal(what + "all have arrived", with.hasAllReceipts(), true);
  }

  static String ratio(double value) {
    return String.format(Locale.ROOT, "%.3f", value);
  }

  static String percent(double share) {
    return String.format(Locale.ROOT, "%.4f%%", 100 * share);
  }

  private static Scenario scenario(int stations, double loss, double overhead, int seconds) {
    Scenario scenario = new Scenario();
    scenario.stations = stations;
    scenario.loss = loss;
    scenario.load = FULL / overhead;
    scenario.duration = Duration.ofSeconds(seconds);
    return scenario;
  }

  private void atMost(String what, double figure, double most) {
    if (Double.isNaN(most)) {
      findings.note(what, ratio(figure));
    } else {
      findings.check(what, ratio(figure), "at most " + most, figure <= most);
    }
  }

  private void deliveredAtLeast(String what, Simulation run, double least) {
    double share = run.delivered();
    findings.check(what + "delivered", percent(share), percent(least), share >= least);
  }
}
