package org.evencast.bench.speed;

import java.time.Duration;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.evencast.bench.cases.Case;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.report.Findings;
import org.evencast.probe.workload.WorkloadFile;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * Queues files while the link is down, and sends them once it is up: in small backlogs, then in one
 * large one. The channel makes no bundles, so that each file is a row and a directory of its own.
 */
@Command(
    name = "backlog",
    description = "The server's cost per file and memory, by the queue's length.")
public final class BacklogCase extends Case {
  private static final int SMALL = 1000;
  private static final int ROUNDS = 20;

  @Option(names = "--files", description = "The large backlog.")
  int files = 100_000;

  private int offered;

  @Override
  protected void run(Lab lab, Findings findings) {
    Daemon server =
        Daemon.server(lab.host("hub"), "rate = '1 Gb/s'")
            .channel(CHANNEL, "profile = 'norm'")
            .start();
    drain(server, ROUNDS * SMALL); // Warms the JIT.
    double smallUs =
        IntStream.range(0, ROUNDS)
            .mapToDouble(round -> drain(server, SMALL))
            .average()
            .orElseThrow();
    double smallBytes = (double) server.job().residentBytes();
    double largeUs = drain(server, files);
    double largeBytes = (double) server.job().peakResidentBytes();
    findings.note("CPU per file with " + SMALL + " queued, us", smallUs);
    findings.note("CPU per file with " + files + " queued, us", largeUs);
    findings.atMost("their ratio", largeUs / smallUs, 1.2);
    findings.note("resident with " + SMALL + " queued, MB", smallBytes / 1e6);
    findings.note("peak resident with " + files + " queued, MB", largeBytes / 1e6);
    findings.atMost("their ratio", largeBytes / smallBytes, 1.2);
  }

  /** Returns the server's CPU time for each file, from the inbox to the wire, in microseconds. */
  private double drain(Daemon server, int count) {
    Lab lab = server.host().lab();
    server.host().run("ip link set eth0 down");
    lab.await("the link to be down", () -> server.get("/health").contains("is down"));
    Duration before = server.job().cpuTime();
    server.submit(
        CHANNEL,
        Stream.generate(() -> new WorkloadFile("file-" + offered++, 1000)).limit(count).toList());
    awaitCount(server, "files_queued_total");
    server.host().run("ip link set eth0 up");
    awaitCount(server, "files_sent_total");
    return server.job().cpuTime().minus(before).toNanos() / 1e3 / count;
  }

  /** Asks seldom, because the answers are part of the CPU time. */
  private void awaitCount(Daemon server, String metric) {
    server
        .host()
        .lab()
        .await(
            metric,
            Lab.PATIENCE.multipliedBy(5),
            () -> {
              Lab.pause(Duration.ofMillis(200));
              return server.metric(metric) == offered;
            });
  }
}
