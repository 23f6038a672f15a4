package org.evencast.bench.routed;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.evencast.bench.lab.Capture;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Job;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.Network;
import org.evencast.bench.lab.Nic;
import org.evencast.bench.report.Findings;
import org.evencast.probe.workload.WorkloadFile;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Sends two channels towards two sites, which want only one of them. */
@Command(name = "routers", description = "Files cross SMCRoute's and FRR's routers to two sites.")
public final class RoutersCase extends RoutedCase {
  private static final int TTL = 16;
  private static final int UNWANTED_PORT = 4702;
  private static final double LOSS = 0.02;

  @Option(names = "--duration", description = "How long files are offered.")
  Duration duration = Duration.ofSeconds(20);

  public RoutersCase() {
    super(Routing.values());
  }

  @Override
  void run(Backbone backbone, Findings findings) {
    Routing routing = backbone.routing;
    Host hub = backbone.host("hub", backbone.core);
    Daemon server = RoutedDaemons.server(routing, hub, RoutedDaemons.RATE);
    server
        .channel(
            "unwanted",
            "address = '" + routing.address(routing.unwantedGroup(), UNWANTED_PORT) + "'")
        .launch();
    List<Daemon> stations = RoutedDaemons.atBothSites(backbone, "site", List.of(hub));
    Trickle trickle = new Trickle(server.awaitReady(), "file");
    trickle.awaitFlow(stations);

    // The trees stand by now, so each site is on its shortest path.
    Nic site = stations.get(0).host().eth0();
    Capture arrivals = site.capture("udp dst port " + RoutedDaemons.DATA_PORT);
    Nic.Fault loss = site.lose(LOSS);
    List<Nic.Fault> crossings =
        Stream.of(backbone.coreWest, backbone.coreEast)
            .map(link -> counterOn(backbone.lab, link))
            .toList();
    Nic.Fault sent = counterOn(backbone.lab, backbone.core.local);
    // In sparse mode core wraps a new flow for the rendezvous point, until that says to stop.
    Job wrapped =
        backbone.coreEast.bridge().start("tcpdump", "-lnqti", "br0", "pim and greater 1000");
    wrapped.awaitLine("listening on");
    server.submit("unwanted", List.of(new WorkloadFile("unwanted", 300_000)));
    Lab.pause(duration);
    backbone.lab.await("the unwanted file to be sent", () -> sent.dropped() > 200);
    trickle.expectAll(routing.toString(), stations, findings);

    findings.atLeast(routing + ": packets lost at west-site", loss.dropped(), 1);
    findings.note(routing + ": unwanted packets sent", sent.dropped());
    findings.equal(
        routing + ": unwanted packets past the first router",
        crossings.stream().mapToLong(Nic.Fault::dropped).sum(),
        0L);
    findings.equal(
        routing + ": data wrapped for the rendezvous point",
        wrapped.log().lines().filter(line -> line.contains("PIM")).count(),
        0L);
    int[] lastTtl = {TTL};
    arrivals.read(datagram -> lastTtl[0] = datagram.ttl());
    findings.equal(routing + ": routers crossed, by the TTL", TTL - lastTtl[0], 2);
  }

  /** Counts the unwanted packets that a network carries, at a host that only listens. */
  private static Nic.Fault counterOn(Lab lab, Network network) {
    return lab.host("counter-" + network.bridge().name(), network)
        .eth0()
        .drop("udp dport " + UNWANTED_PORT);
  }
}
