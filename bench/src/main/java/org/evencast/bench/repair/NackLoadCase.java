package org.evencast.bench.repair;

import java.time.Duration;
import java.util.List;
import org.evencast.bench.cases.Case;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Job;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.report.Findings;
import org.evencast.probe.workload.WorkloadFile;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Measures a saturated link's rate while the server reads ten times the NACKs that it expects. */
@Command(name = "nack-load", description = "The rate at 300 Mb/s under a storm of NACKs.")
public final class NackLoadCase extends Case {
  private static final Duration WARM_UP = Duration.ofSeconds(6);
  private static final Duration MEASURED = Duration.ofSeconds(6);

  @Option(names = "--nacks", description = "NACKs a second, from 1,000 station ids.")
  int nacksPerSecond = 20_000;

  @Override
  protected void run(Lab lab, Findings findings) {
    Daemon server = Daemon.server(lab.host("hub"), "rate = '300 Mb/s'").channel(CHANNEL).start();
    server.get("/metrics"); // The first answer takes half a second, which must not be timed.
    Host crowd = lab.host("crowd");
    // The crowd needs only commands, and the machine has no core to spare for the data.
    crowd.eth0().drop("udp length > 1000");
    server.submit(CHANNEL, List.of(new WorkloadFile("archive", 700_000_000)));
    Job asking = Crowd.start(crowd, 1000, nacksPerSecond, WARM_UP.plus(MEASURED).toSeconds() + 3);
    asking.awaitLine("asking");
    Lab.pause(WARM_UP);

    long startNs = System.nanoTime();
    double bytes = server.metric("bytes_total");
    double nacks = server.metric("nacks_total");
    Lab.pause(MEASURED);
    double seconds = (System.nanoTime() - startNs) / 1e9;
    bytes = server.metric("bytes_total") - bytes;
    nacks = server.metric("nacks_total") - nacks;
    findings.atLeast("NACKs read a second", nacks / seconds, 0.97 * nacksPerSecond);
    findings.atLeast("the link meanwhile, Mb/s", bytes * 8 / seconds / 1e6, 0.97 * 300);
    findings.atLeast("repair packets", server.metric("repair_packets_total"), 1);
  }
}
