package org.evencast.bench.routed;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.evencast.bench.lab.Capture;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Host;
import org.evencast.bench.report.Findings;
import org.evencast.probe.flow.Flow;
import picocli.CommandLine.Command;

/** While files flow, the first and the last router lose power in turn, and then a link is cut. */
@Command(name = "router-faults", description = "Routers restart, and a route moves.")
public final class RouterFaultsCase extends RoutedCase {
  public RouterFaultsCase() {
    super(Routing.values());
  }

  @Override
  void run(Backbone backbone, Findings findings) {
    Routing routing = backbone.routing;
    Host hub = backbone.host("hub", backbone.core);
    Daemon server = RoutedDaemons.server(routing, hub, RoutedDaemons.RATE).launch();
    List<Daemon> stations = RoutedDaemons.atBothSites(backbone, "site", List.of(hub));

    Map<String, Runnable> faults = new LinkedHashMap<>();
    faults.put("core restarts", () -> backbone.restart(backbone.core));
    faults.put("west restarts", () -> backbone.restart(backbone.west));
    faults.put("the route moves", backbone::moveRoute);
    server.awaitReady();
    faults.forEach(
        (name, fault) -> {
          String what = routing + ", " + name;
          backbone.awaitNeighbours();
          Trickle trickle = new Trickle(server, name);
          Capture west =
              stations.get(0).host().eth0().capture("udp dst port " + RoutedDaemons.DATA_PORT);
          trickle.awaitFlow(stations);
          long startNs = System.nanoTime();
          fault.run();
          findings.note(
              what + ": until the routers are set up, s", (System.nanoTime() - startNs) / 1e9);
          trickle.awaitFlow(stations);
          trickle.expectAll(what, stations, findings);
          findings.atLeast(what + ": silence at west-site, s", longestGapSeconds(west.flow()), 1);
        });
  }

  private static double longestGapSeconds(Flow flow) {
    return IntStream.range(1, flow.packets())
            .mapToLong(i -> flow.timeNs(i) - flow.timeNs(i - 1))
            .max()
            .orElse(0)
        / 1e9;
  }
}
