package org.evencast.bench.repair;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import org.evencast.bench.cases.Case;
import org.evencast.bench.cases.Offer;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.Nic;
import org.evencast.bench.lab.Trees;
import org.evencast.bench.report.Findings;
import org.evencast.common.units.Rate;
import org.evencast.probe.workload.StandardWorkload;
import org.evencast.probe.workload.WorkloadFile;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Clients with no return path, on the link that the channel is set to survive. */
@Command(name = "one-way", description = "No return path, 2%% loss and 200 ms outages.")
public final class OneWayCase extends Case {
  /** Adding and removing the rule takes some of the 200 ms. */
  private static final Duration OUTAGE = Duration.ofMillis(170);

  @Option(names = "--clients", description = "The number of clients.")
  int sites = 2;

  @Option(names = "--rate", description = "The link's rate.")
  Rate rate = Rate.parse("300 Mb/s");

  @Option(names = "--files", description = "The files to send; a hundred hold about 32 MB.")
  int count = 2_500;

  @Option(names = "--outage-every", description = "The time between outages.")
  Duration period = Duration.ofSeconds(10);

  @Override
  protected void run(Lab lab, Findings findings) {
    Daemon server =
        Daemon.server(lab.host("hub"), "rate = '" + rate + "'")
            .channel(CHANNEL, "survive-loss = '2%'", "survive-outage = '200 ms'")
            .launch();
    List<Daemon> clients = new ArrayList<>();
    List<Nic.Fault> uplinks = new ArrayList<>();
    for (int i = 1; i <= sites; i++) {
      clients.add(Daemon.client(lab.host("site" + i), "nack = false"));
      uplinks.add(clients.get(i - 1).host().eth0().dropOutgoing("meta l4proto udp"));
    }
    server.awaitReady();
    clients.forEach(Daemon::launch);
    clients.forEach(client -> client.awaitReady().host().eth0().lose(0.02));
    List<WorkloadFile> files = StandardWorkload.first(count, 1);
    CompletableFuture<List<WorkloadFile>> offered = Offer.start(server, files, rate, 1.3);
    int outages = 0;
    for (Lab.pause(period.dividedBy(2)); !offered.isDone(); Lab.pause(period)) {
      Nic.Fault outage = server.host().eth0().dropOutgoing("meta l4proto udp");
      Lab.pause(OUTAGE);
      outage.remove();
      outages++;
    }
    offered.join();

    clients.forEach(client -> lab.await("a ledger", () -> client.metric("files_total") >= count));
    long intact = clients.stream().mapToLong(c -> Trees.intact(files, c.incoming(CHANNEL))).sum();
    double cost = Offer.packetsPerSourcePacket(server);
    findings.atLeast("outages", outages, 1);
    findings.equal("files intact", intact, (long) sites * count);
    String figure = String.format(Locale.ROOT, "%.3f", cost);
    findings.check("packets per source packet", figure, "at most 1.3", cost <= 1.3);
    long sent = uplinks.stream().mapToLong(Nic.Fault::dropped).sum();
    findings.equal("UDP packets from the clients", sent, 0L);
    findings.note("server: peak resident MB", server.job().peakResidentBytes() / 1e6);
    findings.note("client: peak resident MB", clients.get(0).job().peakResidentBytes() / 1e6);
  }
}
