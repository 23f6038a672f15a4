package org.evencast.server.adapt;

/**
 * The loop in which a station's reports steer the link, as it stands.
 *
 * @param roundTripSeconds that of the latest heartbeat and its report
 * @param reportSeconds the time between two reports
 * @param linkRate what the link may send now, in bytes a second; at most {@code ceiling}
 */
public record Loop(double roundTripSeconds, double reportSeconds, double linkRate, double ceiling) {
  private static final double TCP_SEGMENT = 1448;

  /** From a change of the rate until its effect is known. */
  double seconds() {
    return roundTripSeconds + 2 * reportSeconds;
  }

  /**
   * How long TCP takes on this path to win back the 30% of a rate that a loss costs it. CUBIC grows
   * as Reno does, or by its own curve if that is faster (RFC 9438, sections 4.2 and 4.3).
   */
  double tcpRecoverySeconds(double rate) {
    double segments = 0.3 * Math.max(0, rate) * roundTripSeconds / TCP_SEGMENT;
    return Math.min(segments / 0.53 * roundTripSeconds, Math.cbrt(segments / 0.4));
  }
}
