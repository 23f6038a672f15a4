package org.evencast.bench.routed;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.evencast.bench.cases.Case;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.Network;
import org.evencast.bench.lab.Trees;
import org.evencast.bench.report.Findings;
import org.evencast.bench.sim.Prediction;
import org.evencast.common.units.Rate;
import org.evencast.probe.report.Table;
import org.evencast.probe.workload.WorkloadFile;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Keeps a server's queue full behind a long, lossy path, and asks the simulator about the same. */
@Command(
    name = "long-path",
    description = "netem's delay, jitter and bursts of loss, beside the simulator.")
public final class LongPathCase extends RoutedCase {
  private static final Rate FIXED = Rate.parse("4 Mb/s");
  private static final Rate CEILING = Rate.parse("20 Mb/s");
  private static final Rate BOTTLENECK = Rate.parse("5 Mb/s");
  private static final Duration QUEUE = Duration.ofMillis(100);
  private static final Duration WARM_UP = Duration.ofSeconds(20);
  private static final long FILE_BYTES = 150_000;
  private static final int WAITING_FILES = 20;

  /** How far the simulator may be from the real thing. */
  private static final double COST_TOLERANCE = 0.05;

  private static final double SPEED_TOLERANCE = 0.2;

  @Option(names = "--round-trip", description = "The round-trip time, without jitter.")
  Duration roundTrip = Duration.ofMillis(600);

  @Option(names = "--jitter", description = "The most that is added on the way to a station.")
  Duration jitter = Duration.ofMillis(20);

  @Option(
      names = "--loss",
      description = "The percentage that each station loses, in both directions.")
  double lossPercent = 2;

  @Option(names = "--burst", description = "The mean length of a run of lost packets.")
  double burst = 4;

  @Option(names = "--duration", description = "How long each rate is measured.")
  Duration duration = Duration.ofSeconds(60);

  public LongPathCase() {
    super(Routing.SOURCE_SPECIFIC);
  }

  @Override
  void run(Backbone backbone, Findings findings) {
    impair(backbone, backbone.west, backbone.coreWest);
    impair(backbone, backbone.east, backbone.coreEast);
    measure(backbone, false, findings);
    measure(backbone, true, findings);
  }

  private void impair(Backbone backbone, Router site, Network uplink) {
    double oneWayMs = roundTrip.toNanos() / 2e6;
    double halfJitterMs = jitter.toNanos() / 2e6;
    // Gilbert's model: the chances that a run of losses ends, and that one begins.
    double ends = 100 / burst;
    double begins = ends * lossPercent / (100 - lossPercent);
    backbone.core.machine.run(
        "tc qdisc add dev %s root tbf rate %dbit burst 4000 latency %dms"
            .formatted(
                backbone.core.machine.device(uplink),
                BOTTLENECK.bitsPerSecond(),
                QUEUE.toMillis()));
    // With a rate, netem keeps the order of packets, as a link with a varying delay does.
    site.machine.run(
        String.format(
            Locale.ROOT,
            """
            tc qdisc add dev eth0 root netem delay %.1fms %.1fms loss gemodel %.4f%% %.4f%% rate 1gbit
            tc qdisc add dev %s root netem delay %.1fms loss %.2f%%
            """,
            oneWayMs + halfJitterMs,
            halfJitterMs,
            begins,
            ends,
            site.machine.device(uplink),
            oneWayMs,
            lossPercent));
  }

  private void measure(Backbone backbone, boolean adapts, Findings findings) {
    String what = adapts ? "adapting" : "fixed";
    Rate rate = adapts ? CEILING : FIXED;
    Host hub = backbone.host(what + "-hub", backbone.core);
    Daemon server =
        RoutedDaemons.server(backbone.routing, hub, "rate = '" + rate + "'", "adapt = " + adapts)
            .launch();
    List<Daemon> stations = RoutedDaemons.atBothSites(backbone, what, List.of(hub));
    Trickle first = new Trickle(server.awaitReady(), "first");
    first.awaitFlow(stations);
    first.expectAll(what + ", before", stations, findings);
    double packetsBefore = server.metric("packets_total");
    double sourceBefore = server.metric("source_packets_total");

    List<WorkloadFile> files = new ArrayList<>();
    Path west = stations.get(0).incoming(Case.CHANNEL);
    keepFull(server, files, WARM_UP);
    long arrivedBefore = Trees.list(west).size();
    double seconds = keepFull(server, files, duration);
    double megabits = (Trees.list(west).size() - arrivedBefore) * FILE_BYTES * 8 / 1e6 / seconds;
    RoutedDaemons.expectAll(what, files, stations, findings);
    double cost =
        (server.metric("packets_total") - packetsBefore)
            / (server.metric("source_packets_total") - sourceBefore);
    findings.atLeast(
        what + ": packets lost on the way west", stations.get(0).metric("packets_lost_total"), 1.0);
    stations.forEach(station -> station.job().stop());
    server.job().stop();

    Prediction prediction =
        Prediction.of(
            new Prediction.Conditions(
                stations.size(),
                rate,
                adapts,
                BOTTLENECK,
                QUEUE,
                roundTrip,
                jitter,
                lossPercent / 100,
                burst,
                FILE_BYTES,
                WARM_UP,
                duration));
    compare(
        what + ": packets per source packet",
        cost,
        prediction.packetsPerSourcePacket(),
        COST_TOLERANCE,
        findings);
    compare(
        what + ": files' Mb/s", megabits, prediction.payloadMegabits(), SPEED_TOLERANCE, findings);
  }

  /** Adds to the files whenever few are waiting. Returns the seconds that it really took. */
  private static double keepFull(Daemon server, List<WorkloadFile> files, Duration time) {
    long startNs = System.nanoTime();
    while (System.nanoTime() - startNs < time.toNanos()) {
      for (double waiting = server.metric("queue_files"); waiting < WAITING_FILES; waiting++) {
        files.addAll(
            server.submit(
                Case.CHANNEL, List.of(new WorkloadFile("file-" + files.size(), FILE_BYTES))));
      }
      Lab.pause(Duration.ofSeconds(1));
    }
    return (System.nanoTime() - startNs) / 1e9;
  }

  private static void compare(
      String what, double real, double simulated, double tolerance, Findings findings) {
    findings.check(
        what,
        real,
        "within %d%% of the simulator's %s"
            .formatted(Math.round(100 * tolerance), Table.number(simulated)),
        Math.abs(real / simulated - 1) <= tolerance);
  }
}
