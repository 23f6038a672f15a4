package org.evencast.bench.cluster;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.evencast.bench.lab.Capture;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.Trees;
import org.evencast.bench.report.Findings;
import org.evencast.probe.workload.WorkloadFile;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * Crashes the database while accepted files are queued, and promotes its replica: a synchronous
 * one, which has every commit, and then one that has heard nothing for a while.
 */
@Command(
    name = "cluster-replica",
    description = "The database fails over to its replica, also one that lags.")
public final class ReplicaCase extends FailoverCase {
  /** Files of a tenth of a second on the link each, so that some have no number yet. */
  private static final int BACKLOG_FILES = 30;

  @Option(names = "--lag", description = "For how long commits do not reach the second replica.")
  Duration lag = Duration.ofSeconds(20);

  @Override
  void exercise(Rig rig, Findings findings) {
    DatabaseHosts database = rig.centre.database;
    database.addReplica(true);
    Capture capture = rig.listen();
    queueBacklog(rig);
    findings.equal("synchronous: bytes of the log lost", database.failOver(), 0L);
    rig.centre.nodes().forEach(rig::awaitFlow);
    rig.expectEachFileOnce(findings);
    Airtime airtime = new Airtime(capture);
    findings.note("synchronous: streams", airtime.streams());
    findings.equal("synchronous: numbers reused", airtime.reusedNumbers(), 0);

    rig.supply.start();
    database.addReplica(false);
    capture = rig.listen();
    database.makeReplicaLag();
    Lab.pause(lag);
    queueBacklog(rig);
    findings.atLeast("lagging: bytes of the log lost", database.failOver(), 1);
    rig.centre.nodes().forEach(rig::awaitFlow);
    rig.expectEachFileAtLeastOnce(findings);
    airtime = new Airtime(capture);
    findings.note("lagging: streams", airtime.streams());
    findings.equal("lagging: numbers reused", airtime.reusedNumbers(), 0);
  }

  private static void queueBacklog(Rig rig) {
    Daemon node = rig.centre.sender();
    List<WorkloadFile> files =
        Stream.generate(() -> rig.supply.add(node, Math.round(rig.rate.bytesPerSecond() / 10)))
            .limit(BACKLOG_FILES)
            .toList();
    rig.lab.await(
        "a backlog",
        () -> files.stream().noneMatch(file -> Trees.holds(node.inbox(CHANNEL), file)));
  }
}
