package org.evencast.bench.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Job;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.peers.NormPeer;
import org.evencast.common.units.Rate;
import org.evencast.probe.workload.Generator;
import org.evencast.probe.workload.WorkloadFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("lab")
class StockReceiveTest {
  @Test
  void receiveTakesAStockSendersFilesAndEndsWhenItFallsIdle() throws IOException {
    try (Lab lab = Lab.open()) {
      Host hub = lab.host("hub");
      Host site = lab.host("site");
      site.eth0().lose(0.02);
      List<WorkloadFile> files =
          List.of(new WorkloadFile("a", 3_000_000), new WorkloadFile("b", 700));
      for (WorkloadFile file : files) {
        Generator.place(file, hub.directory());
      }
      Job receiver =
          site.evencast("receive", "in", "--from=239.255.9.1:4701", "-i", "eth0", "--timeout=4s");
      receiver.awaitLine("\\bready\\b");

      new NormPeer("239.255.9.1", 4701).send(hub, files, Rate.parse("20 Mb/s"), 129, 0);

      assertThat(receiver.awaitSuccess()).contains("Received 2 files");
      lab.awaitFiles(files, site.directory("in"));
    }
  }
}
