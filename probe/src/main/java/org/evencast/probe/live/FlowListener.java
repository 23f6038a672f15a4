package org.evencast.probe.live;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.evencast.common.units.Rate;
import org.evencast.probe.flow.ArrivalTiming;
import org.evencast.probe.report.ProbeReport;
import org.jspecify.annotations.Nullable;

/**
 * Measures what arrives at one address.
 *
 * @param time how long to measure, from the first packet
 * @param patience how long to wait for a packet, the first or any other
 * @param limit the rate of the limiter to size a bucket for, if one is known
 * @param started is told once the socket is listening
 */
public record FlowListener(
    FlowEndpoint endpoint,
    Duration time,
    Duration patience,
    @Nullable Rate limit,
    Runnable started,
    BooleanSupplier stop) {

  /** Measures the timing of any sender's packets. */
  public ProbeReport watch() throws IOException {
    ArrivalTiming timing = new ArrivalTiming();
    try (TimedSocket socket = TimedSocket.open(endpoint)) {
      listen(
          socket,
          (timeNs, bytes, start) -> timing.add(timeNs, endpoint.frameBytes(bytes)),
          timing::packets,
          () -> false);
      if (timing.packets() == 0) {
        throw new IOException("nothing arrived on " + endpoint);
      }
      ProbeReport report = new ProbeReport("UDP to " + endpoint);
      timing.reportVolume(report);
      timing.reportEvenness(report, limit);
      return withSocket(report, socket);
    }
  }

  /** Measures a test flow. {@code synchronised} vouches for the two hosts' clocks. */
  public ProbeReport receive(boolean synchronised) throws IOException {
    try (TimedSocket socket = TimedSocket.open(endpoint)) {
      FlowReception reception = new FlowReception(endpoint, socket.openedNs());
      listen(socket, reception, reception::packets, reception::isOver);
      if (reception.packets() == 0) {
        throw new IOException(
            "no test flow arrived on "
                + endpoint
                + (reception.foreign() == 0
                    ? ""
                    : ", but " + reception.foreign() + " other packets did: see probe watch"));
      }
      return withSocket(reception.report(limit, synchronised), socket);
    }
  }

  private void listen(
      TimedSocket socket, TimedSocket.Sink sink, LongSupplier packets, BooleanSupplier over)
      throws IOException {
    started.run();
    long firstNs = 0;
    long heardNs = System.nanoTime();
    while (!over.getAsBoolean() && !stop.getAsBoolean()) {
      long before = packets.getAsLong();
      boolean drained = socket.drain(sink) < TimedSocket.PACKETS_PER_DRAIN;
      long nowNs = System.nanoTime();
      if (packets.getAsLong() > before) {
        firstNs = before == 0 ? nowNs : firstNs;
        heardNs = nowNs;
      }
      if (passed(patience, nowNs - heardNs) || (before > 0 && passed(time, nowNs - firstNs))) {
        return;
      }
      if (drained) {
        LockSupport.parkNanos(socket.restNs());
      }
    }
  }

  static boolean passed(Duration limit, long elapsedNs) {
    return Duration.ofNanos(elapsedNs).compareTo(limit) >= 0;
  }

  private static ProbeReport withSocket(ProbeReport report, TimedSocket socket) {
    socket.drops().ifPresent(drops -> reportDrops(report, drops));
    socket.describe(report);
    return report;
  }

  static void reportDrops(ProbeReport report, long drops) {
    report.count("host_drops", "Dropped by this host", drops);
    if (drops > 0) {
      report.note(
          "Those drops are no fault of the network. To end them: sysctl -w net.core.rmem_max="
              + TimedSocket.BUFFER_BYTES);
    }
  }
}
