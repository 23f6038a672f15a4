package org.evencast.bench.kills;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("lab")
class KillsTest {
  @Test
  void deliversEveryFileOnceThroughRandomKills() {
    assertThat(KillsCommand.run(5, 1).unmet()).isEmpty();
  }
}
