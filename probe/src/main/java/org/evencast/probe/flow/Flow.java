package org.evencast.probe.flow;

import java.util.Arrays;
import java.util.Objects;
import org.evencast.common.units.Rate;

/** The times and sizes of a flow's packets, and what follows from them. */
public final class Flow {
  /** Half an hour at 300 Mb/s, in 600 MB of heap. */
  public static final int MAX_PACKETS = 50_000_000;

  private static final int MAX_INTERVALS = 50_000_000;

  private long[] timesNs = new long[1024];
  private int[] sizes = new int[1024];
  private int packets;
  private long bytes;

  /** Appends a packet. A time that runs backwards counts as that of the packet before. */
  public void add(long timeNs, int size) {
    if (packets == MAX_PACKETS) {
      throw new IllegalStateException("a flow holds at most " + MAX_PACKETS + " packets");
    }
    if (packets == sizes.length) {
      int capacity = Math.min(MAX_PACKETS, 2 * packets);
      timesNs = Arrays.copyOf(timesNs, capacity);
      sizes = Arrays.copyOf(sizes, capacity);
    }
    timesNs[packets] = packets == 0 ? timeNs : Math.max(timeNs, timesNs[packets - 1]);
    sizes[packets++] = size;
    bytes += size;
  }

  public int packets() {
    return packets;
  }

  public long bytes() {
    return bytes;
  }

  public long timeNs(int packet) {
    return timesNs[Objects.checkIndex(packet, packets)];
  }

  public int size(int packet) {
    return sizes[Objects.checkIndex(packet, packets)];
  }

  /** From the first packet to the last. */
  public long durationNs() {
    return packets == 0 ? 0 : timesNs[packets - 1] - timesNs[0];
  }

  /** The part from {@code fromNs} up to {@code toNs}, both counted from the first packet. */
  public Flow between(long fromNs, long toNs) {
    Flow part = new Flow();
    for (int i = 0; i < packets; i++) {
      long offsetNs = timesNs[i] - timesNs[0];
      if (offsetNs >= fromNs && offsetNs < toNs) {
        part.add(timesNs[i], sizes[i]);
      }
    }
    return part;
  }

  /** Leaves out the last packet's bytes, whose time begins where the flow ends. */
  public Rate averageRate() {
    return durationNs() == 0 ? Rate.ZERO : rate(bytes - sizes[packets - 1], durationNs());
  }

  /** The highest rate over any stretch of this length, wherever it begins. */
  public Rate peakRate(long windowNs) {
    requirePositive(windowNs);
    long most = 0;
    long inWindow = 0;
    int oldest = 0;
    for (int i = 0; i < packets; i++) {
      inWindow += sizes[i];
      while (timesNs[i] - timesNs[oldest] >= windowNs) {
        inWindow -= sizes[oldest++];
      }
      most = Math.max(most, inWindow);
    }
    return rate(most, windowNs);
  }

  /** The bytes in each whole interval, counted from the first packet. */
  public long[] bytesPerInterval(long intervalNs) {
    requirePositive(intervalNs);
    long intervals = durationNs() / intervalNs;
    if (intervals > MAX_INTERVALS) {
      throw new IllegalArgumentException("the flow lasts over " + MAX_INTERVALS + " intervals");
    }
    long[] loads = new long[(int) intervals];
    for (int i = 0; i < packets; i++) {
      int interval = (int) ((timesNs[i] - timesNs[0]) / intervalNs);
      if (interval < loads.length) {
        loads[interval] += sizes[i];
      }
    }
    return loads;
  }

  /** The rate that this share of intervals, such as 0.999, stays at or under. */
  public Rate loadPercentile(long intervalNs, double share) {
    long[] loads = bytesPerInterval(intervalNs);
    if (loads.length == 0) {
      return Rate.ZERO;
    }
    Arrays.sort(loads);
    int rank = (int) Math.ceil(share * loads.length);
    return rate(loads[Math.min(loads.length, Math.max(1, rank)) - 1], intervalNs);
  }

  /** The smallest bucket, in bytes, with which a limiter of this rate drops none of the flow. */
  public long bucketNeeded(Rate limit) {
    double bytesPerNs = limit.bytesPerSecond() / 1e9;
    double owed = 0;
    double most = 0;
    for (int i = 0; i < packets; i++) {
      long gapNs = i == 0 ? 0 : timesNs[i] - timesNs[i - 1];
      owed = Math.max(0, owed - gapNs * bytesPerNs) + sizes[i];
      most = Math.max(most, owed);
    }
    return (long) Math.ceil(most);
  }

  private static Rate rate(long bytes, long nanos) {
    return new Rate(Math.round(bytes * 8e9 / nanos));
  }

  private static void requirePositive(long nanos) {
    if (nanos <= 0) {
      throw new IllegalArgumentException("an interval must be longer than zero");
    }
  }
}
