package org.evencast.bench.histories;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HistoriesTest {
  private static final int THREADS = 2;

  @Test
  void aSeedReplaysExactlyWhateverRunsBesideIt() {
    List<History.Result> sideBySide = keepEveryPromise(THREADS, 4);
    List<History.Result> alone = keepEveryPromise(1, 4);

    assertThat(alone).isEqualTo(sideBySide);
    assertThat(alone).extracting(History.Result::trace).doesNotHaveDuplicates();
  }

  @Test
  @Tag("lab")
  void theServiceKeepsItsPromisesInAHundredHistories() {
    List<History.Result> results = keepEveryPromise(THREADS, 100);

    assertThat(results.stream().mapToLong(History.Result::deliveries).sum()).isGreaterThan(10_000);
  }

  @Test
  @Tag("lab")
  void aClusterKeepsItsPromises() {
    List<History.Result> results =
        keepEveryPromise(THREADS, 20, new Experiment(List.of(), "", false, true));
    assertThat(results.stream().mapToLong(History.Result::deliveries).sum()).isGreaterThan(2000);
  }

  @Test
  @Tag("lab")
  void aStationThatMissedDozensOfRebootsGetsEveryRetainedFile() {
    keepEveryPromise(THREADS, 3, new Experiment(List.of(Fault.REBOOT_STORM), "", false));
  }

  @Test
  @Tag("lab")
  void whatAKilledRunLeftUnflushedIsNotTakenForDurable() {
    keepEveryPromise(THREADS, 20, new Experiment(List.of(Fault.KILL_THEN_POWER_CUT), "", false));
  }

  @ParameterizedTest
  @ValueSource(strings = {"server.db", "ledger.db"})
  @Tag("lab")
  void aHistoryFailsIfCommitsAreNotFlushed(String database) {
    List<Long> seeds = LongStream.rangeClosed(1, 200).boxed().toList();

    assertThat(FlushesCommand.firstFailureWithout(database, seeds, THREADS)).isPresent();
  }

  private static List<History.Result> keepEveryPromise(int threads, int count) {
    return keepEveryPromise(threads, count, Experiment.NONE);
  }

  private static List<History.Result> keepEveryPromise(
      int threads, int count, Experiment experiment) {
    List<History.Result> results =
        new Batch(threads, experiment)
            .run(
                LongStream.rangeClosed(1, count),
                Duration.ofDays(1),
                result -> result.failure() == null);
    for (History.Result result : results) {
      assertThat(result.failure()).as("bench/run histories --replay %d", result.seed()).isNull();
    }
    assertThat(results).hasSize(count);
    return results;
  }
}
