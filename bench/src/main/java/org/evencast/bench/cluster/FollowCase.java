package org.evencast.bench.cluster;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.evencast.bench.cases.Case;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Job;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.Trees;
import org.evencast.bench.report.Findings;
import org.evencast.probe.workload.WorkloadFile;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * Kills the sender of a cluster that signs, and whose stores have TLS. Each station can get its
 * files in only one way, so their arrival afterwards shows that this way has followed the move.
 */
@Command(
    name = "cluster-follow",
    description = "Keys, source-specific channels, a relay, NACKs and catch-up follow a move.")
public final class FollowCase extends Case {
  private static final String RESTRICTED = "restricted";
  private static final String SPECIFIC = "specific";
  private static final String[] CHANNELS = {CHANNEL, RESTRICTED, SPECIFIC};
  private static final String DATA_PACKETS = "meta l4proto udp @th,64,8 0x12";
  private static final int CATCH_UP_PORT = 8472;

  @Option(names = "--files", description = "The files on each channel, before and after the move.")
  int count = 50;

  private record Stations(Daemon asking, Daemon relayed, Daemon fetching, Daemon mirroring) {
    List<Daemon> all() {
      return List.of(asking, relayed, fetching, mirroring);
    }
  }

  @Override
  protected void run(Lab lab, Findings findings) {
    Host relayHost = lab.host("relay");
    Path keys = lab.directory("keys");
    List.of(
            relayHost.evencast("keygen", keys.resolve("centre.key")),
            relayHost.evencast("keygen", "--station", keys.resolve("asking.key")))
        .forEach(Job::awaitSuccess);
    Daemon relay = relay(relayHost).launch();
    try (Centre centre = new Centre(lab, true)) {
      centre.startNodes(host -> node(host, keys));
      Daemon first = centre.sender();
      Daemon second = centre.other(first);
      Stations stations = startStations(lab, keys, relay.awaitReady().host(), first.host());
      deliver("before", first, stations, findings);

      first.job().kill();
      Centre.loseDisk(first, CHANNELS);
      centre.awaitSending(second);
      first.start();
      double fetchedBefore = second.metric("catch_up_bytes_total");
      deliver("after", first, stations, findings);

      findings.equal("the node that came back sends", Centre.isSending(first), false);
      findings.atLeast(
          "repair packets from the new sender", second.metric("repair_packets_total"), 1.0);
      findings.atLeast(
          "catch-up from the new sender, bytes",
          second.metric("catch_up_bytes_total") - fetchedBefore,
          1.0);
      findings.atLeast(
          "catch-up from the standby, bytes", first.metric("catch_up_bytes_total"), 1.0);
    }
  }

  private static Daemon node(Host host, Path keys) {
    return Daemon.server(
            host,
            Centre.NAME,
            "rate = '100 Mb/s'",
            "key = '" + keys.resolve("centre.key") + "'",
            "catch-up = '" + host.eth0().ipv4() + ":" + CATCH_UP_PORT + "'")
        .channel(CHANNEL, "parity = '0%'")
        .channel(RESTRICTED, "parity = '0%'", "stations = '" + keys.resolve("asking.pub") + "'")
        .channel(SPECIFIC, "parity = '0%'", "address = '232.1.78.3:4703'");
  }

  private static Daemon relay(Host host) {
    return Daemon.relay(
        host,
        "interface = 'eth0'",
        "listen = '" + host.eth0().ipv4() + "'",
        "gateways = '10.77.0.0/16'",
        "groups = ['" + Daemon.ANNOUNCE + "', '239.255.78.1:" + Daemon.FIRST_PORT + "']");
  }

  private static Stations startStations(Lab lab, Path keys, Host relay, Host mirrored) {
    String usual = "trust = ['" + keys.resolve("centre.pub") + "']\nstart = 'oldest'";
    String mirror = "catch-up = 'http://" + mirrored.eth0().ipv4() + ":" + CATCH_UP_PORT + "'";
    Stations stations =
        new Stations(
            Daemon.client(lab.host("asking"), usual, "key = '" + keys.resolve("asking.key") + "'"),
            Daemon.client(lab.host("relayed"), usual, "via = ['amt://" + relay.eth0().ipv4() + "']")
                .subscribe(CHANNEL),
            Daemon.client(lab.host("fetching"), usual).subscribe(CHANNEL),
            Daemon.client(lab.host("mirroring"), usual, "nack = false", mirror).subscribe(CHANNEL));
    for (Daemon station : List.of(stations.asking(), stations.relayed())) {
      station.host().eth0().lose(0.05);
      station.host().eth0().dropOutgoing("tcp dport " + CATCH_UP_PORT);
    }
    stations.fetching().host().eth0().drop(DATA_PACKETS);
    stations.fetching().host().eth0().dropOutgoing("meta l4proto udp");
    stations.mirroring().host().eth0().drop(DATA_PACKETS);
    stations.all().forEach(Daemon::launch);
    stations.all().forEach(Daemon::awaitReady);
    return stations;
  }

  private void deliver(String when, Daemon node, Stations stations, Findings findings) {
    List<WorkloadFile> files =
        IntStream.range(0, count).mapToObj(i -> new WorkloadFile(when + i, 150_000)).toList();
    Stream.of(CHANNELS).forEach(channel -> node.submit(channel, files));
    for (Daemon station : stations.all()) {
      for (String channel :
          station.equals(stations.asking()) ? List.of(CHANNELS) : List.of(CHANNEL)) {
        Path incoming = station.incoming(channel);
        node.host().lab().awaitArrival(files, incoming, Lab.PATIENCE);
        String what =
            "%s: files of %s intact at %s".formatted(when, channel, station.host().name());
        findings.equal(what, Trees.intact(files, incoming), count);
      }
    }
  }
}
