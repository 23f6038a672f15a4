package org.evencast.server.core;

import org.evencast.common.util.TokenBucket;

/**
 * Spaces batches of packets evenly. A shallow bucket, a little above the rate, bounds every burst.
 * A deeper one, a little below it, lets a short stall be made up gently: its depth and a second of
 * its refill are together exactly a second of the rate.
 */
final class Pacer {
  private static final double PEAK_FACTOR = 1.04;
  private static final double CREDIT_SECONDS = 0.01;

  /** Of the depth. The rest absorbs the usual lateness of a timer. */
  private static final double ON_TIME_SHARE = 0.85;

  /** Of a batch. All of it would also forfeit what is earned while a batch is written in time. */
  private static final double UNEARNED_SHARE = 0.75;

  private final TokenBucket peak;
  private final TokenBucket average;
  private double onTimeBytes;
  private double catchUpBytes;
  private int unflushedBytes;

  /** It allows nothing until it is configured. */
  Pacer(long nowNs) {
    peak = new TokenBucket(0, 0, nowNs);
    average = new TokenBucket(0, 0, nowNs);
  }

  void configure(double bytesPerSecond, long burstNs, int packetBytes, long nowNs) {
    double depth = Math.max(2.0 * packetBytes, bytesPerSecond * (double) burstNs / 1e9);
    double credit = Math.max(depth, bytesPerSecond * CREDIT_SECONDS);
    peak.resize(bytesPerSecond * PEAK_FACTOR, depth, nowNs);
    average.resize(Math.max(bytesPerSecond / 2, bytesPerSecond - credit), credit, nowNs);
    // On time, a batch nearly fills the bucket, since each wake-up costs CPU. What a late timer
    // loses stays as credit, and then batches of half that size make it up even if they are late
    // too.
    onTimeBytes = depth * ON_TIME_SHARE;
    catchUpBytes = depth / 2 + 1;
  }

  /** How many bytes may leave now. */
  int allowance(long nowNs) {
    return (int) Math.min(peak.available(nowNs), average.available(nowNs));
  }

  void spend(int bytes) {
    peak.take(bytes);
    average.take(bytes);
    unflushedBytes += bytes;
  }

  /**
   * The batch has reached the kernel. If the thread was held up on the way, the bucket has refilled
   * meanwhile, and the next batch would follow this one too closely.
   */
  void flushed(long nowNs) {
    peak.trim(peak.depth() - unflushedBytes * UNEARNED_SHARE, nowNs);
    unflushedBytes = 0;
  }

  /** Time in which there was nothing to send earns no credit. */
  void resume(long nowNs) {
    average.trim(peak.depth(), nowNs);
  }

  long nextBatchAt(long nowNs) {
    return Math.max(peak.readyAt(catchUpBytes, nowNs), average.readyAt(onTimeBytes, nowNs));
  }
}
