package org.evencast.bench.repair;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Lab;
import org.evencast.common.units.Rate;
import org.evencast.probe.workload.WorkloadFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("lab")
class RepairLabTest {
  @Test
  void repairsThroughNatAndOverALongRoundTrip() {
    StationsCase run = new StationsCase();
    run.sites = 2;
    run.lossPercent = 5;
    run.roundTrip = Duration.ofMillis(600);
    run.rate = Rate.parse("100 Mb/s");
    run.count = 100;
    run.most = 1.2;

    assertThat(run.run().unmet()).isEmpty();
  }

  @Test
  void namesASlowStationAndMovesItToCatchUp() {
    BadStationCase run = new BadStationCase();
    run.sites = 2;
    // A fifth of this is less than even a busy machine lets the server send.
    run.rate = Rate.parse("10 Mb/s");
    run.count = 36;
    run.slow = true;

    assertThat(run.run().unmet()).isEmpty();
  }

  @Test
  void deliversOverAOneWayLinkWithLossAndOutages() {
    OneWayCase run = new OneWayCase();
    run.sites = 1;
    run.rate = Rate.parse("100 Mb/s");
    run.count = 100;
    run.period = Duration.ofSeconds(3);

    assertThat(run.run().unmet()).isEmpty();
  }

  @Test
  void twoDamagedPassesMakeAWholeFile() {
    try (Lab lab = Lab.open()) {
      Daemon server =
          Daemon.server(lab.host("hub"), "rate = '50 Mb/s'")
              .channel("data", "parity = '30%'", "repeat = 1", "repeat-after = '3 s'")
              .start();
      Daemon client = Daemon.client(lab.host("site"), "nack = false").start();
      client.host().eth0().drop("udp length > 1300 numgen inc mod 7 < 2");
      List<WorkloadFile> files = server.submit("data", List.of(new WorkloadFile("f", 2_000_000)));

      lab.awaitFiles(files, client.incoming("data"));
      assertThat(client.metric("blocks_parked_total")).isPositive();
    }
  }
}
