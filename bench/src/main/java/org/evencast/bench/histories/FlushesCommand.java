package org.evencast.bench.histories;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.function.Predicate;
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
  private static final int SURVEY_HISTORIES = 150;

  @Parameters(
      paramLabel = "NAME",
      description = "Only the flushes whose names contain one of these.")
  List<String> only = List.of("");

  @Option(names = "--count", description = "The most histories to try without each flush.")
  long count = 2000;

  @Option(names = "--threads", description = "How many run at once.")
  int threads = Runtime.getRuntime().availableProcessors();

  @Override
  public Integer call() {
    Findings findings = new Findings();
    for (String flush : survey()) {
      if (only.stream().anyMatch(flush::contains)) {
        Optional<History.Result> failed = firstFailureWithout(flush, count, threads);
        String outcome =
            failed
                .map(result -> "seed " + result.seed() + ", " + result.kindOfFailure())
                .orElse("unnoticed");
        System.err.println(flush + ": " + outcome);
        findings.check(flush, outcome, "a history fails", failed.isPresent());
      }
    }
    return findings.print();
  }

  /** A history counts only if it passes with the flush. */
  static Optional<History.Result> firstFailureWithout(String flush, long count, int threads) {
    Batch whole = new Batch(1, any -> false);
    Predicate<History.Result> notices =
        result -> result.failure() != null && whole.runOne(result.seed()).failure() == null;
    return new Batch(threads, flush::equals)
        .run(1, count, NO_LIMIT, notices.negate()).stream().filter(notices).findFirst();
  }

  /** The names of the flushes that the daemons make. */
  private Set<String> survey() {
    Set<String> names = new ConcurrentSkipListSet<>();
    Predicate<String> notesName =
        flush -> {
          names.add(flush);
          return false;
        };
    new Batch(threads, notesName).run(1, SURVEY_HISTORIES, NO_LIMIT, result -> true);
    return names;
  }
}
