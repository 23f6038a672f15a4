package org.evencast.bench.cases;

import static org.evencast.bench.lab.LabException.attempt;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.evencast.bench.lab.Daemon;
import org.evencast.common.units.Rate;
import org.evencast.probe.workload.Generator;
import org.evencast.probe.workload.WorkloadFile;

/** Feeds files to a server at a steady rate, while a case does something else. */
public final class Offer {
  /** A data packet's payload, as a share of its frame. */
  private static final double PAYLOAD = 1280.0 / 1386;

  private Offer() {}

  /** Fills 90% of the link, if it takes {@code overhead} packets for each source packet. */
  public static CompletableFuture<List<WorkloadFile>> start(
      Daemon server, List<WorkloadFile> files, Rate link, double overhead) {
    return start(server, List.of(Case.CHANNEL), files, link, overhead);
  }

  /** The same for several channels, which take turns. */
  public static CompletableFuture<List<WorkloadFile>> start(
      Daemon server, List<String> channels, List<WorkloadFile> files, Rate link, double overhead) {
    Rate payload = new Rate(Math.round(link.bitsPerSecond() * 0.9 * PAYLOAD / overhead));
    Generator generator = new Generator(channels.stream().map(server::inbox).toList(), payload);
    return inBackground(
        () -> {
          generator.run(files.iterator(), Duration.ofDays(1), (file, inbox) -> {});
          return files;
        });
  }

  public static <T> CompletableFuture<T> inBackground(Callable<T> work) {
    return CompletableFuture.supplyAsync(
        () -> attempt(work), task -> new Thread(task, "offer").start());
  }

  public static double packetsPerSourcePacket(Daemon server) {
    return server.metric("packets_total") / server.metric("source_packets_total");
  }
}
