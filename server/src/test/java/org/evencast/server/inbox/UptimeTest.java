package org.evencast.server.inbox;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import org.evencast.common.host.HostClock;
import org.junit.jupiter.api.Test;

class UptimeTest {
  private final SettableClock clock = new SettableClock();
  private final Uptime uptime = new Uptime(clock);

  @Test
  void believesTimesFromBeforeItsStartButNoneFromTheFuture() {
    assertThat(uptime.vouchesFor(clock.instant().minusSeconds(3600))).isTrue();
    assertThat(uptime.vouchesFor(clock.instant().plusSeconds(1))).isFalse();
  }

  @Test
  void aClockThatIsSetForwardDoesNotMakeAFreshFileOld() {
    Instant written = clock.instant();
    clock.error = Duration.ofHours(1);
    assertThat(uptime.vouchesFor(written)).isFalse();

    clock.nanos += 5 * Uptime.SECOND_NS;
    assertThat(uptime.vouchesFor(written)).isFalse();
    assertThat(uptime.vouchesFor(clock.instant().minusSeconds(3))).isTrue();
  }

  @Test
  void aTimeThatTheClockHasShownTwiceSaysNothing() {
    Instant before = clock.instant();
    clock.error = Duration.ofSeconds(-20);
    assertThat(uptime.vouchesFor(before)).isFalse();

    clock.nanos += 25 * Uptime.SECOND_NS;
    assertThat(uptime.vouchesFor(before.minusSeconds(1))).isFalse();
    assertThat(uptime.vouchesFor(before.plusSeconds(1))).isTrue();
  }

  private static final class SettableClock implements HostClock {
    long nanos;
    Duration error = Duration.ZERO;

    @Override
    public long nanos() {
      return nanos;
    }

    @Override
    public Instant instant() {
      return Instant.parse("2021-03-04T05:06:07Z").plusNanos(nanos).plus(error);
    }

    @Override
    public void sleep(Duration pause) {
      nanos += pause.toNanos();
    }
  }
}
