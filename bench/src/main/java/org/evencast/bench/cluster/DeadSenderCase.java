package org.evencast.bench.cluster;

import java.time.Duration;
import org.evencast.bench.lab.Capture;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Job;
import org.evencast.bench.report.Findings;
import org.evencast.common.units.ByteSize;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Kills the sending node half way through an archive, and empties its disk. */
@Command(name = "cluster-kill", description = "The sending node is killed, and its disk is gone.")
public final class DeadSenderCase extends FailoverCase {
  @Option(names = "--size", description = "The size of the archive.")
  ByteSize size = ByteSize.parse("700 MB");

  @Override
  void exercise(Rig rig, Findings findings) {
    Capture capture = rig.listen();
    Daemon sender = rig.centre.sender();
    long middleBlock = size.bytes() / Rig.SEGMENT_BYTES / Rig.BLOCK_LENGTH / 2;
    Job halfWay =
        rig.tap.start(
            "tcpdump",
            "-ni",
            "eth0",
            "--immediate-mode",
            "-c1",
            Airtime.filterForData(size.bytes(), middleBlock));
    halfWay.awaitLine("listening on");
    rig.supply.add(sender, size.bytes());
    rig.lab.await("half of the archive", Duration.ofMinutes(10), () -> !halfWay.isAlive());
    halfWay.awaitSuccess();
    DatabaseHosts database = rig.centre.database;
    rig.lab.await("a record of its progress", () -> database.recordedBlocks(size.bytes()) > 0);
    long recorded = database.recordedBlocks(size.bytes());

    rig.killAndRestart(sender, true);

    rig.expectEachFileOnce(findings);
    Airtime airtime = new Airtime(capture);
    expectGap(findings, "SIGKILL", airtime, 5);
    findings.equal("streams", airtime.streams(), 1);
    findings.equal("numbers reused", airtime.reusedNumbers(), 0);
    findings.atLeast(
        "block at which the archive resumed", airtime.resumedAt(size.bytes()), recorded);
    // What is sent twice is the time by which the record lagged, so its upper bound judges a time.
    double passes = (double) airtime.sourceBytes(size.bytes()) / (double) size.bytes();
    findings.check(
        "passes of the archive",
        passes,
        "1 to 1.4; beginning again makes 1.5",
        passes >= 1 && (!timed || passes <= 1.4));
  }
}
