package org.evencast.common.status;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

class HistoryTest {
  private static final long STEP_NS = History.STEP.toNanos();

  private final History history = new History(0);
  private int steps;

  @Test
  void aChannelThatStartsAgainOrLeavesGivesNoNegativeRate() {
    add(Map.of("a", bytes(1000), "b", bytes(500)));
    add(Map.of("a", bytes(250)));
    assertThat(history.bitsPerSecond("a")).isEqualTo(1000);
    assertThat(history.bitsPerSecond("b")).isZero();
    assertThat(history.rise(History.BYTES, History.STEP)).isEqualTo(250);
    assertThat(history.rise(History.BYTES, Duration.ofMinutes(1))).isEqualTo(1750);
  }

  @Test
  void staysBoundedAndStillCountsEveryChannel() {
    for (int step = 1; step <= 2 * History.MOST_POINTS; step++) {
      Map<String, Map<String, Long>> channels = new HashMap<>();
      for (int channel = 1; channel <= 100; channel++) {
        channels.put("c" + channel, bytes((long) step * channel));
      }
      add(channels);
    }
    assertThat(history.points())
        .hasSize(History.MOST_POINTS)
        .allSatisfy(
            point -> {
              assertThat(point.channelBytes()).hasSize(History.MOST_CHANNELS).containsKey("c100");
              assertThat(point.counts()).containsEntry(History.BYTES, 5050L);
            });
  }

  private void add(Map<String, Map<String, Long>> channels) {
    history.add(new History.Reading(channels, Map.of()), ++steps * STEP_NS, steps);
  }

  private static Map<String, Long> bytes(long count) {
    return Map.of(History.BYTES, count);
  }
}
