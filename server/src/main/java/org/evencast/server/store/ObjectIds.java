package org.evencast.server.store;

import java.util.concurrent.atomic.AtomicLong;
import org.evencast.common.host.HostClock;

/**
 * Microseconds since 1970 that rise strictly, whatever the clock does. They name stored objects.
 */
public final class ObjectIds {
  /** A time that lies further ahead than this was taken by a clock that has since been set back. */
  private static final long SLACK_US = 1_000_000;

  private final AtomicLong last = new AtomicLong();

  private final HostClock clock;

  ObjectIds(HostClock clock) {
    this.clock = clock;
  }

  /** The time of day. */
  public long nowUs() {
    return clock.micros();
  }

  static boolean isAhead(long timeUs, long nowUs) {
    return timeUs != QueueState.NONE && timeUs > nowUs + SLACK_US;
  }

  public long next() {
    return next(0);
  }

  /** An id whose {@code spare} successors are the caller's too. */
  long next(int spare) {
    return last.accumulateAndGet(nowUs(), (before, now) -> Math.max(before + 1, now) + spare)
        - spare;
  }

  /** Keeps all later ids above one from an earlier run. */
  public void raiseAbove(long id) {
    last.accumulateAndGet(id, Math::max);
  }

  long last() {
    return last.get();
  }
}
