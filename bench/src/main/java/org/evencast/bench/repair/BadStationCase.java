package org.evencast.bench.repair;

import java.util.ArrayList;
import java.util.List;
import org.evencast.bench.cases.Case;
import org.evencast.bench.cases.Offer;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.Trees;
import org.evencast.bench.report.Findings;
import org.evencast.common.units.Rate;
import org.evencast.probe.workload.WorkloadFile;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** One station has a bad path. The server must name it, and send the others little more. */
@Command(name = "bad-station", description = "One client loses 20%%, or gets a fifth of the rate.")
public final class BadStationCase extends Case {
  @Option(names = "--clients", description = "The number of clients, the bad one included.")
  int sites = 16;

  @Option(names = "--rate", description = "The link's rate.")
  Rate rate = Rate.parse("40 Mb/s");

  @Option(names = "--files", description = "The files to send, of 150 kB.")
  int count = 800;

  @Option(names = "--slow", description = "It gets a fifth of the rate instead of losing 20%%.")
  boolean slow;

  @Option(names = "--no-catch-up", description = "The server offers no catch-up.")
  boolean noCatchUp;

  @Override
  protected void run(Lab lab, Findings findings) {
    Host hub = lab.host("hub");
    String catchUp = noCatchUp ? "" : "catch-up = '" + hub.eth0().ipv4() + ":8472'";
    Daemon server =
        Daemon.server(hub, "rate = '" + rate + "'", catchUp)
            .channel(CHANNEL, noCatchUp ? "retain = '20 s'" : "")
            .launch();
    Daemon bad = Daemon.client(lab.host("bad"), "name = 'bad'").launch();
    List<Daemon> good = new ArrayList<>();
    for (int i = 1; i < sites; i++) {
      good.add(Daemon.client(lab.host("site" + i)).launch());
    }
    good.forEach(Daemon::awaitReady);
    if (slow) {
      bad.awaitReady().host().eth0().slowDown(new Rate(rate.bitsPerSecond() / 5));
    } else {
      bad.awaitReady().host().eth0().lose(0.2);
    }
    server.awaitReady();
    lab.await("every report", () -> server.metric("stations") >= sites);
    List<WorkloadFile> files = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      files.add(new WorkloadFile("segment-" + i, 150_000));
    }
    Offer.start(server, files, rate, 1.01).join();

    good.forEach(client -> lab.awaitFiles(files, client.incoming(CHANNEL)));
    findings.note("packets per source packet", Offer.packetsPerSourcePacket(server));
    lab.await("its name in the log", () -> server.job().log().contains("station bad at"));
    findings.equal("named in the metrics", server.metric("station_limited", "\"bad\""), 1.0);
    lab.await("the bad station's ledger", () -> bad.metric("files_total") >= count);
    int intact = Trees.intact(files, bad.incoming(CHANNEL));
    if (noCatchUp) {
      String lost = bad.command("files", "--state", "lost", "--json").awaitSuccess();
      long forBudget = lost.lines().filter(line -> line.contains("budget")).count();
      findings.atLeast("files that its budget brought", intact, 1);
      findings.equal("the rest, lost with that cause", forBudget, (long) count - intact);
    } else {
      findings.equal("its files intact", intact, count);
      findings.atLeast("bytes that it fetched", bad.metric("catch_up_bytes_total"), 1);
    }
  }
}
