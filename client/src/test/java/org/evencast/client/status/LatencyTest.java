package org.evencast.client.status;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class LatencyTest {
  private static final long NOW_MS = 1_800_000_000_000L;
  private static final long DAY_MS = 86_400_000;

  private final Latency latency = new Latency();

  @Test
  void aServerClockADayBehindMakesNoFileLate() {
    latency.follow(-DAY_MS, Duration.ofSeconds(5));
    assertThat(latency.add("c", "quick", (NOW_MS - DAY_MS - 2000) * 1000, NOW_MS)).isEmpty();
    assertThat(latency.add("c", "slow", (NOW_MS - DAY_MS - 6000) * 1000, NOW_MS)).isPresent();
    assertThat(latency.view())
        .isEqualTo(new ClientStatus.Timeliness(2.0, 6.0, -86_400.0, false, 5.0, 1));
  }

  @Test
  void theDelayOfASatelliteHopCountsAsLatency() {
    latency.follow(-270L, null);
    latency.add("c", "file", (NOW_MS - 300) * 1000, NOW_MS);
    assertThat(latency.view())
        .isEqualTo(new ClientStatus.Timeliness(0.3, 0.3, -0.27, true, null, 0));
  }
}
