package org.evencast.probe.flow;

import java.util.Arrays;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.evencast.common.units.ByteSize;
import org.evencast.common.units.Rate;
import org.evencast.probe.report.Histogram;
import org.evencast.probe.report.ProbeReport;
import org.jspecify.annotations.Nullable;

/** Collects the arrivals of any flow, and reports how even it is. */
public final class ArrivalTiming {
  /** Over four minutes at 300 Mb/s, and what the default heap can analyse. */
  public static final int MAX_PACKETS = 8_000_000;

  private static final long MS = 1_000_000;
  private static final int PLOTTED = 230;

  /** An Ethernet frame with two VLAN tags. */
  private static final int USUAL_FRAME = 1_522;

  private final Flow flow = new Flow();
  private long packets;
  private long bytes;
  private long lastNs = Long.MIN_VALUE;
  private int lastBytes;
  private int largest;
  private long backwards;

  public void add(long timeNs, int frameBytes) {
    if (packets++ < MAX_PACKETS) {
      flow.add(timeNs, frameBytes);
    }
    backwards += timeNs + MS < lastNs ? 1 : 0;
    lastNs = Math.max(lastNs, timeNs);
    lastBytes = frameBytes;
    bytes += frameBytes;
    largest = Math.max(largest, frameBytes);
  }

  public long packets() {
    return packets;
  }

  /** Adds the amount and the average rate. There must have been a packet. */
  public void reportVolume(ProbeReport report) {
    long durationNs = lastNs - flow.timeNs(0);
    report.count("packets", "Packets", packets);
    report.add("bytes", bytes, "Bytes, as Ethernet frames", new ByteSize(bytes));
    report.time("duration", "Duration", durationNs);
    long rate = durationNs == 0 ? 0 : Math.round((bytes - lastBytes) * 8e9 / durationNs);
    report.rate("rate", "Average rate", new Rate(rate));
  }

  /**
   * Adds peaks, bursts and gaps.
   *
   * @param limit the rate of the limiter to size a bucket for; null for 1.1 times the average
   */
  public void reportEvenness(ProbeReport report, @Nullable Rate limit) {
    for (int ms : new int[] {1, 10, 100}) {
      report.rate("peak_" + ms + "ms", "Peak over " + ms + " ms", flow.peakRate(ms * MS));
    }
    OptionalLong period = BurstPeriod.periodNs(flow);
    if (period.isPresent()) {
      report.time("burst_period", "Burst period", period.getAsLong());
    } else {
      report.add("burst_period_ns", null, "Burst period", "none");
    }
    Rate limiter =
        limit != null ? limit : new Rate(Math.round(flow.averageRate().bitsPerSecond() * 1.1));
    long bucket = flow.bucketNeeded(limiter);
    report.rate("limiter", "A limiter of", limiter);
    report.add("bucket_bytes", bucket, "  needs a bucket of", new ByteSize(bucket));
    plot(report);
    long[] gaps =
        IntStream.range(1, flow.packets())
            .mapToLong(i -> flow.timeNs(i) - flow.timeNs(i - 1))
            .toArray();
    report.spread("gap", "Gap between packets", gaps);
    report.histogram("gap_histogram_ns", "Gaps between packets", Histogram.ofTimes(gaps));
    if (packets > MAX_PACKETS) {
      report.note(
          "Peaks, bursts, gaps and delays cover the first " + MAX_PACKETS + " packets only.");
    }
    if (backwards > 0) {
      report.note(
          backwards
              + " timestamps ran backwards by over 1 ms and look like a burst: the clock stepped, or the capture is out of order.");
    }
    if (largest > USUAL_FRAME) {
      report.note(
          "The largest packet has "
              + largest
              + " bytes. Unless the path has jumbo frames, it was fragmented, or is several that offload merged.");
    }
  }

  private void plot(ProbeReport report) {
    long stepNs = Math.max(MS, flow.durationNs() / PLOTTED);
    report.series(
        "The whole flow, in steps of " + ProbeReport.time(stepNs), "Mb/s", megabits(flow, stepNs));
    long middleNs = flow.timeNs(flow.packets() / 2) - flow.timeNs(0);
    double[] middle = megabits(flow.between(middleNs, middleNs + PLOTTED * MS), MS);
    report.series(middle.length + " ms from its middle, in steps of 1 ms", "Mb/s", middle);
  }

  private static double[] megabits(Flow part, long stepNs) {
    return Arrays.stream(part.bytesPerInterval(stepNs))
        .mapToDouble(load -> load * 8e3 / stepNs)
        .toArray();
  }
}
