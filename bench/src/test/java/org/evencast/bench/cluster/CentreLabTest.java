package org.evencast.bench.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.evencast.bench.lab.Job;
import org.evencast.bench.lab.Lab;
import org.evencast.common.units.Rate;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The short forms of the cases that need a cluster of their own, and the demo. */
@Tag("lab")
class CentreLabTest {
  @Test
  void keysRelaysNacksAndCatchUpFollowTheMove() {
    FollowCase follow = new FollowCase();
    follow.count = 5;
    assertThat(follow.run().unmet()).isEmpty();
  }

  @Test
  void aClusterCarriesWhatALoneServerDoes() {
    CostCase cost = new CostCase();
    cost.rate = Rate.parse("100 Mb/s");
    cost.count = 30;
    cost.warmUp = 0;
    cost.grace = Duration.ofDays(1); // A test judges no time.
    assertThat(cost.run().unmet()).isEmpty();
  }

  @Test
  void theDemoShowsAFailover() {
    try (Lab lab = Lab.open()) {
      // The lab's copy of the command is inside the source tree, so it finds that tree's MinIO.
      assertThat(lab.host("laptop").evencast("demo", "--cluster").awaitSuccess())
          .containsPattern("Data paused for \\d+\\.\\d s")
          .contains("arrived once and intact");
    }
  }

  @Test
  void theDemoSaysWhatToInstall() {
    try (Lab lab = Lab.open()) {
      String hide = "mount -t tmpfs none /usr/lib/postgresql; PATH=/usr/bin:/bin exec \"$@\"";
      Job demo =
          lab.host("laptop").start("sh", "-ec", hide, "sh", lab.launcher(), "demo", "--cluster");

      assertThat(demo.awaitExit()).isEqualTo(1);
      assertThat(demo.log()).contains("apt install postgresql");
    }
  }
}
