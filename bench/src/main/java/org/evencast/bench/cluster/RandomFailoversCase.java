package org.evencast.bench.cluster;

import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.Random;
import org.evencast.bench.lab.Capture;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.Nic;
import org.evencast.bench.report.Findings;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Takes the sending from a node again and again, in random ways and at random times. */
@Command(
    name = "cluster-random",
    description = "Random failovers: no file lost, wrong or doubled at any station.")
public final class RandomFailoversCase extends FailoverCase {
  private enum Way {
    KILL,
    KILL_WITH_DISK,
    TERMINATE,
    HANDOVER,
    PAUSE,
    CUT_OFF
  }

  @Option(names = "--failovers", description = "How many.")
  int failovers = 100;

  @Option(names = "--seed", description = "Chooses the ways and the times.")
  long seed = 1;

  @Option(names = "--calm", description = "The longest time between two.")
  Duration calm = Duration.ofSeconds(8);

  @Override
  void exercise(Rig rig, Findings findings) {
    Random random = new Random(seed);
    Map<Way, Integer> counts = new EnumMap<>(Way.class);
    Capture capture = rig.listen();
    for (int i = 0; i < failovers; i++) {
      Lab.pause(Duration.ofNanos(random.nextLong(calm.toNanos() + 1)));
      Way way = Way.values()[random.nextInt(Way.values().length)];
      counts.merge(way, 1, Integer::sum);
      failOver(way, rig, rig.centre.sender());
    }
    rig.expectEachFileOnce(findings);
    Airtime airtime = new Airtime(capture);
    findings.note("seed", seed);
    counts.forEach((way, count) -> findings.note("failovers by " + way, count));
    findings.atLeast("changes of node on the wire", airtime.gaps().count(), failovers);
    expectGap(findings, "any", airtime, 5);
    findings.note("streams", airtime.streams());
    findings.equal("numbers reused", airtime.reusedNumbers(), 0);
  }

  private static void failOver(Way way, Rig rig, Daemon sender) {
    switch (way) {
      case KILL -> rig.killAndRestart(sender, false);
      case KILL_WITH_DISK -> rig.killAndRestart(sender, true);
      case TERMINATE -> rig.stopAndRestart(sender);
      case HANDOVER -> {
        sender.command("handover").awaitSuccess();
        rig.awaitMoveFrom(sender);
      }
      case PAUSE -> {
        sender.job().signal("STOP");
        rig.awaitMoveFrom(sender);
        sender.job().signal("CONT");
      }
      case CUT_OFF -> {
        Nic.Fault cut = rig.centre.database.cutOff(sender.host());
        rig.awaitMoveFrom(sender);
        cut.remove();
      }
    }
    rig.awaitFlow(sender); // It is back, and can take over in its turn.
  }
}
