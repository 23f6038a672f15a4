package org.evencast.client.core;

/** Measures a stream's loss: the random part from sequence numbers, the total from heartbeats. */
final class LossMeter {
  /** A longer run of losses is an outage, against which a little more parity would not help. */
  private static final int LONGEST_RUN = 32;

  /** The counts are halved past this many packets, or sooner on a slow channel. */
  private static final int WINDOW = 40_000;

  private static final int SLOW_WINDOW = 2000;
  private static final long SLOW_WINDOW_NS = 10_000_000_000L;

  /** Keeps the first few packets from reading as a very high loss. */
  private static final int LEAST_SAMPLE = 200;

  private int highest;

  /** A bit for each of the 64 sequence numbers up to the highest, set if it has arrived. */
  private long seen;

  private int expected;
  private int lost;
  private long halvedNs;
  private long received;
  private long lastSent = Long.MAX_VALUE;
  private long balance;

  void onPacket(int sequence) {
    received++;
    int ahead = (short) (sequence - highest);
    if (seen == 0 || ahead > LONGEST_RUN || ahead <= -Long.SIZE) {
      highest = sequence;
      seen = -1;
    } else if (ahead > 0) {
      highest = sequence;
      seen = seen << ahead | 1;
      expected += ahead;
      lost += ahead - 1;
    } else if ((seen & 1L << -ahead) == 0) {
      seen |= 1L << -ahead;
      lost = Math.max(0, lost - 1);
    }
  }

  /** A heartbeat says that {@code sent} packets went before it. Returns how many more are lost. */
  long onHeartbeat(long sent, long nowNs) {
    if (expected > WINDOW || (expected > SLOW_WINDOW && nowNs - halvedNs > SLOW_WINDOW_NS)) {
      expected /= 2;
      lost /= 2;
      halvedNs = nowNs;
    }
    // Packets that overtook a heartbeat are a credit against the next one.
    balance = sent < lastSent ? 0 : balance + sent - lastSent - received;
    lastSent = sent;
    received = 0;
    long newlyLost = Math.max(0, balance);
    balance = Math.max(-Long.SIZE, balance - newlyLost);
    return newlyLost;
  }

  /** The host dropped these itself. Parity against that would only add to its load. */
  void forgive(long packets) {
    lost = (int) Math.max(0, lost - packets);
  }

  double loss() {
    return Math.min(1, (double) lost / Math.max(LEAST_SAMPLE, expected));
  }

  int sample() {
    return expected;
  }
}
