package org.evencast.server.core;

/**
 * What all channels share.
 *
 * @param bitsPerSecond the cap on everything sent, headers included
 * @param repairShare the most of that rate that repairs may take
 */
public record LinkSettings(long bitsPerSecond, double repairShare) {
  public static final double DEFAULT_REPAIR_SHARE = 0.3;

  double bytesPerSecond() {
    return bitsPerSecond / 8.0;
  }
}
