package org.evencast.bench.histories;

import java.io.IOException;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.evencast.bench.report.Findings;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Runs histories side by side, one on each core, and tells of those that fail. */
@Command(
    name = "histories",
    description = "Simulates the whole service under faults. Needs no network and no root.")
public final class HistoriesCommand implements Callable<Integer> {
  private static final int LOG_LINES = 100_000;

  @Option(names = "--time", description = "How long to go on.")
  Duration time = Duration.ofMinutes(1);

  @Option(names = "--count", description = "The most histories to run.")
  long count = Long.MAX_VALUE;

  @Option(
      names = "--first",
      description = "The first seed; the others follow it. By default a fresh one.")
  @Nullable Long first;

  @Option(
      names = "--replay",
      paramLabel = "SEED",
      description = "Runs this one history, and prints its log.")
  @Nullable Long replay;

  @Option(
      names = "--without-flush",
      paramLabel = "SITE",
      description = "Leaves out a flush, as bench/run flushes names it.")
  String withoutFlush = "";

  @Option(
      names = "--faults",
      split = ",",
      paramLabel = "KIND",
      description = "Only these: ${COMPLETION-CANDIDATES}.")
  List<Fault> faults = new ArrayList<>();

  @Option(names = "--cluster", description = "Makes the server a cluster of two or three nodes.")
  boolean cluster;

  @Option(names = "--threads", description = "How many run at once.")
  int threads = Runtime.getRuntime().availableProcessors();

  @Override
  public Integer call() throws IOException {
    Experiment experiment = new Experiment(faults, withoutFlush, true, cluster);
    if (!faults.stream().allMatch(fault -> fault.befalls(cluster))) {
      throw new IOException("Some of these faults need a lone server, or --cluster");
    }
    if (replay != null) {
      History.Result result = History.run(replay, experiment, LOG_LINES);
      result.log().forEach(System.out::println);
      System.out.println("trace " + Long.toHexString(result.trace()));
      return result.failure() == null ? 0 : 1;
    }
    long from = first != null ? first : new SecureRandom().nextLong(1_000_000_000_000L);
    List<History.Result> results =
        new Batch(threads, experiment)
            .run(
                LongStream.iterate(from, seed -> seed + 1).limit(count),
                time,
                result -> {
                  if (result.failure() != null) {
                    System.out.println(
                        "Seed "
                            + result.seed()
                            + ": "
                            + result.failure().lines().limit(4).collect(Collectors.joining(" ")));
                  }
                  return true;
                });
    Findings findings = new Findings();
    findings.note("first seed", from);
    findings.note("histories", results.size());
    findings.note("faults", results.stream().mapToLong(History.Result::faults).sum());
    findings.note("deliveries", results.stream().mapToLong(History.Result::deliveries).sum());
    findings.note(
        "trace, which is the same for the same seeds",
        Integer.toHexString(results.stream().map(History.Result::trace).toList().hashCode()));
    findings.atMost(
        "histories that failed; --replay SEED shows one",
        results.stream().filter(result -> result.failure() != null).count(),
        0);
    return findings.print();
  }
}
