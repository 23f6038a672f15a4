package org.evencast.bench.report;

import java.util.stream.DoubleStream;

/** Summaries of repeated measurements. With no samples they are NaN. */
public final class Samples {
  private Samples() {}

  public static double median(DoubleStream samples) {
    double[] sorted = samples.sorted().toArray();
    int n = sorted.length;
    return n == 0 ? Double.NaN : (sorted[(n - 1) / 2] + sorted[n / 2]) / 2;
  }

  /** The smallest sample that this share of them, such as 0.99, does not exceed. */
  public static double percentile(DoubleStream samples, double share) {
    double[] sorted = samples.sorted().toArray();
    int rank = Math.max(1, (int) Math.ceil(share * sorted.length));
    return sorted.length == 0 ? Double.NaN : sorted[rank - 1];
  }
}
