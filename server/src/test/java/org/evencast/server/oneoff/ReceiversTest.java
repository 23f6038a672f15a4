package org.evencast.server.oneoff;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.evencast.server.core.StationView;
import org.junit.jupiter.api.Test;

class ReceiversTest {
  private static final long SECOND_NS = 1_000_000_000;
  private static final long LONG_AGO_NS = 3600 * SECOND_NS;

  private final Receivers receivers = new Receivers();

  @Test
  void waitsForHoursWhileOneLargeFileGrows() {
    assertThat(watch(7200, true, second -> view(0, 1, second, 0))).isEmpty();
    assertThat(receivers.anyIsWorking(1, LONG_AGO_NS)).isTrue();
  }

  @Test
  void givesUpOnOneThatStartsTheSameFileAgainAndAgain() {
    assertThat(watch(70, true, second -> view(0, 1, second % 5, 0))).hasSize(1);
    assertThat(receivers.anyIsWorking(1, LONG_AGO_NS)).isFalse();
    assertThat(receivers.results(1))
        .singleElement()
        .matches(Receivers.Result::failed)
        .asString()
        .contains("no progress");
  }

  @Test
  void givesALargeFileHalfAnHourToBeFlushed() {
    assertThat(watch(1700, false, second -> view(0, 1, 5, 0))).isEmpty();
    assertThat(watch(200, false, second -> view(0, 1, 5, 0))).hasSize(1);
  }

  @Test
  void doesNotTakeReleaseOneForStuckInTheMiddleOfAFile() {
    assertThat(watch(600, true, second -> view(0, 1, -1, 0))).isEmpty();
    assertThat(receivers.anySteers()).isFalse();
  }

  @Test
  void waitsThroughAShortSilenceButNotALongOne() {
    watch(9, true, second -> view(0, 1, 5, second));
    assertThat(receivers.anyIsWorking(1, LONG_AGO_NS)).isTrue();

    watch(1, true, second -> view(0, 1, 5, 11));
    assertThat(receivers.anyIsWorking(1, LONG_AGO_NS)).isFalse();
    assertThat(receivers.alive()).isZero();
  }

  @Test
  void givesANewcomerTimeToFindOutWhatItLacks() {
    watch(1, false, second -> view(0, 0, 0, 0));
    assertThat(receivers.anyIsWorking(1, LONG_AGO_NS)).isTrue();

    watch(5, false, second -> view(0, 0, 0, 0));
    assertThat(receivers.anyIsWorking(1, LONG_AGO_NS)).isFalse();
  }

  /** Returns those that turned out to be stuck. */
  private List<StationView> watch(int seconds, boolean sending, IntFunction<StationView> report) {
    List<StationView> stuck = new ArrayList<>();
    for (int second = 1; second <= seconds; second++) {
      stuck.addAll(receivers.update(List.of(report.apply(second)), SECOND_NS, sending));
    }
    return stuck;
  }

  private static StationView view(long complete, long pending, long held, long silentSeconds) {
    InetSocketAddress address = new InetSocketAddress("198.51.100.7", 5000);
    return new StationView(
        1,
        "north",
        address,
        silentSeconds * SECOND_NS,
        0,
        0,
        complete,
        pending,
        0,
        held,
        0,
        false,
        true,
        true,
        true);
  }
}
