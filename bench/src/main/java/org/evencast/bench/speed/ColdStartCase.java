package org.evencast.bench.speed;

import java.util.List;
import java.util.Map;
import org.evencast.bench.cases.Case;
import org.evencast.bench.cases.Flood;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.Trees;
import org.evencast.bench.report.Findings;
import org.evencast.probe.workload.StandardWorkload;
import org.evencast.probe.workload.WorkloadFile;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * Saturates 300 Mb/s as soon as both ends are ready, with nothing to mend what a cold JVM drops.
 */
@Command(name = "cold-start", description = "The first seconds after a start, with no return path.")
public final class ColdStartCase extends Case {
  @Option(names = "--starts", description = "How often both ends are started afresh.")
  int starts = 5;

  @Option(names = "--files", description = "The files to send; a hundred hold about 32 MB.")
  int count = 400;

  @Override
  protected void run(Lab lab, Findings findings) {
    long intact = 0;
    double lost = 0;
    for (int start = 0; start < starts; start++) {
      Daemon server =
          Daemon.server(lab.host("hub" + start), "rate = '300 Mb/s'").channel(CHANNEL).start();
      Daemon client = Daemon.client(lab.host("site" + start), "nack = false").start();
      List<WorkloadFile> files = StandardWorkload.first(count, start);
      Flood.offer(server, Map.of(CHANNEL, files));
      lab.awaitArrival(files, client.incoming(CHANNEL), Lab.PATIENCE);
      intact += Trees.intact(files, client.incoming(CHANNEL));
      lost += client.metric("packets_lost_total") + client.metric("packets_dropped_total");
      for (Daemon daemon : List.of(server, client)) {
        daemon.remove();
      }
    }
    findings.equal("files intact", intact, (long) starts * count);
    findings.note("packets lost or dropped", (long) lost);
  }
}
