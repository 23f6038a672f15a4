package org.evencast.common.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.evencast.common.host.HostClock;
import org.evencast.common.metrics.ArrivalWatch.Source;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ArrivalWatchTest {
  private static final Source SEVIRI = Source.channel("seviri");
  private static final Map<Source, Duration> EVERY_TEN = Map.of(SEVIRI, Duration.ofMinutes(10));

  @TempDir Path state;
  private long nowNs;
  private Instant timeOfDay = Instant.EPOCH;
  private Health health;
  private Metrics metrics;
  private ArrivalWatch watch;

  private final HostClock clock =
      new HostClock() {
        @Override
        public long nanos() {
          return nowNs;
        }

        @Override
        public Instant instant() {
          return timeOfDay;
        }

        @Override
        public void sleep(Duration pause) {
          nowNs += pause.toNanos();
        }
      };

  @BeforeEach
  void start() {
    nowNs = -nowNs / 3; // Each run's clock has its own origin.
    health = new Health();
    metrics = new Metrics("test_");
    watch = new ArrivalWatch(state, clock, health, metrics);
    watch.expect(EVERY_TEN);
  }

  private void run(int minutes) {
    for (int i = 0; i < minutes; i++) {
      nowNs += Duration.ofMinutes(1).toNanos();
      watch.tick(Runnable::run);
    }
  }

  @Test
  void raisesTheAlarmHalfAnIntervalLateAndEndsItWithTheNextFile() {
    run(15);
    assertThat(health.reasons()).isEmpty();
    watch.arrived(Source.channel("other"));
    run(1);
    assertThat(health.reasons())
        .containsExactly(
            "files of channel seviri: no file for over 15 min, though one is expected every 10 min");
    assertThat(metrics.scrape()).contains("test_overdue{channel=\"seviri\",route=\"\"} 1");
    watch.arrived(SEVIRI);
    run(1);
    assertThat(health.reasons()).isEmpty();
    assertThat(metrics.scrape()).contains("test_overdue{channel=\"seviri\",route=\"\"} 0");
  }

  @Test
  void countsOnAcrossRestartsAndIgnoresStepsOfTheClock() {
    for (int run = 0; run < 3; run++) {
      run(5);
      assertThat(health.reasons()).isEmpty();
      timeOfDay = timeOfDay.plus(Duration.ofDays(400));
      start();
    }
    run(1);
    assertThat(health.reasons()).hasSize(1);
    start();
    watch.tick(Runnable::run);
    assertThat(health.reasons()).hasSize(1);
    watch.arrived(SEVIRI);
    run(1);
    start();
    run(10);
    assertThat(health.reasons()).isEmpty();
  }

  @Test
  void aReloadKeepsTheCountOrEndsTheAlarm() {
    run(10);
    watch.expect(Map.of(SEVIRI, Duration.ofMinutes(5)));
    run(1);
    assertThat(health.reasons()).hasSize(1);
    watch.expect(Map.of());
    run(1);
    assertThat(health.reasons()).isEmpty();
    assertThat(metrics.scrape()).doesNotContain("test_overdue");
    start();
    run(10);
    assertThat(health.reasons()).isEmpty();
  }

  @Test
  void countsAfreshAfterItsFileWasTorn() throws IOException {
    Files.write(state.resolve("expected"), new byte[] {'9', 0, -1, '\t', '\n'});
    start();
    run(15);
    assertThat(health.reasons()).isEmpty();
    run(1);
    assertThat(health.reasons()).hasSize(1);
  }
}
