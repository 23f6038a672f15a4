package org.evencast.bench.histories;

import java.util.List;
import java.util.SplittableRandom;

/** The draws that scenarios are made of. */
record Dice(SplittableRandom random) {
  static final long MS = 1_000_000;
  static final long SECOND = 1000 * MS;

  boolean chance(double probability) {
    return random.nextDouble() < probability;
  }

  /** Both ends are included. */
  int between(int least, int most) {
    return random.nextInt(least, most + 1);
  }

  /** Each power of ten is as likely as any other. */
  int scaled(int least, int most) {
    return (int) (least * Math.pow((double) most / least, random.nextDouble()));
  }

  /** A time of so many milliseconds, drawn as by {@link #scaled}, in nanoseconds. */
  long millis(int least, int most) {
    return scaled(least, most) * MS + random.nextLong(MS);
  }

  <T> T oneOf(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
