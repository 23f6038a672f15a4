package org.evencast.bench.delivery;

import java.time.Duration;
import java.util.List;
import org.evencast.bench.cases.Case;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.Trees;
import org.evencast.bench.report.Findings;
import org.evencast.common.units.ByteSize;
import org.evencast.common.units.Rate;
import org.evencast.probe.workload.WorkloadFile;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Needs room for the file twice. The heap's size also caps the JVM's direct buffers. */
@Command(name = "big-file", description = "One file many times the size of either side's heap.")
public final class BigFileCase extends Case {
  @Option(names = "--size", description = "The file's size.")
  ByteSize size = ByteSize.parse("5 GB");

  @Option(names = "--heap", description = "Each side's heap, in MB.")
  int heapMegabytes = 256;

  @Option(names = "--rate", description = "The link's rate.")
  Rate rate = Rate.parse("3 Gb/s");

  @Override
  protected void run(Lab lab, Findings findings) {
    lab.useFullCompiler();
    String heap = "-Xmx" + heapMegabytes + "m";
    Daemon server = Daemon.server(lab.host("hub"), "rate = '" + rate + "'").channel(CHANNEL);
    server.host().eth0().offload(true);
    server.environment("JAVA_OPTS", heap).launch();
    Daemon client = Daemon.client(lab.host("site")).environment("JAVA_OPTS", heap).start();
    List<WorkloadFile> files =
        server.awaitReady().submit(CHANNEL, List.of(new WorkloadFile("big", size.bytes())));
    long startNs = System.nanoTime();
    lab.awaitArrival(files, client.incoming(CHANNEL), Duration.ofMinutes(4));
    findings.note("from inbox to destination, s", (System.nanoTime() - startNs) / 1e9);
    findings.equal(
        "files of " + size + " intact with " + heap,
        Trees.intact(files, client.incoming(CHANNEL)),
        1);
    findings.note("server: peak resident MB", server.job().peakResidentBytes() / 1e6);
    findings.note("client: peak resident MB", client.job().peakResidentBytes() / 1e6);
  }
}
