package org.evencast.probe.report;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.LongStream;

/** Counts values in bins that end at round numbers: 1, 2, 5, 10, 20 and so on. */
public final class Histogram {
  /** The values up to {@code max} that no earlier bin holds. */
  public record Bin(long max, long count) {}

  private final long[] bounds;
  private final long[] counts;
  private final LongFunction<String> format;

  private Histogram(long first, LongFunction<String> format) {
    LongStream round =
        LongStream.iterate(first, decade -> decade < 1e17, decade -> decade * 10)
            .flatMap(decade -> LongStream.of(decade, 2 * decade, 5 * decade));
    bounds = LongStream.concat(round, LongStream.of(Long.MAX_VALUE)).toArray();
    counts = new long[bounds.length];
    this.format = format;
  }

  /** For nanoseconds. The first bin ends at a microsecond. */
  public static Histogram ofTimes(long[] nanos) {
    Histogram histogram = new Histogram(1_000, ProbeReport::time);
    Arrays.stream(nanos).forEach(histogram::add);
    return histogram;
  }

  public static Histogram ofCounts() {
    return new Histogram(1, Long::toString);
  }

  public void add(long value) {
    int found = Arrays.binarySearch(bounds, value);
    counts[found < 0 ? -found - 1 : found]++;
  }

  /** From the first bin in use to the last. */
  List<Bin> bins() {
    List<Bin> bins = new ArrayList<>();
    long left = Arrays.stream(counts).sum();
    for (int i = 0; left > 0; i++) {
      if (counts[i] > 0 || !bins.isEmpty()) {
        bins.add(new Bin(bounds[i], counts[i]));
      }
      left -= counts[i];
    }
    return bins;
  }

  String label(Bin bin) {
    return "<= " + format.apply(bin.max());
  }
}
