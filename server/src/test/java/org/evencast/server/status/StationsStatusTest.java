package org.evencast.server.status;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import org.evencast.common.net.Addresses;
import org.evencast.common.status.Query;
import org.evencast.server.core.StationView;
import org.evencast.server.settings.LossAlertConfig;
import org.junit.jupiter.api.Test;

class StationsStatusTest {
  private static final LossAlertConfig CONFIG = new LossAlertConfig(0.05, Duration.ofSeconds(60));

  private final LossAlert alert = new LossAlert();
  private long nowNs;
  private long packets;

  @Test
  void alertsOnlyOnLossAtMostStationsThatLasts() {
    assertThat(raisedAfter(600, true, 0.9, 0.9, 0, 0)).isFalse();
    assertThat(raisedAfter(50, true, 0.1, 0.1, 0)).isFalse();
    assertThat(raisedAfter(1, true, 0, 0, 0)).isFalse();
    assertThat(raisedAfter(50, true, 0.1, 0.1, 0)).isFalse();
    assertThat(raisedAfter(11, true, 0.1, 0.1, 0)).isTrue();
    assertThat(raisedAfter(9, true, 0.045, 0.045, 0)).isTrue();
    assertThat(raisedAfter(1, true, 0.03, 0.03, 0)).isFalse();
  }

  @Test
  void theStaleReportsOfAnIdleChannelRaiseNoAlertAndKeepNoneUp() {
    assertThat(raisedAfter(5, true, 0.2)).isFalse();
    assertThat(raisedAfter(600, false, 0.2)).isFalse();
    assertThat(raisedAfter(61, true, 0.2)).isTrue();
    assertThat(raisedAfter(61, false, 0.2)).isFalse();
  }

  @Test
  void listsEachStationOnceWithTheGroupsThatReachItAndTheWorstFirst() {
    StationTable table =
        new StationTable(
            Map.of(
                "a", List.of(view(1, 0, true), view(2, 0.02, true), view(3, 0, true)),
                "b", List.of(view(1, 0.001, true), view(3, 0, false))));
    assertThat(table.all())
        .extracting(StationTable.Station::state)
        .containsExactly("silent", "lossy", "ok");
    assertThat(table.all().get(0).channels()).containsExactly("a");
    assertThat(table.all().get(0).silentChannels()).containsExactly("b");
    assertThat(table.all().get(2).repairBytes()).isEqualTo(200);
    assertThat(table.find(new Query(Map.of("channel", List.of("b")))).stations())
        .extracting(StationTable.Station::name)
        .containsExactly("s3", "s1");
  }

  private boolean raisedAfter(int seconds, boolean sending, double... losses) {
    List<StationView> stations =
        DoubleStream.of(losses).mapToObj(loss -> view(1, loss, true)).toList();
    for (int i = 0; i < seconds; i++) {
      nowNs += 1_000_000_000;
      packets += sending ? 1 : 0;
      alert.update(stations, packets, CONFIG, nowNs);
    }
    return alert.reason().isPresent();
  }

  private static StationView view(int id, double loss, boolean active) {
    return new StationView(
        id,
        "s" + id,
        Addresses.parseUnicast("192.0.2.1:1"),
        0,
        loss,
        0,
        9,
        0,
        0,
        0,
        100,
        false,
        active,
        true,
        true);
  }
}
