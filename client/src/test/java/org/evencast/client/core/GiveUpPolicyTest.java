package org.evencast.client.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.evencast.client.core.CoreFixture.GivenUp;
import org.evencast.common.util.Ranges;
import org.evencast.wire.Request;
import org.junit.jupiter.api.Test;

class GiveUpPolicyTest {
  private final CoreFixture station = new CoreFixture();

  @Test
  void aOneWayStationWaitsFiveSecondsForLatePackets() {
    station.returnPath = false;
    ScriptedSender sender = station.start();
    sender.send(0);
    sender.idle(5000);
    assertThat(station.givenUp).isEmpty();
    sender.idle(1000);
    assertThat(station.givenUp).containsExactly(new GivenUp(0, 1, Cause.PACKET_LOSS));
    station.assertHoldsNothing();
  }

  @Test
  void goesOnTellingWhatItHasGivenUpWhileAFileThatWaitsHoldsTheFloor() {
    station.returnPath = false;
    station.diskStalled = true;
    ScriptedSender sender = station.start();
    sender.send();
    sender.send(0);
    sender.idle(7000);
    station.stillGivenUp = new Ranges();

    sender.idle(1000);

    assertThat(station.floor).isZero();
    assertThat(station.stillGivenUp).hasToString("[1,2)");
  }

  @Test
  void asksForAsLongAsTheServerRetainsTheObject() {
    ScriptedSender sender = station.start();
    sender.send(0);
    sender.idle(120_000);
    assertThat(station.givenUp).isEmpty();
    sender.retained = 1;
    sender.idle(200);
    assertThat(station.givenUp).containsExactly(new GivenUp(0, 1, Cause.RETENTION_PASSED));
    assertThat(station.discarded).containsExactly(0L);
  }

  @Test
  void oneUnsignedStatusMakesItGiveUpNothing() {
    ScriptedSender sender = station.start();
    sender.next = 1000;
    sender.retained = 1000;
    sender.heartbeat();
    sender.next = 0;
    sender.retained = 0;
    sender.idle(1000);
    sender.send();
    assertThat(station.givenUp).isEmpty();
    assertThat(station.published).containsExactly(0L);
  }

  @Test
  void believesASignedStatusAtOnceAndAForgedOneNever() {
    station.trusting = true;
    ScriptedSender sender = station.start();
    sender.next = 5;
    sender.retained = 5;
    station.authentic = false;
    sender.idle(1000);
    assertThat(station.givenUp).isEmpty();
    station.authentic = true;
    sender.heartbeat();
    assertThat(station.givenUp).containsExactly(new GivenUp(0, 5, Cause.RETENTION_PASSED));
  }

  @Test
  void leavesAnObjectToCatchUpAfterTwentySecondsWithWhatHasArrived() {
    station.catchUp = true;
    ScriptedSender sender = station.start();
    sender.send(0);
    sender.idle(20_000);
    assertThat(station.givenUp).isEmpty();
    sender.idle(1000);
    assertThat(station.givenUp).containsExactly(new GivenUp(0, 1, Cause.BEHIND));
    assertThat(station.left).containsExactly(0L);
    station.assertHoldsNothing();
  }

  @Test
  void leavesABacklogToCatchUpWithoutAsking() {
    station.catchUp = true;
    station.join();
    ScriptedSender sender = new ScriptedSender(station, 1000);
    sender.next = 17;
    sender.idle(300);
    assertThat(station.givenUp).containsExactly(new GivenUp(0, 17, Cause.BEHIND));
    assertThat(station.nacks).isEmpty();
  }

  @Test
  void asksAgainForWhatCatchUpHandsBack() {
    station.resume = new Resume(5, new Ranges(), List.of());
    ScriptedSender sender = station.start();
    sender.next = 5;
    station.stream.wantAgain(1, 3);
    sender.idle(200);
    assertThat(station.lastNack()).containsExactly(Request.objects(1, 2));
  }

  @Test
  void aLimitedStationDropsWhatItsBudgetDoesNotReach() {
    ScriptedSender sender = station.start();
    sender.limited = List.of(CoreFixture.STATION);
    sender.send(0);
    sender.idle(30_000);
    assertThat(station.givenUp).isEmpty();
    sender.idle(1000);
    assertThat(station.givenUp).containsExactly(new GivenUp(0, 1, Cause.REPAIR_BUDGET));
  }

  @Test
  void givesUpAnObjectThatFailsItsHashThreeTimes() {
    station.hashesMatch = false;
    ScriptedSender sender = station.start();
    sender.send();
    sender.idle(200);
    assertThat(station.lastNack()).containsExactly(Request.objects(0, 0));
    sender.resend(0);
    assertThat(station.givenUp).isEmpty();
    sender.resend(0);
    assertThat(station.givenUp).containsExactly(new GivenUp(0, 1, Cause.HASH_MISMATCH));
    station.assertHoldsNothing();
  }

  @Test
  void neverGivesUpAnObjectThatIsBeingPublished() {
    ScriptedSender sender = station.start();
    station.diskStalled = true;
    sender.next = 1;
    sender.send();
    sender.next = 3;
    sender.retained = 3;
    sender.idle(200);
    assertThat(station.givenUp)
        .containsExactly(
            new GivenUp(0, 1, Cause.RETENTION_PASSED), new GivenUp(2, 3, Cause.RETENTION_PASSED));
    station.diskStalled = false;
    station.assertHoldsNothing();
    assertThat(station.published).containsExactly(1L);
  }

  @Test
  void beginsAndEndsNothingWhileTheLedgerIsCongested() {
    ScriptedSender sender = station.start();
    station.congested = true;
    sender.send();
    sender.retained = 1;
    sender.idle(1000);
    assertThat(station.published).isEmpty();
    assertThat(station.givenUp).isEmpty();
    station.congested = false;
    sender.idle(100);
    assertThat(station.givenUp).containsExactly(new GivenUp(0, 1, Cause.DISK_ERROR));
  }
}
