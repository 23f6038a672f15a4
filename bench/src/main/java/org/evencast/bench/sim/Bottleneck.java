package org.evencast.bench.sim;

import java.time.Duration;
import org.evencast.common.units.Rate;

/** A link with a queue that drops what does not fit, which all stations are behind. */
final class Bottleneck {
  static final long DROPPED = -1;

  private final long queueBytes;
  private Rate rate;
  private long idleNs;

  /** {@code queue} is how long the full queue takes to drain at this first rate. */
  Bottleneck(Rate rate, Duration queue) {
    this.rate = rate;
    queueBytes = (long) (rate.bytesPerSecond() * queue.toNanos() / 1e9);
  }

  void setRate(Rate wanted, long nowNs) {
    idleNs =
        nowNs
            + (long)
                (Math.max(0, idleNs - nowNs) * rate.bytesPerSecond() / wanted.bytesPerSecond());
    rate = wanted;
  }

  /** When a packet that comes now has passed, or {@link #DROPPED}. */
  long pass(int bytes, long nowNs) {
    long waitNs = Math.max(0, idleNs - nowNs);
    if (bytes > 0 && waitNs * rate.bytesPerSecond() / 1e9 + bytes > queueBytes) {
      return DROPPED;
    }
    idleNs = nowNs + waitNs + (long) (bytes * 1e9 / rate.bytesPerSecond());
    return idleNs;
  }
}
