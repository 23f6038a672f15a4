package org.evencast.probe.flow;

import static org.assertj.core.api.Assertions.assertThat;

import org.evencast.common.units.Rate;
import org.junit.jupiter.api.Test;

class FlowTest {
  private static final long MS = 1_000_000;
  private static final Rate RATE = Rate.parse("80 Mb/s");

  /** One second of 1,000-byte packets at 80 Mb/s. */
  private static Flow inBurstsOf(int packets) {
    Flow flow = new Flow();
    for (int i = 0; i <= 10_000; i++) {
      flow.add(i / packets * (packets * MS / 10), 1_000);
    }
    return flow;
  }

  @Test
  void anEvenFlowNeedsABucketOfOnePacket() {
    Flow flow = inBurstsOf(1);
    assertThat(flow.averageRate()).isEqualTo(RATE);
    assertThat(flow.peakRate(MS)).isEqualTo(RATE);
    assertThat(flow.loadPercentile(MS, 0.999)).isEqualTo(RATE);
    assertThat(flow.bucketNeeded(Rate.parse("88 Mb/s"))).isEqualTo(1_000);
    assertThat(flow.between(100 * MS, 200 * MS).packets()).isEqualTo(1_000);
  }

  @Test
  void aBurstEveryTwentyMillisecondsNeedsABucketOfOneBurst() {
    Flow flow = inBurstsOf(200);
    assertThat(flow.averageRate()).isEqualTo(RATE);
    assertThat(flow.peakRate(MS)).isEqualTo(Rate.parse("1600 Mb/s"));
    assertThat(flow.peakRate(100 * MS)).isEqualTo(RATE);
    assertThat(flow.loadPercentile(MS, 0.9)).isEqualTo(Rate.ZERO);
    assertThat(flow.loadPercentile(MS, 0.999)).isEqualTo(Rate.parse("1600 Mb/s"));
    assertThat(flow.bucketNeeded(Rate.parse("300 Mb/s"))).isEqualTo(200_000);
  }

  @Test
  void anEmptyFlowHasNoRate() {
    assertThat(new Flow().averageRate()).isEqualTo(Rate.ZERO);
    assertThat(new Flow().loadPercentile(MS, 0.5)).isEqualTo(Rate.ZERO);
  }
}
