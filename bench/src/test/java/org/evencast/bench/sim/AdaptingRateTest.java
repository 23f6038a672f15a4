package org.evencast.bench.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.evencast.bench.sim.AdaptTargets.DEEP_MS;
import static org.evencast.bench.sim.AdaptTargets.SHALLOW_MS;
import static org.evencast.bench.sim.AdaptTargets.megabits;
import static org.evencast.bench.sim.AdaptTargets.speed;

import java.time.Duration;
import java.util.function.Consumer;
import org.evencast.bench.sim.Simulation.Totals;
import org.evencast.server.core.ServerCounter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The production core on a virtual clock, so the speeds here are the same on every machine. */
class AdaptingRateTest {
  private final AdaptTargets targets = new AdaptTargets();

  @ParameterizedTest
  @ValueSource(ints = {SHALLOW_MS, DEEP_MS})
  void findsABottleneckAndFollowsIt(int queueMs) {
    assertMet(all -> all.findAndFollow(queueMs));
  }

  @ParameterizedTest
  @ValueSource(ints = {SHALLOW_MS, DEEP_MS})
  void sharesWithTcp(int queueMs) {
    assertMet(all -> all.besideTcp(queueMs, 20, true));
    assertMet(all -> all.besideTcp(queueMs, 20, false));
  }

  @Test
  void reachesTheCeilingOrTheStationsDisk() {
    assertMet(AdaptTargets::noBottleneck);
  }

  @Test
  void takesRandomLossForNoCongestion() {
    assertMet(AdaptTargets::randomLoss);
  }

  @Test
  void takesBurstsOfLossForNoCongestion() {
    assertMet(AdaptTargets::burstsOfLoss);
  }

  @Test
  void isNotSlowedByOneBadStationAmongFifty() {
    assertMet(AdaptTargets::badStations);
  }

  @Test
  void keepsTheMinRateAndTheLastSafeRate() {
    assertMet(AdaptTargets::guaranteeAndSilence);
  }

  @ParameterizedTest
  @ValueSource(ints = {105, 130})
  void findsABottleneckJustUnderTheCeiling(int ceiling) {
    Simulation run = targets.run(10, scenario -> scenario.rate = megabits(ceiling));

    assertThat(run.megabits(Totals::sent, 3, 10)).isBetween(92.0, 100.0);
  }

  @Test
  void comesBackAfterAnOutage() {
    Simulation run = targets.run(12, scenario -> scenario.outage = Duration.ofSeconds(1));

    assertThat(speed(run, 9, 12)).isGreaterThan(85);
    assertThat(run.delivered()).isOne();
  }

  @Test
  void aOneOffSenderWaitsForTheSlowestOfTwenty() {
    Simulation run =
        targets.run(
            40,
            scenario -> {
              scenario.oneOff = true;
              scenario.stations = 20;
              scenario.diskRate = megabits(20);
            });

    assertThat(speed(run, 25, 40)).isBetween(15.0, 25.0);
    assertThat(run.count(ServerCounter.REPAIR_PACKETS))
        .isLessThan(run.count(ServerCounter.SOURCE_PACKETS) / 20);
    assertThat(run.limited).isEmpty();
  }

  @Test
  void aOneOffSenderServesAReceiverThatLosesAThird() {
    Simulation run =
        targets.run(
            10,
            scenario -> {
              scenario.oneOff = true;
              scenario.stations = 5;
              scenario.badLoss = 0.33;
            });

    assertThat(run.limited).isEmpty();
    assertThat(run.stations.get(4).lost.count()).isZero();
    assertThat(run.stations.get(4).writtenBytes).isGreaterThan(30_000_000);
  }

  private void assertMet(Consumer<AdaptTargets> part) {
    part.accept(targets);
    assertThat(targets.findings.unmet()).isEmpty();
  }
}
