package org.evencast.bench.peers;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.evencast.common.units.Rate;
import org.junit.jupiter.api.Test;

class SearchTest {
  private static final Candidate A = new Candidate(Rate.ZERO, "a", "");
  private static final Candidate B = new Candidate(Rate.ZERO, "b", "");
  private static final Candidate C = new Candidate(Rate.ZERO, "c", "");

  @Test
  void triesOnlyTheTwoLeadersAgain() {
    Search search = search(List.of(1.0), List.of(3.0, 3.0, 3.0), List.of(2.0, 2.0, 2.0));

    assertThat(search.ranking()).containsExactly(B, C, A);
    assertThat(Stream.of(A, B, C).map(c -> search.trials(c).size())).containsExactly(1, 3, 3);
  }

  @Test
  void oneLuckyTrialDoesNotWin() {
    Search search = search(List.of(9.0, 1.0, 1.0), List.of(4.0, 4.0, 4.0), List.of(3.0, 5.0, 5.0));

    assertThat(search.ranking()).containsExactly(C, B, A);
  }

  @Test
  void aCandidateThatFailedComesLastAndIsNotTriedAgain() {
    List<Double> failed = List.of(Search.FAILED);

    assertThat(search(failed, failed, List.of(1.0, 1.0, 1.0)).ranking()).containsExactly(C, A, B);
  }

  /** Each list has the merits of a candidate's trials. One trial more would throw. */
  private static Search search(List<Double> a, List<Double> b, List<Double> c) {
    Map<Candidate, Iterator<Double>> trials =
        Map.of(A, a.iterator(), B, b.iterator(), C, c.iterator());
    return new Search(List.of(A, B, C), candidate -> trials.get(candidate).next());
  }
}
