package org.evencast.client.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.evencast.client.core.ScriptedSender.K;

import java.util.ArrayList;
import java.util.List;
import org.evencast.wire.Heartbeat;
import org.evencast.wire.Report;
import org.evencast.wire.Request;
import org.junit.jupiter.api.Test;

class NackSchedulerTest {
  private final CoreFixture station = new CoreFixture();

  @Test
  void asksForAsMuchFreshParityAsABlockLacks() {
    ScriptedSender sender = station.start();
    sender.send(0, 1, 3);
    sender.symbols(0, 0, K);
    sender.idle(100);
    assertThat(station.lastNack()).containsExactly(Request.symbols(0, 0, K, K + 1, K + 2));
  }

  @Test
  void asksForDescriptionsAndBlocksBeforeWholeObjects() {
    ScriptedSender sender = station.start();
    sender.next = 4;
    sender.symbols(3, 1, 0, 1, 2, 3);
    sender.idle(100);
    assertThat(station.lastNack())
        .containsExactly(Request.infos(3, 3), Request.blocks(3, 0, 0), Request.objects(0, 2));
  }

  @Test
  void doesNotAskForWhatIsStillToBeSent() {
    ScriptedSender sender = station.start();
    sender.next = 1;
    sender.info(0);
    sender.open = List.of(new Heartbeat.Open(0, 1, 0));
    sender.idle(1000);
    assertThat(station.nacks).isEmpty();
    sender.open = List.of(new Heartbeat.Open(0, 1, 1));
    sender.idle(100);
    assertThat(station.lastNack()).containsExactly(Request.blocks(0, 0, 0));
  }

  @Test
  void keepsQuietIfAnotherStationsRepairComesFirst() {
    ScriptedSender sender = station.start();
    sender.stations = 5000;
    sender.send(2);
    sender.heartbeat();
    sender.repair(0, 0, K + 9);
    sender.idle(2000);
    assertThat(station.published).containsExactly(0L);
    assertThat(station.nacks).isEmpty();
    assertThat(station.counters.get(ClientCounter.SYMBOLS_FROM_REPAIR)).isOne();
  }

  @Test
  void asksEverMoreRarelyWhileNoAnswerComes() {
    ScriptedSender sender = station.start();
    sender.send(0);
    sender.idle(30_000);
    List<Long> gapsMs = new ArrayList<>();
    for (int i = 1; i < station.nacks.size(); i++) {
      gapsMs.add((station.nacks.get(i).atNs() - station.nacks.get(i - 1).atNs()) / 1_000_000);
    }
    assertThat(gapsMs).hasSizeBetween(10, 15).allMatch(gap -> gap >= 60 && gap <= 5010);
    assertThat(gapsMs.get(0)).isLessThan(100);
    assertThat(gapsMs.get(gapsMs.size() - 1)).isGreaterThanOrEqualTo(5000);
  }

  @Test
  void asksForANewLossAtOnceThoughAnOldOneIsUnanswered() {
    ScriptedSender sender = station.start();
    sender.send(0);
    sender.idle(10_000);
    sender.send(1);
    sender.idle(100);
    assertThat(station.lastNack()).extracting(Request::object).containsExactly(0L, 1L);
  }

  @Test
  void keepsToItsShareOfALargeGroupsNacks() {
    ScriptedSender sender = station.start();
    sender.stations = 900; // One NACK a second for each.
    for (int i = 0; i < 100; i++) {
      sender.send(0);
      sender.idle(100);
    }
    assertThat(station.nacks).hasSizeBetween(8, 12);
  }

  @Test
  void stopsAskingASilentSenderAndGoesOnWhenItIsBack() {
    ScriptedSender sender = station.start();
    sender.send(0);
    sender.idle(200);
    station.pass(5000);
    station.reports.clear();
    station.nacks.clear();
    station.pass(60_000);
    assertThat(station.reports).isEmpty();
    sender.idle(100);
    assertThat(station.nacks).isNotEmpty();
  }

  @Test
  void holdsOffAfterTheKernelHasDroppedPackets() {
    ScriptedSender sender = station.start();
    sender.send(0);
    station.session.onOverrun(1, station.nowNs);
    sender.idle(90);
    assertThat(station.nacks).isEmpty();
    sender.idle(20);
    assertThat(station.nacks).hasSize(1);
  }

  @Test
  void reportsHowItFaresWithNothingToAskFor() {
    ScriptedSender sender = station.start();
    sender.send();
    sender.idle(10_000);
    assertThat(station.reports)
        .hasSizeBetween(7, 20)
        .last()
        .returns(1L, Report::complete)
        .returns(0L, Report::pending)
        .returns("north", Report::name);
  }

  @Test
  void sendsNothingWithoutAReturnPath() {
    station.returnPath = false;
    ScriptedSender sender = station.start();
    sender.send(0);
    sender.idle(10_000);
    assertThat(station.reports).isEmpty();
  }

  @Test
  void aTrustingStationSendsNothingToAnUnsignedAddress() {
    station.trusting = true;
    ScriptedSender sender = station.start();
    sender.send(0);
    sender.idle(3000);
    assertThat(station.reports).isEmpty();
  }
}
