package org.evencast.bench.sim;

import java.util.SplittableRandom;

/** The faults of the path between the server and one station. */
final class SimPath {
  private final Scenario scenario;
  private final double loss;
  private final SplittableRandom random;
  private final long lossEndsNs;
  private long untilLoss;
  private long lossesLeft;

  SimPath(Scenario scenario, double loss, SplittableRandom random) {
    this.scenario = scenario;
    this.loss = loss;
    this.random = random;
    lossEndsNs = Simulation.START_NS + scenario.lossEnds.toNanos();
    drawRuns();
  }

  static boolean isInOutage(Scenario scenario, long nowNs) {
    long sinceNs = nowNs - Simulation.START_NS - scenario.outageAt.toNanos();
    return sinceNs >= 0 && sinceNs % scenario.outagePeriod.toNanos() < scenario.outage.toNanos();
  }

  boolean losesData(long nowNs) {
    if (untilLoss-- > 0 || nowNs >= lossEndsNs) {
      return false;
    }
    if (--lossesLeft == 0) {
      drawRuns();
    }
    return true;
  }

  boolean losesNack(long nowNs) {
    return isInOutage(scenario, nowNs)
        || nowNs >= Simulation.START_NS + scenario.reportsEnd.toNanos()
        || (nowNs < lossEndsNs && random.nextDouble() < loss);
  }

  boolean reorders() {
    return scenario.reordering > 0 && random.nextDouble() < scenario.reordering;
  }

  boolean duplicates() {
    return scenario.duplication > 0 && random.nextDouble() < scenario.duplication;
  }

  /** Geometric runs of arrivals and losses, whose means give the loss. */
  private void drawRuns() {
    untilLoss = loss == 0 ? Long.MAX_VALUE : geometric(scenario.burst * (1 - loss) / loss);
    lossesLeft = 1 + geometric(scenario.burst - 1);
  }

  private long geometric(double mean) {
    return mean == 0 ? 0 : (long) (Math.log(1 - random.nextDouble()) / Math.log(mean / (1 + mean)));
  }
}
