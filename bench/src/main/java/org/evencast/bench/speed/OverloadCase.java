package org.evencast.bench.speed;

import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.evencast.bench.cases.Case;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.Trees;
import org.evencast.bench.report.Findings;
import org.evencast.common.units.Rate;
import org.evencast.probe.workload.StandardWorkload;
import org.evencast.probe.workload.WorkloadFile;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Offers the standard workload at twice the link's rate, to a queue that soon is full. */
@Command(
    name = "overload",
    description = "Twice the link's rate is offered, and nothing is dropped.")
public final class OverloadCase extends Case {
  @Option(names = "--rate", description = "The link's rate.")
  Rate rate = Rate.parse("300 Mb/s");

  @Option(names = "--time", description = "For how long too much is offered.")
  Duration time = Duration.ofSeconds(15);

  @Override
  protected void run(Lab lab, Findings findings) {
    // The queue holds about three seconds of the link.
    String queueSize = "queue-size = " + (long) (3 * rate.bytesPerSecond());
    Daemon server =
        Daemon.server(lab.host("hub"), "rate = '" + rate + "'").channel(CHANNEL, queueSize).start();
    server.get("/metrics"); // The first answer takes half a second of CPU.
    Daemon client = Daemon.client(lab.host("site")).start();
    List<WorkloadFile> files = new ArrayList<>();
    StandardWorkload workload = new StandardWorkload(1);
    long startNs = System.nanoTime();
    long halfwayNs = 0;
    double halfwayBytes = 0;
    for (double offered = 0; offered < 2 * rate.bytesPerSecond() * time.toSeconds(); ) {
      files.addAll(server.submit(CHANNEL, List.of(workload.next())));
      offered += files.get(files.size() - 1).size();
      Lab.pause(
          Duration.ofNanos(
              startNs + (long) (offered / 2 / rate.bytesPerSecond() * 1e9) - System.nanoTime()));
      if (halfwayNs == 0 && System.nanoTime() - startNs > time.toNanos() / 2) {
        halfwayBytes = server.metric("bytes_total");
        halfwayNs = System.nanoTime();
      }
    }
    double bytes = server.metric("bytes_total") - halfwayBytes;
    double share = bytes / ((System.nanoTime() - halfwayNs) / 1e9) / rate.bytesPerSecond();
    findings.atLeast("the link's use in the second half, %", 100 * share, 95);
    findings.atLeast(
        "files that wait in the inbox",
        Trees.list(server.inbox(CHANNEL)).stream()
            .filter(path -> Files.isRegularFile(server.inbox(CHANNEL).resolve(path)))
            .count(),
        1);
    lab.awaitFiles(files, client.incoming(CHANNEL));
    findings.note("files delivered intact", files.size());
  }
}
