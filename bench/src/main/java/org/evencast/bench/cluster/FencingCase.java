package org.evencast.bench.cluster;

import java.time.Duration;
import org.evencast.bench.lab.Capture;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.Nic;
import org.evencast.bench.lab.Trees;
import org.evencast.bench.report.Findings;
import org.evencast.probe.workload.WorkloadFile;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** A sender that loses its lease while it lives must not go on beside the next. */
@Command(
    name = "cluster-fencing",
    description = "The sender is paused, then cut off from the database alone.")
public final class FencingCase extends FailoverCase {
  private static final Duration MOMENT = Duration.ofMillis(250);

  /** A backlog of this length keeps both nodes wanting the whole link at each critical time. */
  private static final int BACKLOG_SECONDS = 2;

  @Option(names = "--outage", description = "How long each lasts, after the other has taken over.")
  Duration outage = Duration.ofMinutes(1);

  @Override
  void exercise(Rig rig, Findings findings) {
    Capture capture = rig.listen();

    Daemon paused = rig.centre.sender();
    fillLink(rig, paused);
    paused.job().signal("STOP");
    awaitMoveAndWait(rig, paused);
    paused.job().signal("CONT");
    rig.awaitFlow(paused);
    findings.equal("the node that was paused sends", Centre.isSending(paused), false);

    Daemon cutOff = rig.centre.sender();
    fillLink(rig, cutOff);
    Nic.Fault cut = rig.centre.database.cutOff(cutOff.host());
    awaitMoveAndWait(rig, cutOff);
    findings.equal("the node that is cut off sends", Centre.isSending(cutOff), false);
    cut.remove();
    rig.awaitFlow(cutOff);

    rig.expectEachFileOnce(findings);
    Airtime airtime = new Airtime(capture);
    findings.atLeast("changes of node on the wire", airtime.gaps().count(), 2);
    expectGap(findings, "either", airtime, 5);
    findings.equal("numbers reused", airtime.reusedNumbers(), 0);
    double peak =
        (double) airtime.peakRate(MOMENT).bitsPerSecond() / (double) rig.rate.bitsPerSecond();
    findings.atMost("both nodes in their busiest 250 ms, as a share of the rate", peak, 1.1);
  }

  private void awaitMoveAndWait(Rig rig, Daemon sender) {
    rig.awaitMoveFrom(sender);
    Lab.pause(outage);
    fillLink(rig, rig.centre.other(sender));
  }

  private static void fillLink(Rig rig, Daemon node) {
    WorkloadFile file =
        rig.supply.add(node, Math.round(rig.rate.bytesPerSecond() * BACKLOG_SECONDS));
    rig.lab.await("a backlog", () -> !Trees.holds(node.inbox(CHANNEL), file));
  }
}
