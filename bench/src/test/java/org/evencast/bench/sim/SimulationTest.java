package org.evencast.bench.sim;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Random;
import java.util.stream.LongStream;
import org.evencast.client.core.Cause;
import org.evencast.client.core.ClientCounter;
import org.evencast.common.units.Rate;
import org.evencast.probe.workload.WorkloadFile;
import org.evencast.server.core.Protection;
import org.evencast.server.core.ServerCounter;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SimulationTest {
  private static final long BLOCK = 128 * 1280;
  private static final long[] EDGE_SIZES = {
    0, 1, 1279, 1280, 1281, BLOCK - 1, BLOCK, BLOCK + 1, 3 * BLOCK + 7, 2_000_000
  };

  /** Three stations, real bytes, and files whose sizes lie at the edges of symbols and blocks. */
  private static Scenario small(long seed) {
    Scenario scenario = sized(EDGE_SIZES);
    scenario.seed = seed;
    scenario.payload = true;
    return scenario;
  }

  private static Scenario sized(long... sizes) {
    Scenario scenario = new Scenario();
    scenario.stations = 3;
    scenario.rate = Rate.parse("20 Mb/s");
    scenario.duration = Duration.ofSeconds(5);
    scenario.load = 0.6;
    scenario.workload =
        seed ->
            LongStream.iterate(0, n -> n + 1)
                .mapToObj(n -> new WorkloadFile("f" + n, sizes[(int) (n % sizes.length)]))
                .iterator();
    return scenario;
  }

  private static Scenario stormy(long seed) {
    Random random = new Random(seed);
    Scenario scenario = small(seed);
    scenario.loss = 0.15 * random.nextDouble();
    scenario.burst = 1 + random.nextInt(30);
    scenario.reordering = 0.05;
    scenario.duplication = 0.05;
    scenario.roundTrip = Duration.ofMillis(1 + random.nextInt(900));
    scenario.outage = Duration.ofMillis(random.nextInt(4000));
    return scenario;
  }

  @ParameterizedTest(name = "seed {0}")
  @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8})
  void deliversExactBytesThroughLossBurstsReorderingAndDuplicates(long seed) {
    Simulation run = Simulation.run(stormy(seed));

    assertThat(run.delivered()).isEqualTo(1);
    assertThat(run.stations).allMatch(SimStation::isEmpty);
  }

  @Test
  void replaysASeedExactly() {
    long trace = Simulation.run(stormy(11)).trace();
    Scenario other = stormy(11);
    other.seed = 12;

    assertThat(Simulation.run(stormy(11)).trace()).isEqualTo(trace);
    assertThat(Simulation.run(other).trace()).isNotEqualTo(trace);
  }

  @Test
  void countersAgreeOnBothSides() {
    Scenario scenario = sized(100_000);
    scenario.loss = 0.05;
    scenario.lossEnds = Duration.ofSeconds(4);
    Simulation run = Simulation.run(scenario);

    for (SimStation station : run.stations) {
      long counted =
          station.counters.get(ClientCounter.PACKETS)
              + station.counters.get(ClientCounter.PACKETS_LOST);
      // The heartbeat that opened the stream, any lost before it, and one in flight are in neither.
      assertThat(run.count(ServerCounter.PACKETS) - counted).isBetween(1L, 4L);
      assertThat(station.counters.get(ClientCounter.PACKETS_LOST)).isPositive();
    }
  }

  @Test
  @Tag("lab")
  void objectIdsWrapWithoutHarm() {
    Scenario scenario = sized(200);
    scenario.stations = 1;
    scenario.rate = Rate.parse("300 Mb/s");
    scenario.load = 0.03;
    scenario.duration = Duration.ofSeconds(72);
    scenario.firstObject = (1L << 32) - 1000;
    scenario.loss = 0.02;
    Simulation run = Simulation.run(scenario);

    assertThat(run.server.offered()).isGreaterThan(4 << 16);
    assertThat(run.delivered()).isEqualTo(1);
  }

  @Test
  void repairsABlockWhoseParityRunsOut() {
    Scenario scenario = small(1);
    scenario.stations = 1;
    scenario.load = 0.2;
    scenario.loss = 0.6;
    Simulation run = Simulation.run(scenario);

    assertThat(run.delivered()).isEqualTo(1);
  }

  @Test
  @Tag("lab")
  void mendsThousandsOfHolesInOneFile() {
    Scenario scenario = sized(1_000_000_000);
    scenario.stations = 1;
    scenario.rate = Rate.parse("1 Gb/s");
    scenario.duration = Duration.ofSeconds(1);
    scenario.protection = new Protection(0.0, 0, 0);
    scenario.roundTrip = Duration.ofSeconds(2);
    scenario.loss = 0.02;

    assertThat(Simulation.run(scenario).delivered()).isEqualTo(1);
  }

  @Test
  void stopsAskingOnceRetentionHasPassed() {
    Scenario scenario = sized(50_000);
    scenario.retain = Duration.ofSeconds(1);
    scenario.outageAt = Duration.ofSeconds(1);
    scenario.outage = Duration.ofSeconds(3);
    Simulation run = Simulation.run(scenario);

    for (SimStation station : run.stations) {
      assertThat(station.causes).containsOnlyKeys(Cause.RETENTION_PASSED);
      assertThat(station.ended()).isEqualTo(run.server.offered());
    }
  }

  @Test
  void namesWhatAOneWayStationNeverSaw() {
    Scenario scenario = sized(1000, 50_000);
    scenario.nack = false;
    scenario.outage = Duration.ofSeconds(1);
    Simulation run = Simulation.run(scenario);

    for (SimStation station : run.stations) {
      assertThat(station.causes).containsOnlyKeys(Cause.PACKET_LOSS);
      assertThat(station.ended()).isEqualTo(run.server.offered());
      assertThat(station.listed.covers(station.lost.start(0), station.lost.end(0))).isTrue();
    }
  }

  @Test
  void twoDamagedPassesMakeAWholeFile() {
    Scenario scenario = sized(BLOCK, 3 * BLOCK + 7);
    scenario.payload = true;
    scenario.nack = false;
    scenario.load = 0.3;
    scenario.loss = 0.25;
    scenario.protection = new Protection(0.2, 0, 0);
    double once = Simulation.run(scenario).delivered();
    scenario.repeatAfter = Duration.ofSeconds(20);
    Simulation twice = Simulation.run(scenario);

    assertThat(once).isLessThan(0.05);
    assertThat(twice.delivered()).isEqualTo(1);
    assertThat(twice.stations.get(0).counters.get(ClientCounter.BLOCKS_PARKED)).isPositive();
  }

  @Test
  void aLoneBulletinSurvivesAnOutageAndIsNotDelayedByItsParity() {
    Scenario scenario = sized(1000);
    scenario.nack = false;
    scenario.load = 0.0003;
    scenario.duration = Duration.ofMinutes(2);
    scenario.protection = new Protection(null, 0.02, 200_000_000);
    long cleanUs = Simulation.run(scenario).latencyUs.getMaxValue();
    scenario.stations = 50;
    scenario.loss = 0.02;
    scenario.outage = Duration.ofMillis(200);
    scenario.outagePeriod = Duration.ofMillis(2300);

    assertThat(cleanUs).isLessThan(15_000);
    assertThat(Simulation.run(scenario).delivered()).isEqualTo(1);
  }

  @Test
  void tinyLimitsUnderHeavyLossDoNotHarmLaterFiles() {
    Scenario scenario = sized(100_000);
    scenario.nack = false;
    scenario.maxIncomplete = 5;
    scenario.maxStagingBytes = 1_000_000;
    scenario.loss = 0.3;
    scenario.duration = Duration.ofSeconds(10);
    scenario.lossEnds = Duration.ofSeconds(5);
    Simulation run = Simulation.run(scenario);

    int offered = run.server.offered();
    for (SimStation station : run.stations) {
      assertThat(station.counters.get(ClientCounter.EVICTIONS)).isGreaterThan(40);
      assertThat(station.causes).containsKey(Cause.INCOMPLETE_LIMIT);
      assertThat(station.delivered.covers(offered / 2 + 2, offered)).isTrue();
      assertThat(station.ended()).isEqualTo(offered);
    }
  }

  @Test
  void tinyLimitsLoseNothingWhereRepairWorks() {
    Scenario scenario = sized(100_000);
    scenario.maxIncomplete = 2;
    scenario.loss = 0.05;
    scenario.roundTrip = Duration.ofMillis(300);
    scenario.protection = new Protection(0.0, 0, 0);
    scenario.load = 0.2;
    Simulation run = Simulation.run(scenario);

    assertThat(run.stations.get(0).counters.get(ClientCounter.PACKETS_DROPPED)).isPositive();
    assertThat(run.delivered()).isEqualTo(1);
  }

  @Test
  @Tag("lab")
  void meetsTheTargetsForRepairInShortRuns() {
    Targets targets = new Targets();
    targets.cost(5, 0, 20, 1.01, 3);
    targets.cost(30, 0.01, 600, 1.06, 5);
    targets.commonOutage(10, 600);
    targets.badStation(6);
    targets.oneWay(3, 8);

    assertThat(targets.findings.unmet()).isEmpty();
  }
}
