package org.evencast.probe.flow;

import java.util.Arrays;
import java.util.OptionalLong;
import java.util.stream.DoubleStream;

/**
 * Finds the period at which a flow bursts.
 *
 * <p>A period must pass two tests. The load must repeat itself after that time and not after half
 * of it, which the autocovariance shows even under jitter or beside other traffic. And within a
 * typical period the flow must run well ahead of its own average, for an even flow repeats too.
 */
public final class BurstPeriod {
  private static final long BIN_NS = 250_000;
  private static final int SHORTEST_BINS = 8;
  private static final int LONGEST_BINS = 2_000;
  private static final int LEAST_PERIODS = 10;

  /** The work grows with the time examined, and more of it would tell nothing new. */
  private static final long EXAMINED_NS = 20_000_000_000L;

  private final Flow flow;
  private final int longestLag;
  private final double[] covariance;

  private BurstPeriod(Flow flow) {
    this.flow = flow;
    long[] loads = flow.bytesPerInterval(BIN_NS);
    double mean = Arrays.stream(loads).average().orElse(0);
    double[] centred = Arrays.stream(loads).mapToDouble(load -> load - mean).toArray();
    longestLag = Math.min(LONGEST_BINS, loads.length / LEAST_PERIODS);
    covariance = new double[Math.min(loads.length, longestLag * 3 / 2 + 4)];
    for (int lag = 0; lag < covariance.length; lag++) {
      double sum = 0;
      for (int i = lag; i < centred.length; i++) {
        sum += centred[i] * centred[i - lag];
      }
      covariance[lag] = sum / (centred.length - lag);
    }
  }

  /** The shortest period from 2 to 500 ms, if the flow has one and lasts ten of them. */
  public static OptionalLong periodNs(Flow flow) {
    if (flow.durationNs() <= EXAMINED_NS) {
      return new BurstPeriod(flow).search();
    }
    long fromNs = Math.max(0, flow.timeNs(flow.packets() / 2) - flow.timeNs(0) - EXAMINED_NS / 2);
    return new BurstPeriod(flow.between(fromNs, fromNs + EXAMINED_NS)).search();
  }

  private OptionalLong search() {
    int lag = SHORTEST_BINS;
    while (lag <= longestLag) {
      if (repeatsAfter(lag)) {
        double peak = peakNear(lag);
        long periodNs = Math.round(peak * BIN_NS);
        if (runsAhead(periodNs)) {
          return OptionalLong.of(periodNs);
        }
        lag = Math.max(lag, (int) (peak * 1.1));
      }
      lag++;
    }
    return OptionalLong.empty();
  }

  private boolean repeatsAfter(int lag) {
    int width = lag / 4;
    double whole = blurred(0, width);
    double between = blurred(lag / 2, width);
    return between < 0.7 * whole && blurred(lag, width) - between > 0.5 * (whole - between);
  }

  /** The top of the hill on whose slope this lag lies, to a fraction of a bin. */
  private double peakNear(int lag) {
    int width = lag / 4;
    int top = lag;
    while (top < lag + width && blurred(top + 1, width) > blurred(top, width)) {
      top++;
    }
    double before = blurred(top - 1, width);
    double after = blurred(top + 1, width);
    double bend = before - 2 * blurred(top, width) + after;
    return bend < 0 ? top + Math.max(-0.5, Math.min(0.5, (before - after) / (2 * bend))) : top;
  }

  /** The covariance around a lag, under a triangle, so that a burst may come early or late. */
  private double blurred(int lag, int width) {
    double sum = 0;
    for (int offset = 1 - width; offset < width; offset++) {
      sum += (width - Math.abs(offset)) * covariance[Math.abs(lag + offset)];
    }
    return sum;
  }

  /**
   * Whether most periods hold a burst of over 3 packets, 1 ms of the flow and 15% of their load.
   */
  private boolean runsAhead(long periodNs) {
    DoubleStream.Builder margins = DoubleStream.builder();
    int from = 0;
    while (from < flow.packets()) {
      int to = from;
      double bytes = 0;
      while (to < flow.packets() && flow.timeNs(to) - flow.timeNs(from) < periodNs) {
        bytes += flow.size(to++);
      }
      double least = bytes * Math.max(Math.max(3.0 / (to - from), 1e6 / periodNs), 0.15);
      margins.add(swing(from, to, bytes / periodNs) - least);
      from = to;
    }
    double[] sorted = margins.build().sorted().toArray();
    return sorted[sorted.length / 2] > 0;
  }

  /** How far these packets range from behind a steady rate to ahead of it, in bytes. */
  private double swing(int from, int to, double bytesPerNs) {
    double sent = 0;
    double behind = 0;
    double ahead = 0;
    for (int i = from; i < to; i++) {
      double steady = (flow.timeNs(i) - flow.timeNs(from)) * bytesPerNs;
      behind = Math.max(behind, steady - sent);
      sent += flow.size(i);
      ahead = Math.max(ahead, sent - steady);
    }
    return behind + ahead;
  }
}
