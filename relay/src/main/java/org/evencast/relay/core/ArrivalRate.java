package org.evencast.relay.core;

/**
 * How fast a flow arrives: just now, and usually. The backlog after a pause counts only as "just
 * now".
 */
final class ArrivalRate {
  static final double SMOOTHING_SECONDS = 0.05;

  private static final long WINDOW_NS = 50_000_000;

  /** For each window: the usual rate halves in about ten seconds without confirmation. */
  private static final double FADING = 0.9965;

  private double recent;
  private long averagedNs;
  private double usual;
  private long windowNs;
  private long windowBytes;
  private long earlierWindowBytes;

  ArrivalRate(long nowNs) {
    averagedNs = nowNs;
    windowNs = nowNs;
  }

  void add(int bytes, long nowNs) {
    advance(nowNs);
    recent += bytes / SMOOTHING_SECONDS;
    windowBytes += bytes;
  }

  double recentBytesPerSecond(long nowNs) {
    advance(nowNs);
    return recent;
  }

  double usualBytesPerSecond() {
    return usual;
  }

  private void advance(long nowNs) {
    if (nowNs > averagedNs) {
      recent *= Math.exp((averagedNs - nowNs) / 1e9 / SMOOTHING_SECONDS);
      averagedNs = nowNs;
    }
    long windows = (nowNs - windowNs) / WINDOW_NS;
    if (windows > 0) {
      // A backlog inflates only one window, so a rate counts once two in a row have reached it.
      double held = Math.min(windowBytes, earlierWindowBytes) * 1e9 / WINDOW_NS;
      usual = Math.max(held, usual) * Math.pow(FADING, (double) windows);
      earlierWindowBytes = windows == 1 ? windowBytes : 0;
      windowBytes = 0;
      windowNs += windows * WINDOW_NS;
    }
  }
}
