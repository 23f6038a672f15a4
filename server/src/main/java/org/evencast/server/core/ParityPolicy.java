package org.evencast.server.core;

import java.util.Arrays;
import org.evencast.wire.Norm;

/** Decides how much parity goes with a block, unasked and in a repair. */
final class ParityPolicy {
  /** Past this, more parity only adds to whatever congests the path. */
  private static final double MAX_LOSS = 0.25;

  /** How often one station may have to ask for a block, or ask for it twice. */
  private static final double ASKING_RISK = 0.1;

  private final int[] unasked = new int[Norm.MAX_SYMBOLS];
  private final int[] margins = new int[Norm.MAX_SYMBOLS + 1];
  private Protection protection = Protection.AUTO;
  private int stations;
  private double loss;

  ParityPolicy() {
    forget();
  }

  void configure(Protection wanted) {
    protection = wanted;
    forget();
  }

  /** Follows {@code count} reporting stations, most of which lose no more than {@code share}. */
  void follow(int count, double share) {
    double capped = Math.min(share, MAX_LOSS);
    if (count != stations || capped != loss) {
      stations = count;
      loss = capped;
      forget();
    }
  }

  long spreadNs() {
    return protection.spreadNs();
  }

  /** An INFO counts as a block of one, whose parity is its copies. */
  int unasked(int blockLength) {
    if (unasked[blockLength] < 0) {
      unasked[blockLength] = choose(blockLength);
    }
    return unasked[blockLength];
  }

  /** What to add to a repair of {@code needed} symbols, so that one round usually suffices. */
  int margin(int needed) {
    if (margins[needed] < 0) {
      // A long repair serves many stations at once, and a second round would wake them all.
      double risk = needed > 16 ? risk() : ASKING_RISK;
      margins[needed] = Binomial.margin(needed, loss, risk);
    }
    return margins[needed];
  }

  private int choose(int blockLength) {
    if (protection.fixedShare() != null || stations == 0) {
      return protection.unreportedParity(blockLength);
    }
    return Math.max(
        protection.survivalParity(blockLength), Binomial.margin(blockLength, loss, risk()));
  }

  /**
   * The accepted chance that a station lacks a block. It falls as stations are added: if one of
   * them is likely to ask, the parity would have to be sent anyway.
   */
  private double risk() {
    return Math.min(ASKING_RISK, 1.0 / Math.max(1, stations));
  }

  private void forget() {
    Arrays.fill(unasked, -1);
    Arrays.fill(margins, -1);
  }
}
