package org.evencast.bench.peers;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.evencast.bench.lab.Job;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.LabException;
import org.evencast.common.units.ByteSize;
import org.evencast.common.units.Rate;
import org.evencast.probe.report.Table;

/** One program in one row: its hosts, the settings that it runs with, and its results. */
final class Entrant {
  private static final Duration LONGEST_TRIAL = Duration.ofSeconds(20);
  private static final int MOST_FAILURES = 3;
  private static final Rate WARM_UP_RATE = Rate.parse("2 Gb/s");
  private static final int WARM_UP_SIZES = 8;

  private final Program program;
  private final Row row;
  private final Duration timeout;
  private final Stage stage;
  private final Contender contender;
  private final List<Transfer> results = new ArrayList<>();

  /** The first is the one in use. */
  private final List<Candidate> candidates;

  private Duration trialLimit;
  private int runs;
  private int failures;

  Entrant(Lab lab, Row row, Program program, List<Candidate> candidates, Duration timeout) {
    this.program = program;
    this.row = row;
    this.timeout = timeout;
    this.candidates = new ArrayList<>(candidates);
    trialLimit = Collections.min(List.of(timeout, LONGEST_TRIAL));
    stage = Stage.build(lab, row, program);
    contender = program.on(stage, row, settings());
  }

  Program program() {
    return program;
  }

  Candidate settings() {
    return candidates.get(0);
  }

  /** The runs that count, all with {@link #settings}. */
  List<Transfer> results() {
    return results;
  }

  List<Job> daemons() {
    return contender.daemons();
  }

  /**
   * Makes runs that do not count. Only a JVM has anything to warm up. It compiles what it does for
   * each block only after some GB, which a daemon at 300 Mb/s has seen after its first minutes.
   */
  void warmUp(ByteSize size) {
    if (daemons().isEmpty()) {
      return;
    }
    if (row.measure == Measure.CPU) {
      for (int i = 0; i < 2; i++) {
        run(settings().at(WARM_UP_RATE), new ByteSize(size.bytes() * WARM_UP_SIZES), timeout);
      }
    }
    run(settings(), size, timeout);
  }

  /** Puts the best candidate first, and prints how each did. */
  void search(ByteSize size) {
    if (candidates.size() == 1) {
      return;
    }
    Search search = new Search(candidates, candidate -> trial(candidate, size));
    candidates.clear();
    candidates.addAll(search.ranking());
    Table table =
        new Table(row.measure.unit, "trials", program + "'s candidates, the winner first");
    for (Candidate candidate : candidates) {
      double merit = search.merit(candidate);
      table.row(
          merit == Search.FAILED ? "late" : row.measure.figureOf(merit),
          search.trials(candidate).size(),
          candidate);
    }
    System.out.println(table);
  }

  boolean needsRun(int rounds) {
    return results.size() < rounds && failures < MOST_FAILURES;
  }

  /**
   * Makes a run that counts. A peer's failed run is not held against it: it runs again, and after a
   * second failure it starts afresh with its next candidate.
   */
  void measure(ByteSize size) {
    Optional<Transfer> result = attempt(settings(), size, timeout);
    result.ifPresent(results::add);
    if (result.isEmpty()) {
      System.out.println(program + " failed a run with " + settings());
      if (++failures == MOST_FAILURES - 1 && candidates.size() > 1) {
        candidates.remove(0);
        results.clear();
      }
    }
  }

  /** A candidate is given up once it has taken twice as long as the quickest, and two seconds. */
  private double trial(Candidate candidate, ByteSize size) {
    Optional<Transfer> result = attempt(candidate, size, trialLimit);
    if (result.isEmpty()) {
      return Search.FAILED;
    }
    Transfer run = result.get();
    Duration enough = Duration.ofMillis(Math.round(2_000 * run.wholeSeconds())).plusSeconds(2);
    trialLimit = Collections.min(List.of(trialLimit, enough));
    return row.measure.merit(row.measure.of(run, run.seconds(), row.rate));
  }

  private Optional<Transfer> attempt(Candidate candidate, ByteSize size, Duration limit) {
    if (!daemons().isEmpty()) {
      // A daemon would go on with a run that was given up, so its failure ends the benchmark.
      return Optional.of(run(candidate, size, timeout));
    }
    try {
      return Optional.of(run(candidate, size, limit));
    } catch (LabException e) {
      System.err.println(program + ": " + e.toString().lines().findFirst().orElse(""));
      return Optional.empty();
    }
  }

  private Transfer run(Candidate candidate, ByteSize size, Duration limit) {
    return Transfer.run(
        stage,
        contender,
        candidate,
        row.files(program, size, runs++),
        row.measure == Measure.BUCKET,
        limit);
  }
}
