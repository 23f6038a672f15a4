package org.evencast.bench.repair;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.evencast.bench.cases.Case;
import org.evencast.bench.cases.Offer;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.Trees;
import org.evencast.bench.report.Findings;
import org.evencast.common.units.Rate;
import org.evencast.probe.workload.StandardWorkload;
import org.evencast.probe.workload.WorkloadFile;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Checks the simulator's cost of repair with real clients, the first of them behind NAT. */
@Command(name = "stations", description = "Packets per source packet, with real lossy clients.")
public final class StationsCase extends Case {
  @Option(names = "--clients", description = "The number of clients.")
  int sites = 10;

  @Option(names = "--loss", description = "The percentage lost, of data and of NACKs.")
  double lossPercent = 1;

  @Option(names = "--round-trip", description = "How long NACKs are delayed.")
  Duration roundTrip = Duration.ofMillis(20);

  @Option(names = "--rate", description = "The link's rate.")
  Rate rate = Rate.parse("15 Mb/s");

  @Option(names = "--files", description = "The files to send; a hundred hold about 32 MB.")
  int count = 200;

  @Option(names = "--target", description = "The most packets per source packet.")
  double most = 1.06;

  @Override
  protected void run(Lab lab, Findings findings) {
    lab.expectClients(sites);
    Host hub = lab.host("hub");
    Host far = lab.host("far");
    String listen = "nack-listen = '" + hub.eth0().ipv4() + ":" + FarAway.PORT + "'";
    Daemon server = Daemon.server(hub, "rate = '" + rate + "'", listen).channel(CHANNEL).launch();
    FarAway.start(far, hub, roundTrip.toMillis());
    List<Daemon> clients = new ArrayList<>();
    for (int i = 1; i <= sites; i++) {
      String via = "nack-address = '" + far.eth0().ipv4() + ":" + FarAway.PORT + "'";
      Host site = lab.host("site" + i);
      clients.add((i == 1 ? Daemon.client(behindNat(site)) : Daemon.client(site, via)).launch());
    }
    clients.forEach(client -> client.awaitReady().host().eth0().lose(lossPercent / 100));
    hub.eth0().lose(lossPercent / 100);
    // Loss is known only once packets flow, and the start of a service is not what is measured.
    deliver(lab, server.awaitReady(), clients, List.of(new WorkloadFile("first", 4_000_000)));
    double packets = server.metric("packets_total");
    double source = server.metric("source_packets_total");

    List<WorkloadFile> files = StandardWorkload.first(count, 1);
    deliver(lab, server, clients, files);
    packets = server.metric("packets_total") - packets;
    double cost = packets / (server.metric("source_packets_total") - source);
    String figure = String.format(Locale.ROOT, "%.3f", cost);
    findings.check("packets per source packet", figure, "at most " + most, cost <= most);
    long intact = clients.stream().mapToLong(c -> Trees.intact(files, c.incoming(CHANNEL))).sum();
    findings.equal("files intact", intact, (long) sites * count);
    if (lossPercent > 0) {
      double mended = clients.get(0).metric("symbols_from_repair_total");
      findings.atLeast("symbols repaired behind NAT", mended, 1);
    }
  }

  private void deliver(Lab lab, Daemon server, List<Daemon> clients, List<WorkloadFile> files) {
    Offer.start(server, files, rate, most).join();
    clients.forEach(client -> lab.awaitArrival(files, client.incoming(CHANNEL), Lab.PATIENCE));
  }

  /** Its datagrams leave with an address and ports that its sockets know nothing of. */
  private static Host behindNat(Host site) {
    String outside = site.eth0().ipv4().replaceAll("\\d+$", "250");
    site.run(
        "nft add table ip nat; nft add chain ip nat out '{ type nat hook postrouting priority 0; }'"
            + "; nft add rule ip nat out meta l4proto udp snat to "
            + outside
            + ":40000-41000 random");
    return site;
  }
}
