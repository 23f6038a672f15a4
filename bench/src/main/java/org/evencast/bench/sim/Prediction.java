package org.evencast.bench.sim;

import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import org.evencast.common.units.Rate;
import org.evencast.probe.workload.WorkloadFile;

/**
 * What the simulator makes of a path that the lab can build too, for a server whose queue is full.
 *
 * @param packetsPerSourcePacket the cost of parity and repair
 * @param payloadMegabits the files' bytes that a station gets in a second, once the rate is steady
 */
public record Prediction(double packetsPerSourcePacket, double payloadMegabits) {
  private static final int SEEDS = 10;

  /**
   * A path and its use.
   *
   * @param rate the server's, which is a ceiling if it {@code adapts}
   * @param burst the mean length of a run of lost packets
   */
  public record Conditions(
      int stations,
      Rate rate,
      boolean adapts,
      Rate bottleneck,
      Duration queue,
      Duration roundTrip,
      Duration jitter,
      double loss,
      double burst,
      long fileBytes,
      Duration warmUp,
      Duration duration) {}

  /** The mean of several seeds. */
  public static Prediction of(Conditions conditions) {
    List<Simulation> runs =
        LongStream.rangeClosed(1, SEEDS)
            .mapToObj(seed -> Simulation.run(scenario(conditions, seed)))
            .toList();
    double from = conditions.warmUp.toMillis() / 1e3;
    double to = conditions.warmUp.plus(conditions.duration).toMillis() / 1e3;
    return new Prediction(
        runs.stream().mapToDouble(Simulation::packetsPerSourcePacket).average().orElseThrow(),
        runs.stream()
            .mapToDouble(run -> run.megabits(Simulation.Totals::written, from, to))
            .average()
            .orElseThrow());
  }

  private static Scenario scenario(Conditions conditions, long seed) {
    Scenario scenario = new Scenario();
    scenario.seed = seed;
    scenario.stations = conditions.stations;
    scenario.rate = conditions.rate;
    scenario.adapts = conditions.adapts;
    scenario.bottleneck = conditions.bottleneck;
    scenario.queue = conditions.queue;
    scenario.roundTrip = conditions.roundTrip;
    scenario.jitter = conditions.jitter;
    scenario.loss = conditions.loss;
    scenario.burst = conditions.burst;
    scenario.duration = conditions.warmUp.plus(conditions.duration);
    scenario.saturated = true;
    scenario.workload =
        unused ->
            LongStream.iterate(0, n -> n + 1)
                .mapToObj(n -> new WorkloadFile("file-" + n, conditions.fileBytes))
                .iterator();
    return scenario;
  }
}
