package org.evencast.bench.speed;

import static org.evencast.bench.lab.LabException.attempt;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.evencast.bench.cases.Case;
import org.evencast.bench.cases.Offer;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.Trees;
import org.evencast.bench.report.Findings;
import org.evencast.bench.report.Samples;
import org.evencast.common.units.Rate;
import org.evencast.probe.report.Table;
import org.evencast.probe.workload.GeneratedContent;
import org.evencast.probe.workload.Generator;
import org.evencast.probe.workload.StandardWorkload;
import org.evencast.probe.workload.WorkloadFile;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * A long run of the standard workload, with an archive in each period and a consumer that checks
 * and removes every file. Retention and the ledger are small, so that both fill early on.
 */
@Command(name = "soak", description = "A long run with loss: is everything flat?")
public final class SoakCase extends Case {
  private static final Rate RATE = Rate.parse("300 Mb/s");
  private static final int BULLETIN_BYTES = 2_000;

  private record Sent(WorkloadFile file, Instant at) {}

  @Option(names = "--periods", description = "The number of periods.")
  int periods = 10;

  @Option(names = "--period", description = "The time between archives, and between samples.")
  Duration period = Duration.ofMinutes(3);

  private final Queue<Sent> onTheWay = new ConcurrentLinkedQueue<>();
  private final List<Double> latenciesMs = new ArrayList<>();
  private long taken;
  private long spoiled;

  @Override
  protected void run(Lab lab, Findings findings) {
    Daemon server =
        Daemon.server(lab.host("hub"), "rate = '" + RATE + "'")
            .channel(CHANNEL, "retain = '1 min'")
            .launch();
    Daemon client =
        Daemon.client(lab.host("site")).section("[limits]", "database = '8 MB'").start();
    client.host().eth0().lose(0.01);
    Path inbox = server.awaitReady().inbox(CHANNEL);
    // With the archives, headers and repairs, this fills 90% of the link.
    double archiveBits =
        StandardWorkload.archive(0).size() * 8.0 / Duration.ofMinutes(3).toSeconds();
    Generator generator =
        new Generator(
            List.of(inbox), new Rate(Math.round(RATE.bitsPerSecond() * 0.81 - archiveBits)));
    CompletableFuture<?> offers =
        Offer.inBackground(
            () -> {
              generator.run(
                  new StandardWorkload(1),
                  period.multipliedBy(periods),
                  (file, unused) -> onTheWay.add(new Sent(file, Instant.now())));
              return inbox;
            });

    List<Map<String, Double>> samples = new ArrayList<>();
    double largestLog = 0;
    Instant start = Instant.now();
    for (int i = 1; i <= periods; i++) {
      WorkloadFile whole = StandardWorkload.archive(i);
      WorkloadFile archive =
          new WorkloadFile(
              whole.name(), whole.size() * period.toSeconds() / Duration.ofMinutes(3).toSeconds());
      attempt(() -> Generator.place(archive, inbox));
      onTheWay.add(new Sent(archive, Instant.now()));
      while (Instant.now().isBefore(start.plus(period.multipliedBy(i)))) {
        Lab.pause(Duration.ofSeconds(1));
        consume(client.incoming(CHANNEL));
        largestLog = Math.max(largestLog, megabytes(server, ".db-wal"));
      }
      samples.add(sample(server, client));
      System.err.printf("period %d of %d: %d files%n", i, periods, taken);
    }
    judge(samples, findings);
    // A log fills to 4 MB and is emptied every few seconds, so one look at it shows no trend.
    findings.atMost("hub: the database's log at its largest, MB", largestLog, 5);
    offers.join();
    lab.await("the last files", () -> consume(client.incoming(CHANNEL)));

    findings.note("files", taken);
    findings.equal("files that differ", spoiled, 0L);
    findings.equal(
        "files delivered, by the ledger", (long) client.metric("files_total", "delivered"), taken);
  }

  private void judge(List<Map<String, Double>> samples, Findings findings) {
    for (String name : samples.get(0).keySet()) {
      double[] values =
          samples.stream().mapToDouble(sample -> sample.getOrDefault(name, 0.0)).toArray();
      findings.note(name, DoubleStream.of(values).mapToObj(Table::number).toList());
      double middle = Arrays.stream(values, periods / 3, 2 * periods / 3 + 1).max().orElseThrow();
      double end = Samples.median(Arrays.stream(values, 2 * periods / 3 + 1, periods));
      findings.atMost(name + ": the end over the middle's peak", end / middle, 1.1);
    }
  }

  /** Checks and removes what has arrived. Returns whether that was everything. */
  private boolean consume(Path incoming) {
    onTheWay.removeIf(sent -> take(sent, incoming));
    return onTheWay.isEmpty();
  }

  private boolean take(Sent sent, Path incoming) {
    if (!Trees.holds(incoming, sent.file)) {
      return false;
    }
    Path path = incoming.resolve(sent.file.name());
    if (sent.file.size() < BULLETIN_BYTES) {
      latenciesMs.add(Duration.between(sent.at, Trees.changed(path)).toNanos() / 1e6);
    }
    taken++;
    spoiled += attempt(() -> GeneratedContent.matches(sent.file, path)) ? 0 : 1;
    return attempt(() -> Files.deleteIfExists(path));
  }

  private Map<String, Double> sample(Daemon server, Daemon client) {
    Map<String, Double> sample = new LinkedHashMap<>();
    for (Daemon daemon : List.of(server, client)) {
      String name = daemon.host().name();
      sample.put(name + ": resident MB", daemon.job().residentBytes() / 1e6);
      sample.put(name + ": descriptors", (double) daemon.job().openFiles());
      sample.put(name + ": database MB", megabytes(daemon, ".db"));
    }
    sample.put("bulletins: median ms", Samples.median(latenciesMs.stream().mapToDouble(ms -> ms)));
    sample.put(
        "bulletins: 99th percentile ms",
        Samples.percentile(latenciesMs.stream().mapToDouble(ms -> ms), 0.99));
    latenciesMs.clear();
    return sample;
  }

  private static double megabytes(Daemon daemon, String suffix) {
    return attempt(
        () -> {
          try (Stream<Path> files = Files.list(daemon.state())) {
            return files
                    .filter(file -> file.getFileName().toString().endsWith(suffix))
                    .mapToLong(file -> file.toFile().length())
                    .sum()
                / 1e6;
          }
        });
  }
}
