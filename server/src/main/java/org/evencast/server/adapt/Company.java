package org.evencast.server.adapt;

/**
 * Tells whether other traffic shares a bottleneck. If none does, the queue is empty while we send
 * below the capacity, and it overflows at the same rate each time.
 */
final class Company {
  /** Samples in a row with a queue that is not ours. */
  private static final int QUEUED_SAMPLES = 8;

  /** A queue that had to be drained counts as so many: a fall of the capacity can cause two. */
  private static final int SAMPLES_PER_DRAIN = 3;

  /** Overflows in a row, each this far from the rate of the one before. */
  private static final int SHIFTS = 2;

  private static final double SHIFT = 0.03;

  private int queuedSamples;
  private int shifts;

  /** Takes a sample that was sent below the capacity. */
  void onRestraint(QueueDelay queue) {
    queuedSamples = queue.isLasting() ? queuedSamples + 1 : 0;
  }

  void onDrain() {
    queuedSamples += SAMPLES_PER_DRAIN;
  }

  /** {@code change} is the rate of this overflow, as a multiple of the capacity so far. */
  void onOverflow(double change) {
    shifts = Math.abs(change - 1) > SHIFT ? shifts + 1 : 0;
  }

  boolean isThere() {
    return queuedSamples >= QUEUED_SAMPLES || shifts >= SHIFTS;
  }
}
