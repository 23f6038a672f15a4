package org.evencast.common.status;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CounterHistoryTest {
  private static final long STEP_NS = CounterHistory.STEP.toNanos();

  private final CounterHistory history = new CounterHistory(0);
  private int steps;

  @Test
  void aChannelThatStartsAgainOrLeavesGivesNoNegativeRate() {
    add(Map.of("a", bytes(1000), "b", bytes(500)));
    add(Map.of("a", bytes(250)));
    assertThat(history.bitsPerSecond("a")).isEqualTo(1000);
    assertThat(history.bitsPerSecond("b")).isZero();
    assertThat(history.rise(CounterHistory.BYTES, CounterHistory.STEP)).isEqualTo(250);
    assertThat(history.rise(CounterHistory.BYTES, Duration.ofMinutes(1))).isEqualTo(1750);
  }

  @Test
  void staysBoundedAndStillCountsEveryChannel() {
    for (int step = 1; step <= 2 * CounterHistory.MOST_POINTS; step++) {
      Map<String, Map<String, Long>> channels = new HashMap<>();
      for (int channel = 1; channel <= 100; channel++) {
        channels.put("c" + channel, bytes((long) step * channel));
      }
      add(channels);
    }
    assertThat(history.points())
        .hasSize(CounterHistory.MOST_POINTS)
        .allSatisfy(
            point -> {
              assertThat(point.channelBytes())
                  .hasSize(CounterHistory.MOST_CHANNELS)
                  .containsKey("c100");
              assertThat(point.counts()).containsEntry(CounterHistory.BYTES, 5050L);
            });
  }

  private void add(Map<String, Map<String, Long>> channels) {
    history.add(new CounterHistory.Reading(channels, Map.of()), ++steps * STEP_NS, steps);
  }

  private static Map<String, Long> bytes(long count) {
    return Map.of(CounterHistory.BYTES, count);
  }
}
