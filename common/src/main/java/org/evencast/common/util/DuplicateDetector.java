package org.evencast.common.util;

import java.util.zip.CRC32;
import java.util.zip.CRC32C;

/**
 * Recognises a datagram that has just arrived by another route, by a fingerprint of its bytes. One
 * that repeats on its own route is no duplicate: its sender meant that. Confined to one thread.
 */
public final class DuplicateDetector {
  /** Room for two seconds at 300 Mb/s and as much again, in 2 MB. */
  private static final int BUCKETS = 1 << 15;

  private static final int WAYS = 4;
  private static final int MEMORY_MS = 2000;

  /** Pairs of a fingerprint, and of the time and route. The newest of a bucket comes first. */
  private final long[] table = new long[2 * WAYS * BUCKETS];

  private final CRC32 low = new CRC32();
  private final CRC32C high = new CRC32C();

  /**
   * Notes a datagram.
   *
   * @param flow tells apart groups, between which equal datagrams are no duplicates
   * @return the route by which it came first: {@code route} itself unless it is a duplicate
   */
  public int firstRoute(byte[] data, int offset, int length, int flow, int route, long nowNs) {
    low.reset();
    low.update(data, offset, length);
    high.reset();
    high.update(data, offset, length);
    long print = (high.getValue() << 32 | low.getValue()) + (flow + 1L) * 0x9E3779B97F4A7C15L;
    int bucket = 2 * WAYS * (int) (print & (BUCKETS - 1));
    int nowMs = (int) (nowNs / 1_000_000);
    int at = bucket;
    while (table[at] != print && at < bucket + 2 * (WAYS - 1)) {
      at += 2;
    }
    int ageMs = nowMs - (int) (table[at + 1] >> 32);
    if (table[at] == print && ageMs >= 0 && ageMs < MEMORY_MS && (int) table[at + 1] != route) {
      return (int) table[at + 1];
    }
    System.arraycopy(table, bucket, table, bucket + 2, at - bucket);
    table[bucket] = print;
    table[bucket + 1] = (long) nowMs << 32 | Integer.toUnsignedLong(route);
    return route;
  }
}
