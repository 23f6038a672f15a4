package org.evencast.server.store;

import java.util.concurrent.atomic.AtomicLong;
import org.evencast.common.host.HostClock;

/**
 * Microseconds since 1970 that rise strictly, whatever the clock does. They name stored objects.
 */
public final class ObjectIds {
  private final AtomicLong last = new AtomicLong();

  private final HostClock clock;

  public ObjectIds(HostClock clock) {
    this.clock = clock;
  }

  public long next() {
    return next(0);
  }

  /** An id whose {@code spare} successors are the caller's too. */
  long next(int spare) {
    return last.accumulateAndGet(clock.micros(), (before, now) -> Math.max(before + 1, now) + spare)
        - spare;
  }

  /** Keeps all later ids above one from an earlier run. */
  public void raiseAbove(long id) {
    last.accumulateAndGet(id, Math::max);
  }

  public long last() {
    return last.get();
  }
}
