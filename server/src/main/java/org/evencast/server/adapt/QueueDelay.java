package org.evencast.server.adapt;

/**
 * How long heartbeats wait in queues on their way to one station: their transit time above the
 * least. The two clocks need not agree, since their offset is in both. The round trip would not do
 * instead, since it also has the queues of the way back.
 */
final class QueueDelay {
  /** The least round trip is of this period and the one before, so it follows a longer route. */
  private static final long PERIOD_US = 300_000_000;

  /** Less than this is the noise of an idle path. */
  private static final double SLIGHT_SECONDS = 0.001;

  /** More than this, at two heartbeats in a row, is more than noise. */
  private static final double LASTING_SECONDS = 0.002;

  /** And more than this is no mere pause of a host. */
  private static final double STANDING_SECONDS = 0.015;

  private double leastTrip = Double.MAX_VALUE;
  private double leastTripBefore = Double.MAX_VALUE;
  private long periodUs;
  private double leastTransit = Double.MAX_VALUE;
  private double latest;
  private double previous;

  /** How far a delay lies from the line through the two before it, on average. */
  private double jitter;

  private double step;

  void add(long transitUs, double roundTripSeconds, long clockUs) {
    if (clockUs - periodUs > PERIOD_US) {
      leastTripBefore = clockUs - periodUs > 2 * PERIOD_US ? Double.MAX_VALUE : leastTrip;
      leastTrip = Double.MAX_VALUE;
      periodUs = clockUs;
    }
    double transit = transitUs / 1e6;
    leastTrip = Math.min(leastTrip, roundTripSeconds);
    // No queue is longer than what the round trip has gained. The rest is a drift of the clocks.
    double gained = roundTripSeconds - Math.min(leastTrip, leastTripBefore);
    leastTransit = Math.max(Math.min(leastTransit, transit), transit - gained);
    previous = latest;
    latest = transit - leastTransit;
    // One wild value, such as a queue that fills at once, must not pass for noise.
    double surprise = Math.min(Math.abs(latest - previous - step), 2 * jitter + SLIGHT_SECONDS);
    jitter += (surprise - jitter) / 16;
    step = latest - previous;
  }

  double seconds() {
    return latest;
  }

  /** Whether either of the last two heartbeats met a queue at all. */
  boolean isPresent() {
    return Math.max(latest, previous) > SLIGHT_SECONDS + noise();
  }

  /** Whether both met one. */
  boolean isLasting() {
    return Math.min(latest, previous) > LASTING_SECONDS + noise();
  }

  /** Whether both met a long one. */
  boolean isStanding() {
    return Math.min(latest, previous) > STANDING_SECONDS + noise();
  }

  /** A noisy path's usual delay lies well above its least. A little jitter may be a short queue. */
  private double noise() {
    return jitter + 2 * Math.max(0, jitter - LASTING_SECONDS);
  }
}
