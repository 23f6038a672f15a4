package org.evencast.client.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.evencast.client.core.ScriptedSender.K;
import static org.evencast.client.core.ScriptedSender.LAYOUT;

import org.evencast.client.core.CoreFixture.GivenUp;
import org.evencast.wire.Request;
import org.junit.jupiter.api.Test;

class StagingLimitsTest {
  private final CoreFixture station = new CoreFixture();

  @Test
  void keepsObjectsThatAreBeingRepairedAndDropsTheNewOne() {
    station.maxIncomplete = 2;
    ScriptedSender sender = station.start();
    sender.send(0);
    sender.send(0);
    sender.idle(200);
    sender.send();
    assertThat(station.core.incomplete()).isEqualTo(2);
    assertThat(station.published).isEmpty();
    sender.repair(0, 0, K);
    sender.repair(1, 0, K);
    sender.idle(200);
    assertThat(station.lastNack()).containsExactly(Request.objects(2, 2));
    sender.resend(2);
    assertThat(station.published).containsExactly(0L, 1L, 2L);
  }

  @Test
  void aOneWayStationEvictsTheOldestObjectThatCannotBeCompleted() {
    station.returnPath = false;
    station.maxIncomplete = 2;
    ScriptedSender sender = station.start();
    sender.send(0);
    sender.send(0);
    sender.idle(200);
    sender.send();
    assertThat(station.givenUp).containsExactly(new GivenUp(0, 1, Cause.INCOMPLETE_LIMIT));
    assertThat(station.published).containsExactly(2L);
  }

  @Test
  void theCauseOfALossIsTheLatestSetback() {
    station.returnPath = false;
    station.maxIncomplete = 2;
    ScriptedSender sender = station.start();
    station.congested = true;
    sender.send();
    station.congested = false;
    sender.repair(0, 0, K);
    sender.send(0);
    sender.idle(200);
    sender.send();
    assertThat(station.givenUp).containsExactly(new GivenUp(0, 1, Cause.INCOMPLETE_LIMIT));
  }

  @Test
  void givesUpAtOnceWhatStagingCouldNeverHold() {
    station.maxStagingBytes = LAYOUT.size() - 1;
    ScriptedSender sender = station.start();
    sender.next = 1;
    sender.idle(200);
    sender.info(0);
    assertThat(station.givenUp).containsExactly(new GivenUp(0, 1, Cause.STAGING_LIMIT));
  }

  @Test
  void chargesACompressedObjectWithWhatItExpandsTo() {
    ScriptedSender sender = station.start();
    sender.expandedSize = 50_000;
    sender.send(0);
    assertThat(station.core.stagingBytes()).isEqualTo(LAYOUT.size() + 50_000);

    sender.repair(0, 0, K);
    assertThat(station.published).containsExactly(0L);
    station.assertHoldsNothing();
  }

  @Test
  void aCompressedObjectKeepsItsBlocksWhileItWaitsForRoomToExpand() {
    station.maxStagingBytes = 2 * LAYOUT.size() + 60_000;
    ScriptedSender sender = station.start();
    sender.expandedSize = 50_000;
    sender.send(0);
    sender.send();
    assertThat(station.published).isEmpty();
    assertThat(station.core.stagingBytes()).isEqualTo(2 * LAYOUT.size() + 50_000);

    sender.repair(0, 0, K);
    sender.idle(200);
    assertThat(station.lastNack()).containsExactly(Request.infos(1, 1));
    sender.info(1);
    assertThat(station.published).containsExactly(0L, 1L);
    station.assertHoldsNothing();
  }

  @Test
  void givesUpAtOnceWhatCouldNeverBeExpandedInStaging() {
    ScriptedSender sender = station.start();
    sender.expandedSize = station.maxStagingBytes;
    sender.next = 1;
    sender.idle(200);
    sender.resend(0);

    assertThat(station.givenUp).containsExactly(new GivenUp(0, 1, Cause.STAGING_LIMIT));
    station.assertHoldsNothing();
  }

  @Test
  void whatCatchUpReservesIsNotThereForMulticast() {
    station.maxStagingBytes = LAYOUT.size() + 10;
    ScriptedSender sender = station.start();
    assertThat(station.core.reserve(11)).isTrue();
    assertThat(station.core.reserve(LAYOUT.size())).isFalse();
    sender.send();
    assertThat(station.published).isEmpty();
    station.core.unreserve(11);
    sender.resend(0);
    assertThat(station.published).containsExactly(0L);
  }

  @Test
  void asksForNoMoreObjectsThanHalfOfItsRoom() {
    station.maxIncomplete = 10;
    ScriptedSender sender = station.start();
    sender.next = 100;
    sender.idle(200);
    assertThat(station.lastNack()).containsExactly(Request.objects(0, 4));
  }

  @Test
  void aStalledDiskCostsPacketsAndNoMoreMemory() {
    station.returnPath = false;
    station.maxMemoryBytes = 2 * K * ScriptedSender.SEGMENT;
    ScriptedSender sender = station.start();
    station.diskStalled = true;
    sender.send();
    sender.send();
    assertThat(station.core.memoryBytes()).isEqualTo(station.maxMemoryBytes);
    assertThat(station.counters.get(ClientCounter.PACKETS_DROPPED)).isEqualTo(2 * K);
    station.diskStalled = false;
    sender.idle(6000);
    assertThat(station.published).containsExactly(0L);
    assertThat(station.givenUp).containsExactly(new GivenUp(1, 2, Cause.MEMORY_LIMIT));
    station.assertHoldsNothing();
  }
}
