package org.evencast.bench.tools;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.evencast.bench.lab.Capture;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Job;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.Nic;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("lab")
class ProbeTest {
  private final Lab lab = Lab.open();
  private final Host hub = lab.host("hub");
  private final Host site = lab.host("site");

  @AfterEach
  void close() {
    lab.close();
  }

  private static Job probe(Host host, String arguments) {
    return host.evencast((Object[]) ("probe " + arguments + " --json").split(" "));
  }

  private static JsonNode result(Job job) throws IOException {
    String log = job.awaitSuccess();
    return new ObjectMapper().readTree(log.substring(log.indexOf('{')));
  }

  @Test
  void agreesWithNftablesOnLossAndWithTcpdumpOnBursts() throws IOException {
    // The short packets that tell of the end are no part of the flow.
    Nic.Fault loss = hub.eth0().dropOutgoing("udp length 1288 numgen random mod 100 < 3");
    Capture capture = site.eth0().capture("udp and greater 1000");
    Job receiver = probe(site, "receive --from 239.1.1.1:4709 --interface eth0 --wait 2min");
    receiver.awaitLine("Listening");
    // On a busy machine, a sender that waits its turn for a core does not keep its period.
    hub.run(
        "nice -n -20 '%s' probe send --to 239.1.1.1:4709 --interface eth0 --rate 20Mb/s --burst 20ms --count 4000"
            .formatted(lab.launcher()));
    JsonNode live = result(receiver);
    assertThat(live.get("expected").asLong()).isEqualTo(4_000);
    assertThat(live.get("lost").asLong()).isPositive().isEqualTo(loss.dropped());
    assertThat(live.get("burst_period_ns").asLong()).isCloseTo(20_000_000, withinPercentage(5));

    site.run("editcap -F pcapng " + capture.file() + " flow.pcapng");
    JsonNode captured = result(probe(site, "analyse flow.pcapng"));
    for (String figure :
        List.of(
            "packets",
            "bytes",
            "duration_ns",
            "peak_1ms_bps",
            "peak_10ms_bps",
            "peak_100ms_bps",
            "burst_period_ns",
            "bucket_bytes",
            "gap_ns",
            "gap_histogram_ns")) {
      assertThat(live.required(figure)).as(figure).isEqualTo(captured.required(figure));
    }
  }

  @Test
  void findsNoPeriodInTheServer() throws IOException {
    Daemon server = Daemon.server(hub, "rate = '10 Mb/s'").channel("data").launch();
    JsonNode generated = result(probe(hub, "generate outgoing/data --rate 1Gb/s --count 100"));
    assertThat(generated.get("files").asInt()).isEqualTo(100);
    server.awaitReady();
    lab.await("data", () -> site.eth0().statistic("rx_bytes") > 500_000);
    JsonNode seen =
        result(probe(site, "watch --from 239.255.78.1:4701 --interface eth0 --time 2s"));
    assertThat(seen.get("packets").asInt()).isGreaterThan(300);
    assertThat(seen.get("burst_period_ns").isNull()).as(seen.toString()).isTrue();
  }

  @Test
  void countsTheGroupsThatASnoopingBridgeCarries() throws IOException {
    Host hundred = lab.host("hundred");
    Host ten = lab.host("ten");
    lab.network().snoop();
    List<String> families = List.of("239.2.0.1:4709", "[ff15::2:1]:4709");
    for (String first : families) {
      probe(
              hub,
              "send --to "
                  + first
                  + " --interface eth0 --groups 360 --rate 2Mb/s --size 64 --burst 50ms --time 5min")
          .awaitLine("Sending");
    }
    long unasked = site.eth0().statistic("rx_packets");
    long sent = hub.eth0().statistic("tx_packets");
    lab.await("traffic", () -> hub.eth0().statistic("tx_packets") > sent + 2_000);
    assertThat(site.eth0().statistic("rx_packets") - unasked).isLessThan(100);

    hundred.eth0().drop("ip daddr 239.2.0.98-239.2.0.100");
    List<Job> surveys = new ArrayList<>();
    for (String first : families) {
      String receive = "receive --from " + first + " --interface eth0 --time 2s --groups ";
      surveys.addAll(
          List.of(
              probe(ten, receive + 10), probe(hundred, receive + 100), probe(site, receive + 360)));
    }
    List<Integer> carried = new ArrayList<>();
    for (Job survey : surveys) {
      JsonNode result = result(survey);
      carried.add(result.get("groups_carried").asInt());
      assertThat(result.get("joins_timed")).isEqualTo(result.get("groups_carried"));
      assertThat(result.at("/join_delay_ns/median").asLong()).isPositive();
    }
    assertThat(carried).containsExactly(10, 97, 360, 10, 100, 360);
  }
}
