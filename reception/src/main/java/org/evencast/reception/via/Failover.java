package org.evencast.reception.via;

import java.util.Arrays;

/**
 * Decides how many of the ways are open. They open in order as each falls silent, and the better
 * ones stay open, which costs nothing while they are silent and shows when they return. A way
 * closes only once a better one has worked for a while, so going back loses no packet.
 */
final class Failover {
  /** Four announcements in a row, or two heartbeats of an idle channel. */
  static final long SILENCE_NS = 2_500_000_000L;

  static final long PROOF_NS = 3_000_000_000L;

  private final long[] heardNs;
  private final long[] steadySinceNs;
  private int open = 1;
  private long openedNs;

  Failover(int ways, long nowNs) {
    heardNs = new long[ways];
    steadySinceNs = new long[ways];
    Arrays.fill(heardNs, nowNs - SILENCE_NS);
    openedNs = nowNs;
  }

  void heard(int way, long nowNs) {
    if (!isAlive(way, nowNs)) {
      steadySinceNs[way] = nowNs;
    }
    heardNs[way] = nowNs;
  }

  /** Starts again from the first way: while no group was joined, silence proved nothing. */
  void idle(long nowNs) {
    open = 1;
    openedNs = nowNs;
  }

  /** The first way that is heard, or -1. */
  int best(long nowNs) {
    for (int way = 0; way < open; way++) {
      if (isAlive(way, nowNs)) {
        return way;
      }
    }
    return -1;
  }

  /** How many ways, from the first, should now be open. */
  int review(long nowNs) {
    for (int way = 0; way < open - 1; way++) {
      if (isAlive(way, nowNs) && heardNs[way] - steadySinceNs[way] >= PROOF_NS) {
        open = way + 1;
      }
    }
    if (best(nowNs) < 0 && open < heardNs.length && nowNs - openedNs >= SILENCE_NS) {
      open++;
      openedNs = nowNs;
    }
    return open;
  }

  private boolean isAlive(int way, long nowNs) {
    return nowNs - heardNs[way] < SILENCE_NS;
  }
}
