package org.evencast.bench.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import org.evencast.common.units.Rate;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("lab")
class LabTest {
  private static void send(Host from, String to, int packets) {
    from.run(
        "bash -c 'for i in $(seq %d); do printf %%1000s >/dev/udp/%s/9; done'"
            .formatted(packets, to));
  }

  @Test
  void faultsDropWhatTheyCount() {
    try (Lab lab = Lab.open()) {
      Host from = lab.host("from");
      Nic to = lab.host("to").eth0();
      Nic.Fault loss = to.lose(0.5);
      send(from, "239.1.1.1", 400);
      assertThat(loss.dropped()).isBetween(120L, 280L);
      loss.remove();

      Nic.Fault limiter = to.limit(Rate.parse("8 kb/s"), 10_000);
      Capture capture = to.capture("udp");
      send(from, "ff15::1", 100);
      assertThat(capture.flow().packets()).isBetween(5, 50);
      assertThat(limiter.dropped()).isGreaterThan(45);
    }
  }

  @Test
  void hasNoWayOutAndLeavesNothingBehind() {
    Job job;
    Host host;
    try (Lab lab = Lab.open()) {
      host = lab.host("only");
      assertThat(host.run("ip route show default; ip -6 route show default")).isEmpty();
      assertThat(host.evencast("--version").awaitSuccess()).startsWith("evencast");
      assertThatThrownBy(() -> host.start("echo", "no").awaitLine("yes"))
          .hasMessageContaining("ended without");
      job = host.start("sh", "-c", "echo up; exec sleep 600");
      job.awaitLine("up");
      assertThat(job.peakResidentBytes()).isPositive();
    }
    await().until(() -> !job.isAlive());
    assertThat(host.directory()).doesNotExist();
    assertThat(Path.of("/run/netns", host.namespace())).doesNotExist();
  }
}
