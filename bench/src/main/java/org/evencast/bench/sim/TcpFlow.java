package org.evencast.bench.sim;

import java.util.SplittableRandom;
import org.evencast.bench.simhost.Events;

/** An endless download through the bottleneck, with the window of CUBIC (RFC 9438, section 4). */
final class TcpFlow {
  private static final int FRAME_BYTES = 1514;
  private static final double BETA = 0.7;
  private static final double C = 0.4;
  private static final double RENO_GAIN = 3 * (1 - BETA) / (1 + BETA);

  /** Without some noise, the two flows' packets would fall into a fixed order at the queue. */
  private static final long JITTER_NS = 300_000;

  /** What has passed the bottleneck. */
  long bytes;

  private final Events events;
  private final Bottleneck bottleneck;
  private final long roundTripNs;
  private final SplittableRandom random;
  private double window = 10;
  private double renoWindow;

  /** The window at the last loss; 0 during slow start. */
  private double lossWindow;

  private long lossNs;
  private int inFlight;

  TcpFlow(Events events, Bottleneck bottleneck, long roundTripNs, SplittableRandom random) {
    this.events = events;
    this.bottleneck = bottleneck;
    this.roundTripNs = roundTripNs;
    this.random = random;
  }

  void send() {
    for (; inFlight < (int) window; inFlight++) {
      long sentNs = events.now();
      long passedNs = bottleneck.pass(FRAME_BYTES, sentNs);
      boolean lost = passedNs == Bottleneck.DROPPED;
      // A loss shows when the packets behind it are acknowledged.
      long knownNs = (lost ? bottleneck.pass(0, sentNs) : passedNs) + roundTripNs;
      events.at(knownNs + random.nextLong(JITTER_NS), () -> onOutcome(sentNs, lost));
    }
  }

  private void onOutcome(long sentNs, boolean lost) {
    inFlight--;
    bytes += lost ? 0 : FRAME_BYTES;
    // What was sent before the last reduction neither grows the window nor cuts it again.
    if (sentNs >= lossNs && lost) {
      lossWindow = window < lossWindow ? window * (1 + BETA) / 2 : window;
      window = Math.max(2, window * BETA);
      renoWindow = window;
      lossNs = events.now();
    } else if (sentNs >= lossNs) {
      window += lossWindow == 0 ? 1 : growth();
    }
    send();
  }

  private double growth() {
    double t = (events.now() - lossNs) / 1e9 - Math.cbrt(lossWindow * (1 - BETA) / C);
    renoWindow += RENO_GAIN / window;
    double target = Math.min(1.5 * window, C * t * t * t + lossWindow);
    return Math.max(Math.max(0, renoWindow - window), (target - window) / window);
  }
}
