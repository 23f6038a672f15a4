package org.evencast.server.inbox;

import java.time.Duration;
import java.time.Instant;
import org.evencast.common.host.HostClock;
import org.jspecify.annotations.Nullable;

/** The host's clock, with nanoseconds that start at zero, so that they can be compared directly. */
final class Uptime {
  static final long MILLISECOND_NS = 1_000_000;
  static final long SECOND_NS = 1000 * MILLISECOND_NS;

  /** If the two clocks move apart by more than this, the time of day has been set. */
  private static final Duration STEP = Duration.ofMillis(100);

  private final HostClock clock;
  private final long originNs;
  private Instant originTime;
  private @Nullable Instant lastStep;

  Uptime(HostClock clock) {
    this.clock = clock;
    originNs = clock.nanos();
    originTime = clock.instant();
  }

  long nowNs() {
    return clock.nanos() - originNs;
  }

  Instant timeOfDay() {
    return clock.instant();
  }

  /**
   * Whether a file's time is by the clock as it runs now. One from before the clock was set says
   * nothing about the file's age.
   */
  synchronized boolean vouchesFor(Instant fileTime) {
    Instant now = timeOfDay();
    Instant origin = now.minusNanos(nowNs());
    if (Duration.between(originTime, origin).abs().compareTo(STEP) > 0) {
      lastStep = now;
    }
    originTime = origin;
    return !fileTime.isAfter(now) && (lastStep == null || fileTime.isAfter(lastStep));
  }
}
