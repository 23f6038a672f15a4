package org.evencast.bench.peers;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToDoubleFunction;
import org.evencast.bench.report.Samples;

/**
 * Ranks a program's candidates. Each is tried once. One trial can be luck, so the two in the lead
 * are then tried until each has three, and their medians decide. If a leader falls back, the
 * candidate that takes its place is tried again too.
 */
final class Search {
  /** The merit of a trial that failed or was given up. */
  static final double FAILED = 0;

  private static final int FINALISTS = 2;
  private static final int FINAL_TRIALS = 3;
  private static final int MOST_REPEATS = 8;

  private final Map<Candidate, List<Double>> merits = new LinkedHashMap<>();

  /** A trial returns a merit, of which more is better. */
  Search(List<Candidate> candidates, ToDoubleFunction<Candidate> trial) {
    for (Candidate candidate : candidates) {
      merits.put(candidate, new ArrayList<>(List.of(trial.applyAsDouble(candidate))));
    }
    for (int i = 0; i < MOST_REPEATS; i++) {
      ranking().stream()
          .limit(FINALISTS)
          .filter(leader -> merit(leader) > FAILED && trials(leader).size() < FINAL_TRIALS)
          .min(Comparator.comparingInt(leader -> trials(leader).size()))
          .ifPresent(leader -> trials(leader).add(trial.applyAsDouble(leader)));
    }
  }

  /** The best comes first. Equals keep the order in which they were given. */
  List<Candidate> ranking() {
    return merits.keySet().stream()
        .sorted(Comparator.comparingDouble(this::merit).reversed())
        .toList();
  }

  double merit(Candidate candidate) {
    return Samples.median(trials(candidate).stream().mapToDouble(Double::doubleValue));
  }

  List<Double> trials(Candidate candidate) {
    return Objects.requireNonNull(merits.get(candidate));
  }
}
