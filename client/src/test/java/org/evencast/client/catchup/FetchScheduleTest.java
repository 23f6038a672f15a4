package org.evencast.client.catchup;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.evencast.client.catchup.FetchSchedule.Conduct;
import org.evencast.common.util.Ranges;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Whatever a service does, it is neither hammered nor forgotten. */
class FetchScheduleTest {
  private static final long POLL_MS = 100;

  static LongStream seeds() {
    return LongStream.range(0, 20);
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void pausesGrowWithFruitlessAttemptsAndStayUnderAMinuteOrSo(long seed) {
    Random random = new Random(seed);
    FetchSchedule schedule = new FetchSchedule(random);
    long nowMs = 0;
    int fruitless = 0;
    boolean unreachable = false;
    Conduct conduct = Conduct.ANSWERED;
    for (int attempt = 0; attempt < 300; attempt++) {
      // An unreachable service must be tried even with nothing to fetch.
      boolean hasWork = !unreachable || random.nextBoolean();
      long pauseMs = fruitless == 0 ? 0 : Math.min(64_000, 1000L << Math.min(10, fruitless - 1));
      long endedMs = nowMs;
      while (!schedule.begins(hasWork, nowMs * 1_000_000)) {
        nowMs += POLL_MS;
        assertThat(nowMs - endedMs).isLessThanOrEqualTo(pauseMs / 2 + Math.max(1000, pauseMs / 2));
      }
      assertThat(nowMs - endedMs).isGreaterThanOrEqualTo(pauseMs / 2);
      nowMs += random.nextInt(100_000);
      assertThat(schedule.begins(true, nowMs * 1_000_000)).as("a second attempt at once").isFalse();

      conduct = random.nextInt(6) == 0 ? List.of(Conduct.values()).get(random.nextInt(3)) : conduct;
      boolean fruitful = random.nextInt(conduct == Conduct.ANSWERED ? 2 : 20) == 0;
      schedule.judge(conduct, fruitful);
      schedule.attemptEnded();
      boolean answered = conduct == Conduct.ANSWERED;
      fruitless = fruitful || (answered && unreachable) ? 0 : fruitless + 1;
      unreachable = !answered && (unreachable || fruitless >= (conduct == Conduct.BUSY ? 8 : 3));
      assertThat(schedule.isUnreachable()).isEqualTo(unreachable);
    }
  }

  @ParameterizedTest
  @CsvSource({"PT30S, 30", "P999999999D, 600"})
  void waitsAsLongAsABusyServiceAsksUpToTenMinutes(Duration asked, long seconds) {
    FetchSchedule schedule = new FetchSchedule(new Random(1));
    schedule.judge(Conduct.BUSY, true);
    schedule.pauseFor(asked);
    long first =
        LongStream.range(0, 1000)
            .filter(s -> schedule.begins(true, s * 1_000_000_000))
            .findFirst()
            .orElseThrow();
    assertThat(first).isBetween(seconds, seconds + 1);
  }

  @Test
  void triesNothingWithoutWorkOrOnceRetired() {
    FetchSchedule schedule = new FetchSchedule(new Random(1));
    LongStream.range(0, 100).forEach(s -> assertThat(schedule.begins(false, s << 30)).isFalse());
    schedule.retire();
    schedule.attemptEnded();
    LongStream.range(100, 200).forEach(s -> assertThat(schedule.begins(true, s << 30)).isFalse());
  }

  @Test
  void givesAnObjectUpAfterThreeMismatchesInARow() {
    FetchSchedule schedule = new FetchSchedule(new Random(1));
    assertThat(schedule.judgeMismatches(Ranges.of(0, 2), new Ranges()).isEmpty()).isTrue();
    assertThat(schedule.judgeMismatches(Ranges.of(1, 2), new Ranges()).isEmpty()).isTrue();
    assertThat(schedule.judgeMismatches(Ranges.of(0, 2), new Ranges()))
        .hasToString(Ranges.of(1, 2).toString());
  }
}
