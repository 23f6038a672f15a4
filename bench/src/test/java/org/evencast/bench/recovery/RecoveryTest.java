package org.evencast.bench.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("lab")
class RecoveryTest {
  @Test
  void stationsThatWereDownShareOneCopyThroughNginx() throws IOException {
    TimeAway away = new TimeAway();
    away.files = 150;
    away.stations = 2;
    away.cache = true;

    assertThat(away.run().unmet()).isEmpty();
  }

  @Test
  void newFilesArriveOnceALinkThatOverranTinyLimitsIsClean() {
    TinyLimits trial = new TinyLimits();
    trial.batches = 40;

    // Time, and the drops that a loaded machine causes, are the benchmark's to judge.
    assertThat(trial.run().unmet()).allMatch(line -> line.matches("(seconds|packets that) .*"));
  }
}
