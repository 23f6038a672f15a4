package org.evencast.bench.kills;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("lab")
class PowerCutsTest {
  @Test
  void deliversEveryFileOnceThroughPowerCutsOfEitherSide() {
    PowerCutsCommand command = new PowerCutsCommand();
    command.cuts = 3;
    assertThat(command.run().unmet()).isEmpty();
  }
}
