package org.evencast.client.core;

/**
 * Notices a path that lets only short packets through: heartbeat follows heartbeat, each counts
 * packets that never came, and no packet of full size arrives. A group's streams share one, since
 * an earlier stream may never send such a packet again.
 */
final class MtuDetector {
  private static final long SECOND_NS = 1_000_000_000;

  /** After a longer gap, heartbeats were lost too, and that is an outage. */
  private static final long LONGEST_GAP_NS = 3 * SECOND_NS / 2;

  private static final long LEAST_NS = 5 * SECOND_NS;

  /** On a channel that has fallen idle, nothing shows whether the path is mended. */
  private static final long MEMORY_NS = 600 * SECOND_NS;

  private static final int LEAST_LOST = 20;
  private static final int LEAST_HEARTBEATS = 3;

  private long firstLossNs;
  private long lastLossNs;
  private long lost;
  private long arrived;
  private long arrivedSinceHeartbeat;
  private int heartbeats;

  void onPacket(boolean fullSize) {
    if (fullSize) {
      reset();
    } else {
      arrivedSinceHeartbeat++;
    }
  }

  /** {@code gapNs} is the time since the same stream's heartbeat before. */
  void onHeartbeat(long newlyLost, long gapNs, long nowNs) {
    if (heartbeats > 0 && nowNs - lastLossNs > MEMORY_NS) {
      reset();
    }
    if (newlyLost > 0 && gapNs <= LONGEST_GAP_NS) {
      firstLossNs = heartbeats++ == 0 ? nowNs : firstLossNs;
      lastLossNs = nowNs;
      lost += newlyLost;
      arrived += arrivedSinceHeartbeat;
    }
    arrivedSinceHeartbeat = 0;
  }

  private boolean isSuspected() {
    return heartbeats >= LEAST_HEARTBEATS && lost >= Math.max(LEAST_LOST, arrived);
  }

  /** Whether the suspicion has lasted too long for a burst of loss. */
  boolean isConfirmed(long nowNs) {
    return isSuspected() && nowNs - firstLossNs >= LEAST_NS;
  }

  private void reset() {
    heartbeats = 0;
    lost = 0;
    arrived = 0;
  }
}
