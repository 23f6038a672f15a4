package org.evencast.server.cluster;

import java.time.Duration;

/**
 * The right to send, as one node holds it. No two clocks are compared: the holder counts from
 * before its last renewal was committed, and a successor from after it has seen that renewal, for
 * longer. Thread-safe.
 */
public final class SendingLease {
  /** How long others wait for a renewal. With the time to take over, it stays within 5 s. */
  public static final Duration LENGTH = Duration.ofSeconds(3);

  /** The rest of the length covers packets on their way out, and clocks of unequal speed. */
  private static final long SENDS_NS = Duration.ofMillis(2500).toNanos();

  /** The term of a node that does not hold the lease. */
  public static final long NONE = 0;

  private record Hold(long term, long renewedNs) {}

  private volatile Hold hold = new Hold(NONE, 0);

  /** The term that this node has won and not yet seen end, or {@link #NONE}. */
  public long term() {
    return hold.term;
  }

  public boolean allows(long term, long nowNs) {
    Hold now = hold;
    return term != NONE && now.term == term && nowNs - now.renewedNs < SENDS_NS;
  }

  synchronized void begin(long term, long nowNs) {
    hold = new Hold(term, nowNs);
  }

  synchronized void renew(long term, long nowNs) {
    if (hold.term == term) {
      begin(term, nowNs);
    }
  }

  /** Returns whether that term was held. */
  synchronized boolean end(long term) {
    boolean held = term != NONE && hold.term == term;
    if (held) {
      hold = new Hold(NONE, 0);
    }
    return held;
  }
}
