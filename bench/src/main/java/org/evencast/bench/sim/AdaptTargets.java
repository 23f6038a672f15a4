package org.evencast.bench.sim;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.evencast.bench.report.Findings;
import org.evencast.bench.sim.Simulation.Totals;
import org.evencast.common.units.Rate;
import org.evencast.probe.workload.WorkloadFile;
import org.evencast.server.core.ServerCounter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * The targets for a rate that adapts. Unless a case says otherwise, one station is 20 ms away
 * behind 100 Mb/s, the ceiling is 1 Gb/s, and files always wait. Speeds are of the files' own
 * bytes.
 */
@Command(name = "simulate-adapt", description = "Simulates the targets for a rate that adapts.")
public final class AdaptTargets implements Callable<Integer> {
  static final int SHALLOW_MS = 3;
  static final int DEEP_MS = 250;

  private static final long FILE_BYTES = 1_000_000;

  @Option(names = "--seed", description = "The same seed gives the same runs.")
  long seed = 1;

  final Findings findings = new Findings();

  @Override
  public Integer call() {
    for (int queueMs : new int[] {SHALLOW_MS, 20, DEEP_MS}) {
      findAndFollow(queueMs);
      for (int roundTripMs : new int[] {1, 20, 100}) {
        besideTcp(queueMs, roundTripMs, true);
        besideTcp(queueMs, roundTripMs, false);
      }
    }
    noBottleneck();
    randomLoss();
    burstsOfLoss();
    badStations();
    guaranteeAndSilence();
    return findings.print();
  }

  void findAndFollow(int queueMs) {
    Simulation run =
        run(
            18,
            scenario -> {
              scenario.queue = Duration.ofMillis(queueMs);
              scenario.bottleneckChanges =
                  Map.of(
                      Duration.ofSeconds(6), megabits(50), Duration.ofSeconds(12), megabits(100));
            });
    String what = "a queue of " + queueMs + " ms: ";
    findings.atLeast(what + "Mb/s of 100 in the third second", speed(run, 2, 3), 85);
    findings.atLeast(what + "Mb/s in the next three", speed(run, 3, 6), 85);
    findings.atLeast(what + "Mb/s of 50, 3 s after a halving", speed(run, 9, 12), 42.5);
    findings.atLeast(what + "Mb/s of 100, 3 s after a doubling", speed(run, 15, 18), 85);
    findings.atMost(what + "wire bytes per byte, over all of that", cost(run), 1.15);
  }

  void besideTcp(int queueMs, int roundTripMs, boolean tcpFirst) {
    Simulation run =
        run(
            60,
            scenario -> {
              scenario.queue = Duration.ofMillis(queueMs);
              scenario.roundTrip = Duration.ofMillis(roundTripMs);
              scenario.tcpAt = Duration.ofSeconds(tcpFirst ? -3 : 4);
            });
    String what =
        "a queue of %d ms, a round trip of %d ms, TCP %s: "
            .formatted(queueMs, roundTripMs, tcpFirst ? "first" : "second");
    findings.atLeast(what + "TCP's Mb/s of 100", run.megabits(Totals::tcp, 10, 60), 25);
    findings.atLeast(what + "Evencast's", speed(run, 10, 60), 25);
  }

  /** No fixed rate can beat the ceiling, or the speed of the station's disk. */
  void noBottleneck() {
    Consumer<Scenario> open = scenario -> scenario.bottleneck = Rate.ZERO;
    double fixed = speed(run(10, open.andThen(scenario -> scenario.adapts = false)), 0, 10);
    findings.atLeast(
        "no bottleneck: % of the ceiling's speed, from the start",
        100 * speed(run(10, open), 0, 10) / fixed, 90);
    Simulation slow = run(10, open.andThen(scenario -> scenario.diskRate = megabits(400)));
    findings.atLeast("a disk of 400 Mb/s: % of that, from the start", speed(slow, 0, 10) / 4, 90);
    findings.atMost("a disk of 400 Mb/s: wire bytes per byte", cost(slow), 1.15);
  }

