package org.evencast.bench.routed;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.evencast.bench.cases.Case;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Trees;
import org.evencast.bench.report.Findings;
import org.evencast.probe.workload.WorkloadFile;

/** Servers and stations whose addresses suit a backbone's routing. */
final class RoutedDaemons {
  static final String RATE = "rate = '4 Mb/s'";
  static final int ANNOUNCE_PORT = 4700;
  static final int DATA_PORT = 4701;

  private RoutedDaemons() {}

  /** A server with the data channel. */
  static Daemon server(Routing routing, Host host, String... settings) {
    String address = routing.address(routing.dataGroup(), DATA_PORT);
    return Daemon.server(host, with(settings, "announce = '" + announce(routing) + "'"))
        .channel(Case.CHANNEL, "address = '" + address + "'");
  }

  /** A station that takes the data channel from any of these hosts. */
  static Daemon station(Routing routing, Host host, List<Host> servers, String... settings) {
    String groups =
        routing == Routing.SOURCE_SPECIFIC
            ? servers.stream()
                .map(server -> "'" + server.eth0().ipv4() + "@" + announce(routing) + "'")
                .collect(Collectors.joining(", "))
            : "'" + announce(routing) + "'";
    return Daemon.client(host, with(settings, "announce = [" + groups + "]"))
        .subscribe(Case.CHANNEL);
  }

  /** Launches such a station behind west, and one behind east. */
  static List<Daemon> atBothSites(Backbone backbone, String name, List<Host> servers) {
    return Stream.of(backbone.west, backbone.east)
        .map(router -> backbone.host(router.machine.name() + "-" + name, router))
        .map(site -> station(backbone.routing, site, servers).launch())
        .toList();
  }

  /** Waits for the files at each station, and checks their bytes. */
  static void expectAll(
      String what, List<WorkloadFile> files, List<Daemon> stations, Findings findings) {
    for (Daemon station : stations) {
      Path directory = station.incoming(Case.CHANNEL);
      station.host().lab().awaitArrival(files, directory, Duration.ofMinutes(5));
      findings.equal(
          "%s: files intact at %s".formatted(what, station.host().name()),
          Trees.intact(files, directory),
          files.size());
    }
  }

  private static String announce(Routing routing) {
    return routing.address(routing.announceGroup(), ANNOUNCE_PORT);
  }

  private static String[] with(String[] settings, String more) {
    return Stream.concat(Stream.of(settings), Stream.of(more)).toArray(String[]::new);
  }
}
