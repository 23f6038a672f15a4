package org.evencast.server.adapt;

/** The loss that a path has at any rate, as from a noisy link. Slowing down does not help it. */
final class LossFloor {
  /** How much is remembered: so many packets, or at a high rate so many samples. */
  private static final double MEMORY_PACKETS = 8000;

  private static final double MEMORY_SAMPLES = 8;

  private static final double FEWEST_PACKETS = 200;

  /** Chance alone passes this many standard deviations about once in a few thousand samples. */
  private static final double DEVIATIONS = 3.5;

  /** A path that loses more than this at any rate is taken for a congested one. */
  private static final double MOST = 0.5;

  private double packets;
  private double lost;

  /** Takes a sample in which the rate is believed to have done no harm. */
  void learn(Sample sample) {
    double memory = Math.max(MEMORY_PACKETS, MEMORY_SAMPLES * sample.packets());
    double kept = 1 - sample.packets() / memory;
    packets = kept * packets + sample.packets();
    lost = kept * lost + sample.lost();
  }

  /** Forgets all but this sample. */
  void restart(Sample sample) {
    packets = 0;
    lost = 0;
    learn(sample);
  }

  boolean isKnown() {
    return packets >= FEWEST_PACKETS;
  }

  /** At most {@link #MOST}. */
  double share() {
    return packets == 0 ? 0 : Math.min(MOST, lost / packets);
  }

  /** Whether the sample has more loss than chance explains. */
  boolean isExceededBy(Sample sample) {
    double count = (double) sample.packets();
    double expected = count * share();
    double variance = expected * (1 + count / Math.max(count, packets));
    return sample.lost() > expected + DEVIATIONS * Math.sqrt(variance) + 2;
  }

  /** Whether a sample of this length is most likely to lose nothing. */
  boolean isNegligibleIn(Sample sample) {
    return sample.packets() * share() < 0.25;
  }
}
