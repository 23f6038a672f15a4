package org.evencast.probe.flow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class BurstsTest {
  private static final long MS = 1_000_000;

  private final Random random = new Random(1);

  private static Flow flow(LongStream timesNs) {
    Flow flow = new Flow();
    timesNs.sorted().forEach(timeNs -> flow.add(timeNs, 1_000));
    return flow;
  }

  private LongStream bursts(long periodNs, int packets, long gapNs, long jitterNs) {
    return LongStream.range(0, 100)
        .map(burst -> burst * periodNs + random.nextLong(jitterNs + 1))
        .flatMap(startNs -> LongStream.range(0, packets).map(i -> startNs + i * gapNs));
  }

  private static LongStream even(long gapNs) {
    return LongStream.range(0, 3_000 * MS / gapNs).map(i -> i * gapNs);
  }

  private static void assertPeriod(LongStream timesNs, long periodNs) {
    assertThat(BurstPeriod.periodNs(flow(timesNs)).orElse(0))
        .isCloseTo(periodNs, withinPercentage(3));
  }

  @Test
  void findsPeriodsFromShortToLong() {
    for (long periodNs : new long[] {2 * MS, 4 * MS, 15_625_000, 20 * MS, 100 * MS, 500 * MS}) {
      assertPeriod(bursts(periodNs, 20, 8_000, 0), periodNs);
    }
  }

  @Test
  void findsBurstsThatAreLateLongOrAmongOtherTraffic() {
    assertPeriod(bursts(20 * MS, 200, 8_000, 4 * MS), 20 * MS);
    assertPeriod(bursts(20 * MS, 200, 70_000, 0), 20 * MS);
    assertPeriod(LongStream.concat(bursts(20 * MS, 200, 8_000, 0), even(100_000)), 20 * MS);
    assertPeriod(
        LongStream.concat(bursts(20 * MS, 50, 8_000, 0), LongStream.of(9_000 * MS)), 20 * MS);
  }

  @Test
  void findsNoneInAnEvenFlowAtAnyRate() {
    for (long gapNs : new long[] {35_000, 370_000, MS, 7 * MS, 20 * MS, 2_000 * MS}) {
      assertThat(BurstPeriod.periodNs(flow(even(gapNs)))).as("gap %d", gapNs).isEmpty();
    }
    assertThat(BurstPeriod.periodNs(new Flow())).isEmpty();
  }

  @Test
  void findsNoneInSmallBatchesStallsOrRandomBursts() {
    assertThat(BurstPeriod.periodNs(flow(even(35_000).map(ns -> ns / 490_000 * 490_000))))
        .isEmpty();
    assertThat(BurstPeriod.periodNs(flow(even(100_000).filter(ns -> ns % (200 * MS) > 10 * MS))))
        .isEmpty();
    LongStream scattered =
        random.longs(150, 0, 3_000 * MS).flatMap(ns -> LongStream.range(ns, ns + 50));
    assertThat(BurstPeriod.periodNs(flow(scattered))).isEmpty();
  }
}
