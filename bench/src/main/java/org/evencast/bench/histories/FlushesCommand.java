package org.evencast.bench.histories;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.LongStream;
import org.evencast.bench.report.Findings;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * Shows that the histories can fail: without any one of the daemons' flushes, one of them should.
 */
@Command(
    name = "flushes",
    description = "Leaves out each flush in turn, and looks for a history that notices.")
public final class FlushesCommand implements Callable<Integer> {
  private static final Duration NO_LIMIT = Duration.ofDays(1);
  private static final List<Fault> POWER_CUTS = List.of(Fault.POWER_CUT, Fault.KILL_THEN_POWER_CUT);

  @Parameters(
      paramLabel = "NAME",
      description = "Only the flushes whose names contain one of these.")
  List<String> only = List.of("");

  @Option(names = "--count", description = "How many histories to choose from.")
  long count = 400;

  @Option(names = "--threads", description = "How many run at once.")
  int threads = Runtime.getRuntime().availableProcessors();

  @Override
  public Integer call() {
    Findings findings = new Findings();
    for (Map.Entry<String, List<Long>> reached : seedsByFlush().entrySet()) {
      String flush = reached.getKey();
      if (only.stream().anyMatch(flush::contains)) {
        Optional<History.Result> failed = firstFailureWithout(flush, reached.getValue(), threads);
        String outcome =
            failed
                .map(result -> "seed " + result.seed() + ", " + result.kindOfFailure())
                .orElse("unnoticed in " + reached.getValue().size());
        System.err.println(flush + ": " + outcome);
        findings.check(flush, outcome, "a history fails", failed.isPresent());
      }
    }
    return findings.print();
  }

  /**
   * Tries the seeds with their own faults, and then with power cuts alone. A flush at a daemon's
   * start matters only at a later cut, which few histories have at the right moment.
   */
  static Optional<History.Result> firstFailureWithout(String flush, List<Long> seeds, int threads) {
    return firstFailureWithout(flush, List.of(), seeds, threads)
        .or(() -> firstFailureWithout(flush, POWER_CUTS, seeds, threads));
  }

  /** A history counts only if it passes with the flush. */
  private static Optional<History.Result> firstFailureWithout(
      String flush, List<Fault> faults, List<Long> seeds, int threads) {
    Batch control = new Batch(1, new Experiment(faults, flush, false));
    Queue<History.Result> noticing = new ConcurrentLinkedQueue<>();
    new Batch(threads, new Experiment(faults, flush, true))
        .run(
            seeds.stream().mapToLong(Long::longValue),
            NO_LIMIT,
            result -> {
              if (result.failure() != null && control.runOne(result.seed()).failure() == null) {
                noticing.add(result);
              }
              return noticing.isEmpty();
            });
    return noticing.stream().min(Comparator.comparingLong(History.Result::seed));
  }

  /** For each flush that the daemons make, the histories that come to it. */
  private Map<String, List<Long>> seedsByFlush() {
    Map<String, List<Long>> seeds = new TreeMap<>();
    for (History.Result result :
        new Batch(threads, Experiment.NONE)
            .run(LongStream.rangeClosed(1, count), NO_LIMIT, any -> true)) {
      result
          .flushes()
          .forEach(
              flush -> seeds.computeIfAbsent(flush, first -> new ArrayList<>()).add(result.seed()));
    }
    return seeds;
  }
}
