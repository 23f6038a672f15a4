package org.evencast.server.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.evencast.server.core.Rig.MS;

import java.util.List;
import org.evencast.server.core.Rig.Channel;
import org.evencast.server.core.Rig.Sent;
import org.evencast.wire.Layout;
import org.evencast.wire.Position;
import org.evencast.wire.Request;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RepairsTest {
  private final Rig rig = new Rig(100_000_000);
  private final Channel channel = rig.channel();

  private static Request lacking(int symbols) {
    return Request.symbols(0, 0, 128, 128, 127 + symbols);
  }

  private List<Integer> repairs() {
    rig.run(100);
    return rig.sent.stream().filter(Sent::repair).map(Sent::symbol).toList();
  }

  @BeforeEach
  void sendOneBlock() {
    channel.offer(128 * 1280);
    rig.run(100);
  }

  @Test
  void answersThirtyNacksWithOneRepair() {
    for (int station = 1; station <= 30; station++) {
      channel.nack(station, rig.nowNs, lacking(1 + station % 4));
    }

    assertThat(repairs()).containsExactly(128, 129, 130, 131);
  }

  @Test
  void subtractsRepairsThatWereInFlightWhenTheNackLeft() {
    long heardNs = rig.nowNs - MS;
    channel.nack(1, heardNs, lacking(2));
    rig.run(300);
    channel.nack(2, heardNs, lacking(3));

    assertThat(repairs()).containsExactly(128, 129, 130);
  }

  @Test
  void answersALaterNackWithFreshParity() {
    channel.nack(1, rig.nowNs, lacking(2));
    rig.run(300);
    channel.nack(1, rig.nowNs, lacking(2));

    assertThat(repairs()).containsExactly(128, 129, 130, 131);
  }

  @Test
  void sendsExactlyWhatIsAskedWhenParityRunsOut() {
    channel.nack(1, rig.nowNs, lacking(126));
    rig.run(300);
    rig.sent.clear();
    channel.nack(1, rig.nowNs, Request.symbols(0, 0, 128, 5, 5), lacking(2));

    assertThat(repairs()).containsExactly(5, 128, 129);
  }

  @Test
  void sendsWhatWasAskedWhenARepeatHasUsedThePromisedParity() {
    channel.nack(1, rig.nowNs, lacking(100));
    channel.sender.configure(
        new ChannelSettings(
            0,
            0,
            Long.MAX_VALUE,
            Rig.OVERHEAD,
            new Protection(0.5, 0, 0),
            true,
            false,
            0,
            null,
            null),
        rig.nowNs);
    Outgoing object = new Outgoing(0, new Layout(128 * 1280, 1280, 128), new byte[80], 0);
    channel.sender.admit(new Pass(object, Position.START, Lane.REPEAT, 0, List.of()), rig.nowNs);

    assertThat(repairs())
        .doesNotHaveDuplicates()
        .hasSizeGreaterThanOrEqualTo(100)
        .allMatch(symbol -> symbol < 128 + object.layout().maxParity());
  }

  @Test
  void clampsRangesToWhatWasSent() {
    channel.nack(1, rig.nowNs, Request.blocks(0, 1, 0xffffffffL), Request.objects(1, 30_000));
    channel.nack(1, rig.nowNs, Request.symbols(0, 0, 128, 300, 65_535));

    assertThat(repairs()).isEmpty();
  }

  @Test
  void aSmallBudgetGetsABlockInPartsSoThatItsStationNeverWaitsLong() {
    rig.transmitter.capStation("s1", 8 * 1280); // One symbol a second.
    for (int round = 0; round < 3; round++) {
      rig.sent.clear();
      channel.nack(1, rig.nowNs, Request.blocks(0, 0, 0));

      assertThat(repairs()).hasSizeBetween(10, 12);
      rig.run(15_000);
    }
  }

  @Test
  void refusesAStationThatTheOperatorNames() {
    rig.transmitter.capStation("s1", 0);
    channel.nack(1, rig.nowNs, lacking(2));
    assertThat(repairs()).isEmpty();
    channel.nack(2, rig.nowNs, lacking(2));

    assertThat(repairs()).hasSize(2);
    assertThat(channel.counters.get(ServerCounter.NACKS_REFUSED)).isEqualTo(1);
  }

  @Test
  void inventedStationsTakeNoMoreThanTheRepairShare() {
    channel.offer(700_000_000);
    rig.run(500);
    rig.sent.clear();
    for (int station = 1; station <= 2000; station++) {
      channel.nack(station, rig.nowNs, Request.objects(0, 1));
      rig.run(1);
    }

    long bytes = rig.sent.stream().filter(Sent::repair).mapToLong(Sent::bytes).sum();
    assertThat(bytes * 8 / 2e8).isBetween(0.28, 0.305);
  }
}
