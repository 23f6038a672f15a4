package org.evencast.server.core;

/** The odds of independent packet loss. */
final class Binomial {
  private Binomial() {}

  /** The chance that more than {@code most} of {@code packets} are lost. */
  static double above(int packets, double loss, int most) {
    double term = Math.pow(1 - loss, packets);
    double atMost = 0;
    for (int lost = 0; lost <= Math.min(most, packets); lost++) {
      atMost += term;
      term *= (packets - lost) / (lost + 1.0) * loss / (1 - loss);
    }
    return 1 - atMost;
  }

  /** The fewest extra packets with which {@code needed} arrive, at no more than that risk. */
  static int margin(int needed, double loss, double risk) {
    int extra = 0;
    while (above(needed + extra, loss, extra) > risk && extra < 255) {
      extra++;
    }
    return extra;
  }
}
