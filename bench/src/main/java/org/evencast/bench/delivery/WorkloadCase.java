package org.evencast.bench.delivery;

import java.util.List;
import java.util.stream.IntStream;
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

/** Offers the standard workload so that the link is 90% full, and checks every byte. */
@Command(name = "workload", description = "The standard workload to clients that lose packets.")
public final class WorkloadCase extends Case {
  /** Packets for each source packet, at the default loss. */
  private static final double OVERHEAD = 1.07;

  @Option(names = "--rate", description = "The link's rate.")
  Rate rate = Rate.parse("300 Mb/s");

  @Option(names = "--files", description = "The files to send; a hundred hold about 32 MB.")
  int count = 1_500;

  @Option(names = "--clients", description = "The number of clients.")
  int sites = 3;

  @Option(names = "--loss", description = "The percentage of packets that each client loses.")
  double lossPercent = 2;

  @Override
  protected void run(Lab lab, Findings findings) {
    lab.useFullCompiler();
    Daemon server =
        Daemon.server(lab.host("hub"), "rate = '" + rate + "'").channel(CHANNEL).launch();
    List<Daemon> clients =
        IntStream.rangeClosed(1, sites)
            .mapToObj(i -> Daemon.client(lab.host("site" + i)).launch())
            .toList();
    List<Nic.Fault> losses =
        clients.stream().map(c -> c.awaitReady().host().eth0().lose(lossPercent / 100)).toList();
    List<WorkloadFile> files = StandardWorkload.first(count, 1);
    Offer.start(server.awaitReady(), files, rate, OVERHEAD).join();
    long offeredNs = System.nanoTime();
    clients.forEach(client -> lab.awaitArrival(files, client.incoming(CHANNEL), Lab.PATIENCE));
    findings.note("from the last offer to the last file, s", (System.nanoTime() - offeredNs) / 1e9);
    long bytes = files.stream().mapToLong(WorkloadFile::size).sum();
    findings.note("bytes sent for a file's byte", server.metric("bytes_total") / bytes);
    noteCost("server", server, findings);

    for (int i = 0; i < sites; i++) {
      Daemon client = clients.get(i);
      String site = client.host().name();
      findings.equal(site + ": files intact", Trees.intact(files, client.incoming(CHANNEL)), count);
      findings.atLeast(
          site + ": packets lost on the way", losses.get(i).dropped(), lossPercent > 0 ? 1 : 0);
      findings.note(site + ": mended by parity", client.metric("symbols_from_parity_total"));
      findings.note(site + ": mended after NACKs", client.metric("symbols_from_repair_total"));
      noteCost(site, client, findings);
    }
  }

  private static void noteCost(String name, Daemon daemon, Findings findings) {
    findings.note(name + ": peak resident MB", daemon.job().peakResidentBytes() / 1e6);
    findings.note(name + ": CPU s", daemon.job().cpuTime().toMillis() / 1e3);
  }
}
