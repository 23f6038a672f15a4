package org.evencast.bench.sim;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.stream.LongStream;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.ShrinkingMode;
import org.evencast.common.units.Rate;
import org.evencast.probe.workload.WorkloadFile;
import org.evencast.server.core.Protection;

/**
 * Any bytes of any packets change on the way. The simulator checks every byte that is delivered,
 * and that no station takes up a stream that does not exist.
 */
@PropertyDefaults(tries = 4, edgeCases = EdgeCasesMode.NONE, shrinking = ShrinkingMode.OFF)
class DamagedPacketsTest {
  private static final long[] SIZES = {0, 1, 700, 1281, 40_000, 300_000};

  private static Scenario scenario(long seed) {
    Scenario scenario = new Scenario();
    scenario.seed = seed;
    scenario.payload = true;
    scenario.rate = Rate.parse("20 Mb/s");
    scenario.duration = Duration.ofSeconds(2);
    scenario.load = 0.5;
    scenario.workload =
        unused ->
            LongStream.iterate(0, n -> n + 1)
                .mapToObj(n -> new WorkloadFile("f" + n, SIZES[(int) (n % SIZES.length)]))
                .iterator();
    return scenario;
  }

  @Property(seed = "1")
  void parityMendsDamageOnAOneWayLink(@ForAll long seed) {
    Scenario scenario = scenario(seed);
    scenario.nack = false;
    scenario.protection = new Protection(null, 0.1, 0);
    scenario.damage = 0.05;

    assertThat(Simulation.run(scenario).delivered()).isEqualTo(1);
  }

  @Property(seed = "1")
  void damagedCopiesCostNothing(@ForAll long seed) {
    Scenario scenario = scenario(seed);
    scenario.nack = false;
    scenario.protection = new Protection(0.0, 0, 0);
    scenario.damagedCopies = 3;

    assertThat(Simulation.run(scenario).delivered()).isEqualTo(1);
  }

  @Property(seed = "1")
  void repairMendsDamageInBothDirections(@ForAll long seed) {
    Scenario scenario = scenario(seed);
    scenario.damage = 0.15;
    Simulation run = Simulation.run(scenario);

    assertThat(run.delivered()).isEqualTo(1);
    assertThat(run.damagedNacks).isPositive();
    assertThat(run.server.stations()).as("stations that the server knows").hasSize(1);
  }
}
