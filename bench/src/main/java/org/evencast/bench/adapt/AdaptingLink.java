package org.evencast.bench.adapt;

import static org.evencast.bench.cases.Case.CHANNEL;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.evencast.bench.cases.Flood;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.Trees;
import org.evencast.bench.repair.FarAway;
import org.evencast.common.units.Rate;
import org.evencast.probe.workload.WorkloadFile;

/** A server that has yet to find its rate, a station, and the bottleneck between them. */
final class AdaptingLink implements AutoCloseable {
  static final Rate BOTTLENECK = Rate.parse("100 Mb/s");

  private static final long FILE_BYTES = 500_000;

  /** What the limiter lets pass at once: enough for its own timer to be a little late. */
  private static final int BUCKET_BYTES = 16_000;

  final Daemon server;
  final Daemon station;

  private final int queueBytes;
  private List<WorkloadFile> files = List.of();
  private long startNs;

  /** {@code queue} is at the rate of {@link #BOTTLENECK}. */
  AdaptingLink(Lab lab, String name, Duration queue, Duration roundTrip) {
    queueBytes = (int) (BOTTLENECK.bytesPerSecond() * queue.toNanos() / 1e9);
    Host hub = lab.host(name + "-hub");
    Host site = lab.host(name + "-site");
    String listen = "nack-address = '%s:%d'".formatted(hub.eth0().ipv4(), FarAway.PORT);
    server = Daemon.server(hub, "rate = '1 Gb/s'", "adapt = true", listen).channel(CHANNEL);
    if (roundTrip.isZero()) {
      station = Daemon.client(site);
    } else {
      Host far = lab.host(name + "-far");
      FarAway.start(far, hub, roundTrip.toMillis());
      station =
          Daemon.client(site, "nack-address = '%s:%d'".formatted(far.eth0().ipv4(), FarAway.PORT));
    }
    narrowTo(BOTTLENECK);
    server.launch();
    station.start();
    server.awaitReady();
    lab.await("the station's first report", () -> server.metric("stations") == 1);
  }

  void narrowTo(Rate rate) {
    station.host().eth0().limit(rate, BUCKET_BYTES, queueBytes);
  }

  /** Queues what the bottleneck carries in this time, and starts the clock. */
  void offer(double seconds) {
    int count = (int) (seconds * BOTTLENECK.bytesPerSecond() / FILE_BYTES);
    files = Flood.files("file-", count, FILE_BYTES);
    startNs = Flood.offer(server, Map.of(CHANNEL, files));
  }

  void waitUntil(double seconds) {
    Lab.pause(Duration.ofNanos(startNs + (long) (seconds * 1e9) - System.nanoTime()));
  }

  /** Waits, and returns the Mb/s that reach the station between two times on the clock. */
  double megabits(double from, double to) {
    waitUntil(from);
    long before = station.host().eth0().statistic("rx_bytes");
    long beforeNs = System.nanoTime();
    waitUntil(to);
    long bytes = station.host().eth0().statistic("rx_bytes") - before;
    return bytes * 8e3 / (System.nanoTime() - beforeNs);
  }

  /** Waits for all files and checks them. Returns the time of the last on the clock. */
  double finish() {
    Lab lab = server.host().lab();
    lab.awaitArrival(files, station.incoming(CHANNEL), Lab.PATIENCE.multipliedBy(2));
    double seconds = (System.nanoTime() - startNs) / 1e9;
    lab.awaitFiles(files, station.incoming(CHANNEL));
    Trees.empty(station.incoming(CHANNEL));
    return seconds;
  }

  double wireBytesPerByte() {
    return server.metric("bytes_total") / (files.size() * FILE_BYTES);
  }

  @Override
  public void close() {
    server.remove();
    station.remove();
  }
}
