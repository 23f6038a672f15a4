package org.evencast.relay.core;

import java.util.ArrayDeque;
import org.evencast.common.metrics.Counters;
import org.evencast.common.util.TokenBucket;
import org.jspecify.annotations.Nullable;

/**
 * The queue and pacer of one outlet.
 *
 * <p>A relay that was kept from running finds a backlog of packets, which it must not pass on as a
 * burst. So packets leave at most a tenth faster than the flow usually runs. A flow that is new, or
 * has grown, is followed at once. An even flow finds tokens waiting and is not delayed.
 */
final class PacedQueue {
  private static final double HEADROOM = 1.1;

  /** A backlog older than this is worked off faster than the flow usually runs. */
  private static final long PATIENCE_NS = 100_000_000;

  /** A recent rate this many times the usual one is more than such a backlog can explain. */
  private static final double NEW_FLOW_FACTOR = 2.5;

  /** A little above the largest batch of an Evencast server, so that those pass whole. */
  private static final double BUCKET_SECONDS = 0.0006;

  private static final int SMALLEST_BUCKET = 4 * 1514;

  /**
   * Queues share their packets and drop the oldest, so all of them together hold no more than what
   * arrived in this time.
   */
  private static final long LONGEST_WAIT_NS = 500_000_000;

  private static final int MAX_QUEUED_BYTES = 32 << 20;

  /** How soon to look again at an outlet that is not writable. */
  private static final long RETRY_NS = 2_000_000;

  @SuppressWarnings("ArrayRecordComponent") // Never compared, and never changed.
  private record Waiting(byte[] packet, long sinceNs) {}

  final RelayOutlet outlet;

  private final ArrayDeque<Waiting> queue = new ArrayDeque<>();
  private final Counters<RelayCounter> counters;
  private final int overheadBytes;

  private final @Nullable TokenBucket shared;
  private final TokenBucket bucket;
  private final ArrivalRate arrivals;
  private long queuedBytes;
  private double capBytesPerSecond;

  /** {@code shared} is the cap that this outlet has in common with others, if any. */
  PacedQueue(
      RelayOutlet outlet,
      int overheadBytes,
      double capBytesPerSecond,
      @Nullable TokenBucket shared,
      Counters<RelayCounter> counters,
      long nowNs) {
    this.outlet = outlet;
    this.overheadBytes = overheadBytes;
    this.capBytesPerSecond = capBytesPerSecond;
    this.shared = shared;
    this.counters = counters;
    bucket = new TokenBucket(capBytesPerSecond, SMALLEST_BUCKET, nowNs);
    arrivals = new ArrivalRate(nowNs);
  }

  static double depthFor(double bytesPerSecond) {
    return Math.max(SMALLEST_BUCKET, bytesPerSecond * BUCKET_SECONDS);
  }

  void setCap(double bytesPerSecond) {
    capBytesPerSecond = bytesPerSecond;
  }

  boolean isEmpty() {
    return queue.isEmpty();
  }

  void offer(byte[] packet, long nowNs) {
    arrivals.add(cost(packet), nowNs);
    queue.add(new Waiting(packet, nowNs));
    queuedBytes += cost(packet);
    dropStale(nowNs);
  }

  /** Sets the pace for the packets that are about to leave. */
  void adjust(long nowNs) {
    dropStale(nowNs);
    double recent = arrivals.recentBytesPerSecond(nowNs);
    double usual = arrivals.usualBytesPerSecond();
    double rate =
        HEADROOM * recent + (queuedBytes + SMALLEST_BUCKET) / ArrivalRate.SMOOTHING_SECONDS;
    boolean patient = queue.isEmpty() || nowNs - queue.getFirst().sinceNs < PATIENCE_NS;
    if (patient && recent < NEW_FLOW_FACTOR * usual) {
      rate = Math.min(rate, HEADROOM * usual);
    }
    rate = Math.min(rate, capBytesPerSecond);
    bucket.resize(rate, depthFor(rate), nowNs);
  }

  /** When the next packet may leave. */
  long dueAt(long nowNs) {
    if (!outlet.isWritable()) {
      return nowNs + RETRY_NS;
    }
    long dueNs = bucket.readyAt(0, nowNs);
    return shared == null ? dueNs : Math.max(dueNs, shared.readyAt(0, nowNs));
  }

  void sendOne() {
    byte[] packet = take();
    bucket.take(cost(packet));
    if (shared != null) {
      shared.take(cost(packet));
    }
    counters.addConfined(RelayCounter.PACKETS_SENT, 1);
    counters.addConfined(RelayCounter.BYTES_SENT, cost(packet));
    outlet.send(packet);
  }

  private void dropStale(long nowNs) {
    while (queuedBytes > MAX_QUEUED_BYTES
        || (!queue.isEmpty() && nowNs - queue.getFirst().sinceNs > LONGEST_WAIT_NS)) {
      take();
      counters.addConfined(RelayCounter.PACKETS_DROPPED, 1);
    }
  }

  private byte[] take() {
    byte[] packet = queue.remove().packet;
    queuedBytes -= cost(packet);
    return packet;
  }

  private int cost(byte[] packet) {
    return packet.length + overheadBytes;
  }
}
