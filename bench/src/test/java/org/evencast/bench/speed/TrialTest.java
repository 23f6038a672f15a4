package org.evencast.bench.speed;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.evencast.common.units.Rate;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("lab")
class TrialTest {
  @Test
  void aLimiterThatDropsBurstsPassesEveryPacketAndTheCountersAgree(@TempDir Path directory) {
    TrialCase trial = new TrialCase();
    trial.open = List.of();
    trial.limited = List.of(Rate.parse("50 Mb/s"));
    trial.returnPaths = List.of(false);
    trial.duration = Duration.ZERO;
    trial.plot = directory.resolve("trial.svg");

    assertThat(trial.run().unmet()).isEmpty();
    assertThat(trial.plot).content().contains("20 ms bursts");
  }
}
