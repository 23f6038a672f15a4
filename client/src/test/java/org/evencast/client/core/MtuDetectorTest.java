package org.evencast.client.core;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class MtuDetectorTest {
  @Test
  void aLongPacketOfAnyStreamOnTheGroupEndsTheSuspicion() {
    CoreFixture station = new CoreFixture();
    ScriptedSender earlier = station.start();
    Stream suspect = station.stream;
    station.longestPacket = ScriptedSender.SEGMENT - 1;
    for (int second = 0; second < 7; second++) {
      earlier.send();
      earlier.idle(1000);
    }
    assertThat(suspect.losesLongPackets()).isTrue();

    station.longestPacket = Integer.MAX_VALUE;
    ScriptedSender later = new ScriptedSender(station, 2000);
    later.idle(200);
    later.send();

    assertThat(suspect.losesLongPackets()).isFalse();
  }

  @Test
  void aStationThatLacksNothingRaisesNoAlarmHoweverManyHeartbeatsItLoses() {
    CoreFixture station = new CoreFixture();
    ScriptedSender sender = station.start();
    for (int beat = 0; beat < 200; beat++) {
      station.longestPacket = beat % 2 == 0 ? 0 : Integer.MAX_VALUE;
      sender.idle(100);
    }

    assertThat(station.stream.losesLongPackets()).isFalse();
  }

  @Test
  void lostHeartbeatsOfAnIdleStreamRaiseNoAlarmWhileAnotherIsHeard() {
    CoreFixture station = new CoreFixture();
    ScriptedSender earlier = station.start();
    ScriptedSender later = new ScriptedSender(station, 2000);
    for (int second = 0; second < 100; second++) {
      station.longestPacket = second % 2 == 0 ? 0 : Integer.MAX_VALUE;
      earlier.heartbeat();
      station.longestPacket = Integer.MAX_VALUE;
      later.idle(1000);
    }

    assertThat(station.stream.losesLongPackets()).isFalse();
  }
}
