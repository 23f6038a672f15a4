package org.evencast.server.cluster;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.evencast.common.host.HostClock;

/**
 * A node's clock with the database's time of day. The ages of files then mean the same on every
 * node, however wrong their own clocks are. Thread-safe.
 */
final class ClusterClock implements HostClock {
  /** A reading is late by its way here, and following each would make the time jitter. */
  private static final long TOLERANCE_US = 100_000;

  private final HostClock own;
  private volatile long offsetUs;

  ClusterClock(HostClock own) {
    this.own = own;
    offsetUs = own.micros() - own.nanos() / 1000;
  }

  void follow(long databaseUs) {
    long measuredUs = databaseUs - own.nanos() / 1000;
    if (measuredUs > offsetUs || offsetUs - measuredUs > TOLERANCE_US) {
      offsetUs = measuredUs;
    }
  }

  @Override
  public long nanos() {
    return own.nanos();
  }

  @Override
  public Instant instant() {
    return Instant.EPOCH.plus(own.nanos() / 1000 + offsetUs, ChronoUnit.MICROS);
  }

  @Override
  public void sleep(Duration pause) throws InterruptedException {
    own.sleep(pause);
  }
}
