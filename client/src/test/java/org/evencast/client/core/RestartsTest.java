package org.evencast.client.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.evencast.client.core.ScriptedSender.K;
import static org.evencast.client.core.ScriptedSender.LAYOUT;

import java.net.InetSocketAddress;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import org.evencast.client.core.CoreFixture.GivenUp;
import org.evencast.common.util.Ranges;
import org.evencast.wire.Lineage;
import org.evencast.wire.Position;
import org.evencast.wire.Request;
import org.junit.jupiter.api.Test;

/** The sender or the station starts again. */
class RestartsTest {
  private final CoreFixture station = new CoreFixture();

  @Test
  void goesOnWithAnObjectWhenTheSenderIsBackWithTheSameStream() {
    ScriptedSender before = station.start();
    before.send(0);
    before.idle(1000);
    station.pass(3_600_000);
    ScriptedSender after = new ScriptedSender(station, before.id.epoch());
    after.next = 1;
    after.idle(200);
    after.repair(0, 0, K);
    assertThat(station.published).containsExactly(0L);
    assertThat(station.opened).hasSize(1);
    assertThat(station.counters.get(ClientCounter.PACKETS_LOST)).isZero();
  }

  /** Otherwise one node's catch-up address would seem to have come from the other. */
  @Test
  void aStatusKeepsItsSourceUntilThatOfTheNextNodeIsBelieved() {
    ScriptedSender sender = station.start();
    InetSocketAddress firstNode = station.source;

    station.source = new InetSocketAddress("198.51.100.2", 4701);
    station.authentic = false;
    sender.next++;
    sender.idle(200);
    assertThat(station.stream.statusSource()).isEqualTo(firstNode);

    station.authentic = true;
    sender.idle(200);
    assertThat(station.stream.statusSource()).isEqualTo(station.source);
  }

  @Test
  void endsAStreamOnceOnlyItsSuccessorHasBeenHeardForTenSeconds() {
    ScriptedSender old = station.start();
    old.send(0);
    old.idle(200);
    station.pass(60_000);
    ScriptedSender successor = new ScriptedSender(station, 2000);
    successor.idle(10_000);
    assertThat(station.ended).isEmpty();
    successor.idle(1000);
    assertThat(station.ended).containsExactly(old.id);
    assertThat(station.givenUp).containsExactly(new GivenUp(0, 1, Cause.STREAM_ENDED));
    station.assertHoldsNothing();
  }

  @Test
  void followsAnOldStreamBesideItsSuccessorWhileBothAreSent() {
    ScriptedSender old = station.start();
    old.send(0);
    ScriptedSender successor = new ScriptedSender(station, 2000);
    for (int i = 0; i < 30; i++) {
      successor.idle(900);
      old.idle(100);
    }
    old.repair(0, 0, K);
    assertThat(station.opened).containsExactly(old.id, successor.id);
    assertThat(station.published).containsExactly(0L);
  }

  @Test
  void oneStrayHeartbeatOpensNoSecondStream() {
    ScriptedSender sender = station.start();
    new ScriptedSender(station, 2000).heartbeat();
    assertThat(station.opened).containsExactly(sender.id);
    assertThat(station.counters.get(ClientCounter.FOREIGN_PACKETS)).isOne();
  }

  /** The ledger gives up what lies beyond the end, and a late packet may have added to that. */
  @Test
  void theLedgerHearsTheEndOfAReplacedStreamAgainAfterALatePacket() {
    ScriptedSender sender = station.start();
    sender.lineage = new Lineage(2000, Position.START, true, false, List.of());
    sender.idle(10_000);
    station.told.clear();

    sender.info(3);
    sender.idle(10_000);
    assertThat(station.told).isNotEmpty().allMatch(status -> status.lineage().replaced());

    station.told.clear();
    sender.idle(10_000);
    assertThat(station.told).isEmpty();
  }

  @Test
  void aRestartedStationAsksOnlyForWhatItHasNotStaged() {
    ScriptedSender sender = station.start();
    sender.send(0);
    station.core.leave(station.session, true);
    assertThat(station.left).containsExactly(0L);
    assertThat(station.givenUp).isEmpty();
    station.assertHoldsNothing();

    Map<Integer, BitSet> parked = Map.of(0, BitSet.valueOf(new long[] {0b1110}));
    station.resume =
        new Resume(
            1,
            Ranges.of(0, 1),
            List.of(new Resume.Partial(0, LAYOUT, null, Ranges.of(1, 2), parked)));
    station.join();
    sender.idle(200);
    assertThat(station.lastNack())
        .containsExactly(Request.infos(0, 0), Request.symbols(0, 0, K, K, K));
    sender.info(0);
    sender.repair(0, 0, K);
    assertThat(station.published).containsExactly(0L);
    station.assertHoldsNothing();
  }
}
