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

  /** More lost packets than this beyond the expected are an outage or an overload, and no burst. */
  private static final double LONGEST_BURST = 64;

  /** Losses count as single until about so many have shown otherwise. */
  private static final double ASSUMED_SINGLE_LOSSES = 10;

  /** A burst's length has a longer tail than the deviation shows: about five times its mean. */
  private static final double TAIL = 2.5;

  private double packets;
  private double lost;

  /** The sum of the squares by which samples have lost more or less than expected. */
  private double squares;

  /** Takes a sample in which the rate is believed to have done no harm. */
  void learn(Sample sample, QueueDelay queue) {
    double memory = Math.max(MEMORY_PACKETS, MEMORY_SAMPLES * sample.packets());
    double kept = 1 - sample.packets() / memory;
    double surprise = Math.min(LONGEST_BURST, surprise(sample));
    // A queue that overflows drops in bursts too, and must not hide behind them.
    squares = kept * squares + (queue.isPresent() ? sample.lost() : surprise * surprise);
    packets = kept * packets + sample.packets();
    lost = kept * lost + sample.lost();
  }

  /** Forgets all but this sample. */
  void restart(Sample sample) {
    packets = sample.packets();
    lost = sample.lost();
    squares = 0;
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
    double variance = burstiness() * expected * (1 + count / Math.max(count, packets));
    return surprise(sample) > DEVIATIONS * Math.sqrt(variance) + TAIL * (burstiness() - 1) + 2;
  }

  boolean isBursty() {
    return burstiness() >= 2;
  }

  /** Whether a burst could have cost the sample what it lost. */
  boolean mayBeBurst(Sample sample) {
    return surprise(sample) <= LONGEST_BURST;
  }

  /** How many more packets it has lost than expected. */
  double surprise(Sample sample) {
    return sample.lost() - sample.packets() * share();
  }

  /** The variance of the loss over its mean: 1 for single losses, and 7 for bursts of about 4. */
  private double burstiness() {
    return Math.max(1, (squares + ASSUMED_SINGLE_LOSSES) / (lost + ASSUMED_SINGLE_LOSSES));
  }

  /** Whether a sample of this length is most likely to lose nothing. */
  boolean isNegligibleIn(Sample sample) {
    return sample.packets() * share() < 0.25 && !isBursty();
  }
}
