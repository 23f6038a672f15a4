package org.evencast.bench.sim;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.stream.Stream;
import org.evencast.common.units.Rate;
import org.evencast.probe.workload.WorkloadFile;
import org.evencast.server.core.ServerCounter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReceiptsSimulationTest {
  @ParameterizedTest(name = "seed {0}")
  @ValueSource(longs = {1, 2, 3})
  void aDayOfReceiptsArrivesOverAReturnPathThatLosesAFifth(long seed) {
    Scenario scenario = new Scenario();
    scenario.seed = seed;
    scenario.stations = 2;
    scenario.rate = Rate.parse("10 Mb/s");
    scenario.load = 0.1;
    scenario.workload = unused -> Stream.generate(() -> new WorkloadFile("f", 20_000)).iterator();
    scenario.duration = Duration.ofSeconds(100);
    scenario.loss = 0.2;
    scenario.firstObject = 100_000;
    scenario.receipts = true;
    scenario.unreported = Duration.ofDays(1);
    Simulation run = Simulation.run(scenario);
    assertThat(run.hasAllReceipts()).isTrue();
    assertThat(run.server.accounts.of(1).delivered.count())
        .isEqualTo(86_400 + run.server.offered());
    assertThat(run.count(ServerCounter.RECEIPTS_REFUSED)).isZero();
  }

  @Test
  void receiptsAddAtMostAFifthToTheFeedbackOfAThousandStations() {
    Targets targets = new Targets();
    targets.receipts(1000, 0, 2, 40);
    assertThat(targets.findings.print()).isZero();
  }
}
