package org.evencast.common.http;

import org.evencast.common.units.Rate;
import org.evencast.common.util.TokenBucket;

/**
 * Shares a server's rate among its connections, chunk by chunk. Confined to the server's thread.
 */
final class ReplyThrottle {
  /** Stands for the headers, so that empty answers are limited too. */
  private static final int CHUNK_OVERHEAD = 300;

  private final TokenBucket bucket = new TokenBucket(1, 0, System.nanoTime());
  private int chunkBytes;

  void setRate(Rate rate) {
    // About 5 ms of the rate, which keeps bursts small on a link that live data may share.
    chunkBytes = (int) Math.max(4096, Math.min(128 << 10, rate.bytesPerSecond() / 200));
    bucket.resize(rate.bytesPerSecond(), 2.0 * chunkBytes, System.nanoTime());
  }

  int chunkBytes() {
    return chunkBytes;
  }

  /** Books a chunk behind those already booked, and returns how long it must wait. */
  long reserve(int bytes) {
    long nowNs = System.nanoTime();
    long readyNs = bucket.readyAt(bytes, nowNs);
    bucket.take(bytes + CHUNK_OVERHEAD);
    return readyNs - nowNs;
  }
}