  void randomLoss() {
    for (int jitterMs : new int[] {0, 20}) {
      Consumer<Scenario> far =
          scenario -> {
            scenario.roundTrip = Duration.ofMillis(600);
            scenario.queue = Duration.ofMillis(100);
          };
      double clean = speed(run(30, far), 0, 30);
      Simulation lossy =
          run(
              30,
              far.andThen(
                  scenario -> {
                    scenario.loss = 0.01;
                    scenario.jitter = Duration.ofMillis(jitterMs);
                  }));
      findings.atLeast(
          "1% loss at 600 ms, with " + jitterMs + " ms of jitter: % of the clean speed",
          100 * speed(lossy, 0, 30) / clean,
          80);
    }
  }

  /** At 5 Mb/s one burst takes a fifth of all that is sent between two reports. */
  void burstsOfLoss() {
    for (int megabits : new int[] {5, 30}) {
      Consumer<Scenario> far =
          scenario -> {
            scenario.bottleneck = megabits(megabits);
            scenario.roundTrip = Duration.ofMillis(600);
            scenario.queue = Duration.ofMillis(100);
          };
      Simulation lossy =
          run(
              80,
              far.andThen(
                  scenario -> {
                    scenario.loss = 0.02;
                    scenario.burst = 4;
                  }));
      findings.atLeast(
          "2%% loss in bursts of 4 at 600 ms and %d Mb/s: %% of the clean speed"
              .formatted(megabits),
          100 * speed(lossy, 20, 80) / speed(run(80, far), 20, 80),
          70);
    }
  }

  void badStations() {
    double calm = speed(run(8, scenario -> scenario.stations = 50), 0, 8);
    List<Map.Entry<String, Consumer<Scenario>>> faults =
        List.of(
            Map.entry("loses 20%", scenario -> scenario.badLoss = 0.2),
            Map.entry("has a disk of 10 Mb/s", scenario -> scenario.diskRate = megabits(10)),
            Map.entry("lies", scenario -> scenario.lies = true));
    for (Map.Entry<String, Consumer<Scenario>> fault : faults) {
      Simulation run = run(8, fault.getValue().andThen(scenario -> scenario.stations = 50));
      findings.atLeast(
          "one of 50 " + fault.getKey() + ": % of the others' speed without it",
          100 * speed(run, 0, 8) / calm,
          97);
    }
  }

  void guaranteeAndSilence() {
    Simulation lied =
        run(
            8,
            scenario -> {
              scenario.stations = 2;
              scenario.lies = true;
              scenario.minRate = megabits(30);
            });
    findings.atLeast(
        "one of 2 lies: Mb/s sent, with a min-rate of 30", lied.megabits(Totals::sent, 4, 8), 30);
    Simulation deaf = run(20, scenario -> scenario.reportsEnd = Duration.ofSeconds(5));
    double kept = deaf.megabits(Totals::sent, 8, 20);
    findings.check(
        "reports end: Mb/s sent from then on", kept, "85 to 100", kept >= 85 && kept <= 100);
  }

  Simulation run(int seconds, Consumer<Scenario> changes) {
    Scenario scenario = new Scenario();
    scenario.seed = seed;
    scenario.adapts = true;
    scenario.saturated = true;
    scenario.rate = megabits(1000);
    scenario.bottleneck = megabits(100);
    scenario.queue = Duration.ofMillis(SHALLOW_MS);
    scenario.duration = Duration.ofSeconds(seconds);
    scenario.workload =
        unused ->
            LongStream.iterate(0, n -> n + 1)
                .mapToObj(n -> new WorkloadFile("file-" + n, FILE_BYTES))
                .iterator();
    changes.accept(scenario);
    return Simulation.run(scenario);
  }

  static double speed(Simulation run, double from, double to) {
    return run.megabits(Totals::written, from, to);
  }

  static Rate megabits(long count) {
    return new Rate(count * 1_000_000);
  }

  private static double cost(Simulation run) {
    return (double) run.count(ServerCounter.BYTES) / run.stations.get(0).writtenBytes;
  }
}
