package org.evencast.bench.cluster;

import org.evencast.bench.lab.Capture;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Job;
import org.evencast.bench.report.Findings;
import org.evencast.bench.report.Samples;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Moves the sending on purpose, by the command and by SIGTERM, as an upgrade does. */
@Command(
    name = "cluster-handover",
    description = "The gap after evencast handover, and after SIGTERM.")
public final class HandoverCase extends FailoverCase {
  @Option(names = "--rounds", description = "How often to do each.")
  int rounds = 5;

  @Override
  void exercise(Rig rig, Findings findings) {
    Capture capture = rig.listen();
    int late = 0;
    for (int round = 0; round < rounds; round++) {
      Daemon sender = rig.centre.sender();
      Daemon heir = rig.centre.other(sender);
      Job command =
          round % 2 == 0
              ? sender.command("handover")
              : heir.command("handover", "--to", heir.host().name());
      command.awaitSuccess();
      late += Centre.isSending(heir) ? 0 : 1;
      rig.awaitMoveFrom(sender);
    }
    findings.equal("handover: commands that returned before the other node sent", late, 0);
    judge("handover", new Airtime(capture), findings);

    capture = rig.listen();
    int failed = 0;
    int alarms = 0;
    for (int round = 0; round < rounds; round++) {
      failed += rig.stopAndRestart(rig.centre.sender()) == 0 ? 0 : 1;
      alarms += rig.centre.sender().job().log().contains("differ from") ? 1 : 0;
    }
    findings.equal("SIGTERM: false alarms that the nodes' settings differ", alarms, 0);
    findings.equal("SIGTERM: exits with a failure", failed, 0);
    judge("SIGTERM", new Airtime(capture), findings);
    rig.expectEachFileOnce(findings);
  }

  private void judge(String event, Airtime airtime, Findings findings) {
    findings.equal(event + ": changes of node on the wire", airtime.gaps().count(), (long) rounds);
    findings.note(event + ": median gap, s", Samples.median(airtime.gaps()));
    expectGap(findings, event, airtime, 1);
    findings.equal(event + ": streams", airtime.streams(), 1);
  }
}
