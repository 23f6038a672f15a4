package org.evencast.server.inbox;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import org.evencast.common.host.HostClock;

/** The host's clock, with nanoseconds that start at zero, so that they can be compared directly. */
final class Uptime {
  static final long MILLISECOND_NS = 1_000_000;
  static final long SECOND_NS = 1000 * MILLISECOND_NS;

  /** If the two clocks move apart by more than this, the time of day has been set. */
  private static final Duration STEP = Duration.ofMillis(100);

  private final HostClock clock;
  private final long originNs;
  private Instant originTime;

  /** No time up to this one is sure to be by the clock as it runs now. */
  private Instant doubtfulUntil = Instant.MIN;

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
    noticeSteps();
    return fileTime.isAfter(doubtfulUntil) && !fileTime.isAfter(timeOfDay());
  }

  /** Must be called often, since a clock that is set and set back in between goes unnoticed. */
  synchronized void noticeSteps() {
    Instant now = timeOfDay();
    Instant origin = now.minusNanos(nowNs());
    Duration step = Duration.between(originTime, origin);
    if (step.abs().compareTo(STEP) > 0) {
      // A clock that is set back shows the times up to its earlier reading a second time.
      doubtfulUntil = Collections.max(List.of(doubtfulUntil, now, now.minus(step)));
    }
    originTime = origin;
  }
}
