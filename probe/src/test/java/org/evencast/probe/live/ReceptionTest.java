package org.evencast.probe.live;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ReceptionTest {
  private static final long MS = 1_000_000;
  private static final long OTHER_CLOCK = 7;

  private final FlowReception reception =
      new FlowReception(FlowEndpoint.parse("127.0.0.1:9", null), 0);

  private void arrive(TestPacket packet, long timeNs) {
    reception.accept(timeNs, 958, packet.write(ByteBuffer.allocate(958), 958));
  }

  /** The flow began at 1 s and sends each millisecond. */
  private void arrive(long number, long delayNs, long clockAheadNs) {
    long sentNs = (1_000 + number) * MS;
    arrive(
        new TestPacket(false, 1, OTHER_CLOCK, number, sentNs + clockAheadNs, number * MS),
        sentNs + delayNs);
  }

  private JsonNode result(boolean synchronised) throws IOException {
    return new ObjectMapper().readTree(reception.report(null, synchronised).toJson());
  }

  private static List<Long> figures(JsonNode result, String... paths) {
    return Stream.of(paths).map(path -> result.requiredAt("/" + path).asLong()).toList();
  }

  @Test
  void countsLossAtBothEndsApartFromReorderingAndDuplicates() throws IOException {
    LongStream.of(1, 2, 5, 6, 3, 6, 9).forEach(number -> arrive(number, 0, 0));
    arrive(new TestPacket(false, 2, OTHER_CLOCK, 4, 0, 0), 0);
    arrive(new TestPacket(true, 1, OTHER_CLOCK, 14, 0, 0), 0);
    JsonNode result = result(false);
    assertThat(
            figures(
                result,
                "expected",
                "lost",
                "longest_loss_run",
                "reordered",
                "furthest_reordered",
                "duplicates"))
        .containsExactly(14L, 8L, 4L, 1L, 3L, 1L);
    assertThat(result.get("loss_run_histogram").toString())
        .isEqualTo("[{\"max\":1,\"count\":2},{\"max\":2,\"count\":1},{\"max\":5,\"count\":1}]");
    assertThat(result.get("notes").toString()).contains("1 packets of other flows");
  }

  @Test
  void whatWasSentBeforeItListenedIsNotLost() throws IOException {
    arrive(new TestPacket(false, 1, OTHER_CLOCK, 5_000, 0, 5_000 * MS), MS);
    assertThat(figures(result(false), "expected", "lost")).containsExactly(1L, 0L);
  }

  @Test
  void separateClocksGiveJitterButNoOneWayDelay() throws IOException {
    LongStream.range(0, 100).forEach(n -> arrive(n, 5 * MS + n % 2 * 200_000, -3_600_000 * MS));
    JsonNode result = result(false);
    assertThat(result.get("delay_ns").isNull()).isTrue();
    assertThat(figures(result, "jitter_ns", "delay_variation_ns/max"))
        .containsExactly(200_000L, 200_000L);
  }

  @Test
  void synchronisedClocksGiveOneWayDelay() throws IOException {
    LongStream.range(0, 100).forEach(n -> arrive(n, 5 * MS, 0));
    JsonNode result = result(true);
    assertThat(result.get("notes").toString()).doesNotContain("backwards");
    assertThat(figures(result, "delay_ns/median", "rate_bps")).containsExactly(5 * MS, 8_000_000L);
  }

  @Test
  void doesNotBelieveInClocksThatPutArrivalBeforeSending() throws IOException {
    arrive(0, MS, 3 * MS);
    assertThat(result(true).get("clocks").asText()).isEqualTo("separate");
  }

  @Test
  void stopsAtANumberBeyondItsLimit() {
    arrive(0, 0, 0);
    arrive(new TestPacket(false, 1, OTHER_CLOCK, Long.MAX_VALUE, 0, 0), 0);
    assertThat(reception.isOver()).isTrue();
    assertThat(reception.report(null, false).toString()).contains("Stopped at the limit");
  }
}
