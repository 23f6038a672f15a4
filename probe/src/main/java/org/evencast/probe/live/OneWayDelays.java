package org.evencast.probe.live;

import java.util.Arrays;
import java.util.stream.LongStream;
import org.evencast.probe.flow.ArrivalTiming;
import org.evencast.probe.report.ProbeReport;

/** Each packet's time of arrival by this clock, less its time of sending by the sender's. */
final class OneWayDelays {
  private final LongStream.Builder delaysNs = LongStream.builder();
  private int count;
  private long lastNs;
  private double changeNs;

  void add(long delayNs) {
    if (count < ArrivalTiming.MAX_PACKETS) {
      changeNs += count++ == 0 ? 0 : Math.abs((double) delayNs - lastNs);
      lastNs = delayNs;
      delaysNs.add(delayNs);
    }
  }

  /** Jitter and variation need no common time, as the clocks' offset cancels out. */
  void report(ProbeReport report, boolean sharedClock, boolean synchronised) {
    long[] delays = delaysNs.build().toArray();
    long leastNs = Arrays.stream(delays).min().orElse(0);
    // The mean of what RFC 3550 smooths; its filter would tell only of the last packets.
    report.time("jitter", "Jitter", Math.round(changeNs / Math.max(1, count - 1)));
    if (sharedClock || (synchronised && leastNs >= 0)) {
      report.add(
          "clocks",
          sharedClock ? "shared" : "synchronised",
          "Clocks",
          sharedClock
              ? "shared: both ends run on one kernel"
              : "synchronised, on your word; their offset is part of the delay");
      report.spread("delay", "One-way delay", delays);
    } else {
      report.add(
          "clocks",
          "separate",
          "Clocks",
          synchronised
              ? "not synchronised: a packet arrived "
                  + ProbeReport.time(-leastNs)
                  + " before it was sent"
              : "separate; if they agree, say --synchronised");
      report.spread("delay", "One-way delay", new long[0]);
    }
    Arrays.setAll(delays, i -> delays[i] - leastNs);
    report.spread("delay_variation", "Delay above the least", delays);
  }
}
