package org.evencast.bench.delivery;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.evencast.bench.cases.Case;
import org.evencast.bench.cases.Offer;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.Trees;
import org.evencast.bench.report.Findings;
import org.evencast.common.units.Rate;
import org.evencast.probe.workload.StandardWorkload;
import org.evencast.probe.workload.WorkloadFile;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Freezes the ext4 file system that holds a client's state and destination, mid-flow. */
@Command(name = "stall", description = "A client's disk stalls while files arrive.")
public final class StallCase extends Case {
  @Option(names = "--rate", description = "The link's rate.")
  Rate rate = Rate.parse("300 Mb/s");

  @Option(names = "--files", description = "The files to send; a hundred hold about 32 MB.")
  int count = 1_000;

  @Option(names = "--stall", description = "How long the disk is frozen.")
  Duration stall = Duration.ofSeconds(2);

  @Option(names = "--nack", description = "The client has a return path.")
  boolean nack;

  @Override
  protected void run(Lab lab, Findings findings) {
    lab.useFullCompiler();
    Host site = lab.host("site");
    Path disk = site.directory("disk");
    String mount =
        "truncate -s %dM image; mkfs.ext4 -q image; mount -o loop image disk; exec \"$@\"";
    Daemon server =
        Daemon.server(lab.host("hub"), "rate = '" + rate + "'").channel(CHANNEL).start();
    Daemon client =
        Daemon.client(site, "nack = " + nack, "state = 'disk/state'")
            .subscribe("*", "directory = 'disk/in'")
            .through(mount.formatted(200 + count / 2))
            .start();
    Path mounted = Path.of("/proc/" + client.job().pid() + "/root" + disk);
    List<WorkloadFile> files = StandardWorkload.first(count, 1);
    CompletableFuture<List<WorkloadFile>> offered = Offer.start(server, files, rate, 1.06);
    lab.await("a third of the files", () -> client.metric("files_total") > count / 3.0);
    site.run("fsfreeze -f %s; sleep %se-3; fsfreeze -u %1$s".formatted(mounted, stall.toMillis()));
    offered.join();

    lab.await("the ledger", () -> client.metric("files_total") >= count);
    findings.equal("files intact", Trees.intact(files, mounted.resolve("in")), count);
    findings.note("packets dropped for want of memory", client.metric("packets_dropped_total"));
    findings.note("peak resident MB", client.job().peakResidentBytes() / 1e6);
  }
}
