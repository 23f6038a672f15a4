package org.evencast.bench.cluster;

import static org.evencast.bench.lab.LabException.attempt;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.Trees;
import org.evencast.bench.report.Findings;
import org.evencast.probe.workload.WorkloadFile;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** While a store fails, files wait and health says why. Afterwards nobody touches the nodes. */
@Command(
    name = "cluster-stores",
    description = "The database or the bucket is away, hung, slow or full.")
public final class StoreOutageCase extends FailoverCase {
  private static final Duration NOTICE_LIMIT = Duration.ofSeconds(20);
  private static final Duration POLL = Duration.ofMillis(200);

  @Option(names = "--outages", split = ",", description = "Those to try, such as bucket_full.")
  List<StoreOutage> outages = List.of(StoreOutage.values());

  @Option(names = "--length", description = "How long each goes on, once health has named it.")
  Duration length = Duration.ofSeconds(20);

  @Override
  void exercise(Rig rig, Findings findings) {
    for (StoreOutage outage : outages) {
      rig.centre.awaitHealth();
      Chore end = attempt(() -> outage.begin(rig.centre));
      try {
        endure(outage, rig, findings);
      } finally {
        Chore.perform(end);
      }
      long endedNs = System.nanoTime();
      rig.centre.nodes().forEach(rig::awaitFlow);
      findings.note(
          outage + ": from its end to new files from both nodes, s",
          (System.nanoTime() - endedNs) / 1e9);
    }
    rig.expectEachFileOnce(findings);
  }

  private void endure(StoreOutage outage, Rig rig, Findings findings) {
    for (Daemon each : rig.centre.nodes()) {
      Optional<String> line = awaitReason(outage, each);
      String what = outage + ": the health of node " + each.host().name();
      findings.check(what, line.orElse("no word of it"), "says why", line.isPresent());
    }
    Daemon node = rig.centre.nodes().get(0);
    WorkloadFile file = rig.supply.add(node, 1_000);
    Lab.pause(length);
    findings.note(outage + ": files in one node's inbox", Trees.list(node.inbox(CHANNEL)).size());
    if (outage.stopsEveryFile()) {
      findings.equal(
          outage + ": a new file waits in the inbox", Trees.holds(node.inbox(CHANNEL), file), true);
    }
    String told = node.get("/health") + node.get("/status.json") + node.job().log();
    boolean leaked =
        told.contains(rig.centre.database.primary().password())
            || told.contains(rig.centre.bucket.minio.secretKey());
    findings.equal(outage + ": a secret is in the log or on a page", leaked, false);
  }

  private static Optional<String> awaitReason(StoreOutage outage, Daemon node) {
    long startNs = System.nanoTime();
    Optional<String> line = reason(outage, node);
    while (line.isEmpty() && System.nanoTime() - startNs < NOTICE_LIMIT.toNanos()) {
      Lab.pause(POLL);
      line = reason(outage, node);
    }
    return line;
  }

  private static Optional<String> reason(StoreOutage outage, Daemon node) {
    return node.get("/health")
        .lines()
        .filter(line -> line.startsWith(outage.healthLine()))
        .findFirst();
  }
}
