package org.evencast.server.core;

import java.time.Duration;
import org.evencast.server.adapt.Audience;

/**
 * What all channels share.
 *
 * @param bitsPerSecond the cap on everything sent, headers included
 * @param repairShare the most of the rate that repairs may take
 * @param burstNs the pacer's depth: how much of the rate may leave at once
 * @param adapts whether the rate follows the stations' reports, below the cap
 */
public record LinkSettings(
    long bitsPerSecond, double repairShare, long burstNs, boolean adapts, Audience audience) {
  public static final double DEFAULT_REPAIR_SHARE = 0.3;
  public static final Duration DEFAULT_BURST = Duration.ofNanos(500_000);

  /** A one-off transfer is over only when its slowest receiver is done, so repairs come first. */
  private static final double ONE_OFF_REPAIR_SHARE = 0.9;

  /** A service's link, with the defaults. */
  public static LinkSettings service(long bitsPerSecond, boolean adapts) {
    return new LinkSettings(
        bitsPerSecond, DEFAULT_REPAIR_SHARE, DEFAULT_BURST.toNanos(), adapts, Audience.SERVICE);
  }

  public static LinkSettings oneOff(long bitsPerSecond, boolean adapts) {
    return new LinkSettings(
        bitsPerSecond, ONE_OFF_REPAIR_SHARE, DEFAULT_BURST.toNanos(), adapts, Audience.EVERYONE);
  }

  double bytesPerSecond() {
    return bitsPerSecond / 8.0;
  }
}
