package org.evencast.common.host;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;

/** The time of day, which may be wrong and may step, and a count of nanoseconds that never does. */
public interface HostClock extends InstantSource {
  /** As {@link System#nanoTime}. */
  long nanos();

  /** The time of day in microseconds since 1970. */
  default long micros() {
    Instant now = instant();
    return now.getEpochSecond() * 1_000_000 + now.getNano() / 1000;
  }

  /** Holds up the calling thread, as a slow disk would. Only start-up has reason to. */
  void sleep(Duration pause) throws InterruptedException;
}
