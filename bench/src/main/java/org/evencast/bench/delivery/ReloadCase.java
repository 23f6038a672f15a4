package org.evencast.bench.delivery;

import static org.evencast.bench.lab.LabException.attempt;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.evencast.bench.cases.Case;
import org.evencast.bench.lab.Capture;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.report.Findings;
import org.evencast.common.units.ByteSize;
import org.evencast.common.units.Rate;
import org.evencast.probe.workload.WorkloadFile;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Raises the rate and adds a channel by SIGHUP, in the middle of a file. */
@Command(name = "reload", description = "How soon a new rate shows in a capture.")
public final class ReloadCase extends Case {
  private static final long SLOT_MS = 20;

  /** A slot at this many times the old rate shows the new one. */
  private static final double FASTER = 2.5;

  @Option(names = "--from", description = "The rate that is raised to 100 Mb/s.")
  Rate from = Rate.parse("20 Mb/s");

  @Option(names = "--size", description = "The size of the file in flight.")
  ByteSize size = ByteSize.parse("50 MB");

  @Override
  protected void run(Lab lab, Findings findings) {
    Daemon server =
        Daemon.server(lab.host("hub"), "rate = '" + from + "'").channel(CHANNEL).launch();
    Daemon client = Daemon.client(lab.host("site")).start();
    Capture capture = server.awaitReady().host().eth0().capture("udp and ip multicast");
    List<WorkloadFile> files =
        server.submit(CHANNEL, List.of(new WorkloadFile("image", size.bytes())));
    lab.await("the first blocks", () -> client.metric("packets_total") > 1000);

    Path file = server.channel("added").writeConfig();
    attempt(
        () ->
            Files.writeString(
                file, Files.readString(file).replace("'" + from + "'", "'100 Mb/s'")));
    long signalledMs = System.currentTimeMillis();
    server.job().signal("HUP");
    server.job().awaitLine("is applied");
    lab.awaitFiles(
        server.submit("added", List.of(new WorkloadFile("b", 1))), client.incoming("added"));
    lab.awaitFiles(files, client.incoming(CHANNEL));

    TreeMap<Long, Long> slots = new TreeMap<>();
    capture.read(
        datagram -> {
          long sinceMs = Duration.ofNanos(datagram.timeNs()).toMillis() - signalledMs;
          slots.merge(Math.floorDiv(sinceMs, SLOT_MS), (long) datagram.frameBytes(), Long::sum);
        });
    double fastBytes = FASTER * from.bytesPerSecond() * SLOT_MS / 1000;
    long firstFast =
        slots.entrySet().stream()
            .filter(slot -> slot.getValue() > fastBytes)
            .mapToLong(Map.Entry::getKey)
            .findFirst()
            .orElse(-1);
    findings.equal("the rate rose, and only after the signal", firstFast >= 0, true);
    findings.atMost("from SIGHUP to the new rate, ms", (firstFast + 1.0) * SLOT_MS, 1000);
  }
}
