package org.evencast.bench.relays;

import java.time.Duration;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.evencast.bench.lab.Capture;
import org.evencast.bench.report.Samples;
import org.evencast.probe.flow.Flow;
import org.evencast.reception.amt.AmtMessage;
import org.jspecify.annotations.Nullable;

/** The packets of a probe's flow as one capture saw them, natively or inside a tunnel. */
final class Arrivals {
  /** AMT's header, and the inner IPv4 and UDP ones. */
  private static final int TUNNEL_HEADERS = 30;

  private static final int NUMBER_OFFSET = 20;
  private static final int SENT_OFFSET = 28;

  /** Every packet at the size that it has natively, so that rates compare. */
  final Flow flow = new Flow();

  private final long[] delaysNs;

  /** Reads the packets numbered from {@code first}. */
  Arrivals(Capture capture, long first, int count, int frameBytes) {
    delaysNs = new long[count];
    Arrays.fill(delaysNs, -1);
    capture.read(
        datagram -> {
          int start = datagram.source().getPort() == AmtMessage.PORT ? TUNNEL_HEADERS : 0;
          long index = datagram.payload().getLong(start + NUMBER_OFFSET) - first;
          if (index >= 0 && index < count) {
            delaysNs[(int) index] =
                datagram.timeNs() - datagram.payload().getLong(start + SENT_OFFSET);
            flow.add(datagram.timeNs(), frameBytes);
          }
        });
  }

  double lossPercent() {
    return 100.0 * Arrays.stream(delaysNs).filter(delay -> delay < 0).count() / delaysNs.length;
  }

  /** A percentile of the time since a packet passed {@code earlier}, or with null was sent. */
  double delayUs(@Nullable Arrivals earlier, double share) {
    long[] before = earlier == null ? new long[delaysNs.length] : earlier.delaysNs;
    return Samples.percentile(
        IntStream.range(0, delaysNs.length)
            .filter(i -> delaysNs[i] >= 0 && before[i] >= 0)
            .mapToDouble(i -> (delaysNs[i] - before[i]) / 1e3),
        share);
  }

  /** The load that 99% of intervals stay within, as a multiple of the average. */
  double unevenness(Duration interval) {
    return (double) flow.loadPercentile(interval.toNanos(), 0.99).bitsPerSecond()
        / (double) flow.averageRate().bitsPerSecond();
  }
}
