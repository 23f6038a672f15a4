package org.evencast.server.inbox;

import java.time.Instant;
import org.evencast.common.host.HostClock;

/** The host's clock, with nanoseconds that start at zero, so that they can be compared directly. */
final class Uptime {
  static final long MILLISECOND_NS = 1_000_000;
  static final long SECOND_NS = 1000 * MILLISECOND_NS;

  private final HostClock clock;
  private final long originNs;

  Uptime(HostClock clock) {
    this.clock = clock;
    originNs = clock.nanos();
  }

  long nowNs() {
    return clock.nanos() - originNs;
  }

  Instant timeOfDay() {
    return clock.instant();
  }
}
