package org.evencast.bench.adapt;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.evencast.bench.cases.Flood;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Job;
import org.evencast.bench.lab.Lab;
import org.evencast.common.units.Rate;
import org.evencast.probe.workload.Generator;
import org.evencast.probe.workload.WorkloadFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Judges by bytes and outcomes. The speeds are for {@code bench/run adapt}. */
@Tag("lab")
class AdaptLabTest {
  private static final String GROUP = "239.255.77.2:4701";

  @Test
  void aServerWithACeilingOfTenTimesTheBottleneckWastesLittle() {
    try (Lab lab = Lab.open();
        AdaptingLink link = new AdaptingLink(lab, "link", Duration.ofMillis(5), Duration.ZERO)) {
      link.offer(5);
      link.finish();

      assertThat(link.wireBytesPerByte()).isLessThan(1.3);
      assertThat(link.server.metric("allowed_bytes_per_second"))
          .isLessThan(link.server.metric("rate_bytes_per_second") / 2);
    }
  }

  @Test
  void sendFollowsItsSlowestReceiverAndAllGetEverything() throws Exception {
    try (Lab lab = Lab.open()) {
      Host hub = lab.host("hub");
      List<Host> sites = List.of(lab.host("fast"), lab.host("slow"), lab.host("lossy"));
      sites.get(1).eth0().slowDown(Rate.parse("20 Mb/s"));
      sites.get(2).eth0().lose(0.2);
      List<WorkloadFile> files = Flood.files("file-", 10, 1_000_000);
      Path out = hub.directory("out");
      for (WorkloadFile file : files) {
        Generator.place(file, out);
      }
      Job send =
          hub.evencast(
              "send",
              out + "/.",
              "--to",
              GROUP,
              "-i",
              "eth0",
              "--receivers",
              3,
              "--linger",
              "500ms");
      List<Job> receivers =
          sites.stream()
              .map(
                  site ->
                      site.evencast("receive", site.directory("in"), "--from", GROUP, "-i", "eth0"))
              .toList();

      assertThat(send.awaitSuccess().lines().filter(line -> line.endsWith(": complete")))
          .hasSize(3);
      receivers.forEach(Job::awaitSuccess);
      sites.forEach(site -> lab.awaitFiles(files, site.directory("in")));
      assertThat(hub.eth0().statistic("tx_bytes")).isLessThan(20_000_000);
    }
  }
}
