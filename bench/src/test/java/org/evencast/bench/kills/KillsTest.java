package org.evencast.bench.kills;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("lab")
class KillsTest {
  @Test
  void deliversEveryFileOnceThroughRandomKills() {
    KillsCommand command = new KillsCommand();
    command.kills = 5;
    assertThat(command.run().unmet()).isEmpty();
  }
}
