package org.evencast.server.status;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class StallsTest {
  private final StalledChannels stalls = new StalledChannels();

  @Test
  void aChannelThatHasFilesAndSendsNoneIsAProblemUntilItSends() {
    look(StalledChannels.PATIENT_LOOKS, channel(true, 7, 0));
    assertThat(stalls.problems()).isEmpty();
    look(1, channel(true, 7, 0));
    assertThat(stalls.problems())
        .singleElement()
        .asString()
        .startsWith("channel data: files are queued, and it has sent nothing");
    look(1, channel(true, 8, 0));
    assertThat(stalls.problems()).isEmpty();
  }

  @Test
  void anIdleChannelAndAThinOneAreNoProblem() {
    look(600, channel(false, 7, 0));
    assertThat(stalls.problems()).isEmpty();
    look(90, channel(true, 7, 80));
    assertThat(stalls.problems()).isEmpty();
  }

  @Test
  void aChannelThatOthersCrowdOutIsOnlyAWarning() {
    for (int second = 1; second <= 60; second++) {
      stalls.look(
          List.of(
              channel(true, 0, 0),
              new StalledChannels.Progress("urgent", true, second, Duration.ZERO)));
    }
    assertThat(stalls.problems()).isEmpty();
    assertThat(stalls.warnings()).singleElement().asString().contains("channel data", "min-rate");
  }

  private void look(int seconds, StalledChannels.Progress channel) {
    for (int i = 0; i < seconds; i++) {
      stalls.look(List.of(channel));
    }
  }

  private static StalledChannels.Progress channel(boolean hasWork, long packets, int gapSeconds) {
    return new StalledChannels.Progress("data", hasWork, packets, Duration.ofSeconds(gapSeconds));
  }
}
