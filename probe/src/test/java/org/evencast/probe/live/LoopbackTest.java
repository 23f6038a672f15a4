package org.evencast.probe.live;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import javax.xml.parsers.DocumentBuilderFactory;
import org.evencast.common.units.Rate;
import org.evencast.probe.report.ProbeReport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class LoopbackTest {
  private static final Duration MINUTE = Duration.ofMinutes(1);

  private static FlowEndpoint endpoint(String host) throws IOException {
    try (DatagramSocket free = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
      return FlowEndpoint.parse(host + ":" + free.getLocalPort(), "lo");
    }
  }

  /** Few enough to wait in the smallest socket buffer. */
  private static void sendForty(FlowEndpoint to) {
    FlowSender.Plan plan =
        new FlowSender.Plan(Rate.parse("10 Mb/s"), 500, Duration.ZERO, MINUTE, 40, 0, 0);
    try {
      new FlowSender(to.groups(1), plan).run(() -> {}, () -> false);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Test
  void aFlowArrivesByUnicastAndByBothKindsOfMulticast(@TempDir Path directory) throws Exception {
    for (String host : List.of("127.0.0.1", "239.255.91.1", "127.0.0.1@232.1.91.1")) {
      FlowEndpoint endpoint = endpoint(host);
      ProbeReport report =
          new FlowListener(endpoint, MINUTE, MINUTE, null, () -> sendForty(endpoint), () -> false)
              .receive(false);
      JsonNode result = new ObjectMapper().readTree(report.toJson());
      assertThat(result.get("bytes").asLong()).isEqualTo(40 * 542);
      assertThat(result.get("lost").asLong()).isZero();
      assertThat(result.get("clocks").asText()).isEqualTo("shared");
      assertThat(report.toString()).contains("Gaps between packets", "#");
      Path svg = directory.resolve("plot.svg");
      report.saveSvg(svg);
      assertThat(
              DocumentBuilderFactory.newInstance()
                  .newDocumentBuilder()
                  .parse(svg.toFile())
                  .getElementsByTagName("path")
                  .getLength())
          .isEqualTo(2);
    }
  }

  @Test
  void thePortableSocketGetsTheSamePackets() throws IOException {
    FlowEndpoint endpoint = endpoint("239.255.91.2");
    try (TimedSocket tap = PortableTimedSocket.open(endpoint)) {
      sendForty(endpoint);
      List<Integer> sizes = new ArrayList<>();
      tap.drain((timeNs, bytes, start) -> sizes.add(bytes));
      assertThat(sizes).filteredOn(size -> size == 500).hasSize(40);
    }
  }

  @Test
  void saysWhenNothingArrives() throws IOException {
    FlowEndpoint wrongSource = endpoint("127.0.0.9@232.1.91.2");
    FlowListener listener =
        new FlowListener(
            wrongSource,
            MINUTE,
            Duration.ofMillis(50),
            null,
            () -> sendForty(wrongSource),
            () -> false);
    assertThatThrownBy(listener::watch).hasMessageContaining("nothing arrived");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void takesNothingFromInterfacesWhereOnlyOthersJoined() throws IOException {
    try (KernelTimedSocket tap = KernelTimedSocket.open(endpoint("239.255.91.3"))) {
      int[] all = {1};
      assertThat(tap.get(KernelTimedSocket.SOL_IP, KernelTimedSocket.IP_MULTICAST_ALL, all))
          .isTrue();
      assertThat(all).containsExactly(0);
    }
  }

  @Test
  void aSurveyThatIsStoppedAtOnceSaysThatNothingArrived() throws IOException {
    GroupSurvey survey = new GroupSurvey(endpoint("239.255.91.4").groups(2), () -> true);
    assertThatThrownBy(() -> survey.run(MINUTE, MINUTE)).hasMessageContaining("no test flow");
  }

  @Test
  void groupsAreConsecutiveAndStayMulticast() {
    assertThat(FlowEndpoint.parse("[ff15::ff]:9", "lo").groups(2).get(1))
        .hasToString("[ff15::100]:9");
    assertThatThrownBy(() -> FlowEndpoint.parse("239.255.255.255:9", "lo").groups(2))
        .hasMessageContaining("not all multicast");
    assertThatThrownBy(() -> FlowEndpoint.parse("239.1.1.1:9", null))
        .hasMessageContaining("--interface");
  }
}
