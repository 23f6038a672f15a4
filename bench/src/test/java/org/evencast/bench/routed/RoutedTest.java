package org.evencast.bench.routed;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("lab")
class RoutedTest {
  @Test
  void filesCrossTwoPimRoutersAndAnUnwantedChannelDoesNot() {
    RoutersCase routers = new RoutersCase();
    routers.routings = List.of(Routing.SOURCE_SPECIFIC);
    routers.duration = Duration.ofSeconds(4);
    assertThat(routers.run().unmet()).isEmpty();
  }
}
