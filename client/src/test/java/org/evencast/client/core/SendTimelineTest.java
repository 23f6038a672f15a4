package org.evencast.client.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.evencast.client.core.SendTimeline.Point;
import org.evencast.wire.Position;
import org.evencast.wire.Status.Mark;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SendTimelineTest {
  private static final long BOOT_MS = 1_737_800_000_000L;
  private static final long HOUR_MS = 3_600_000;

  private final CoreFixture station = new CoreFixture();

  @Test
  void keepsALongPauseThroughAnHourOfUnevenTraffic() {
    SendTimeline timeline =
        new SendTimeline(List.of(new Point(0, 0), new Point(10, 1000), new Point(10, HOUR_MS)));
    for (int i = 1; i <= 7200; i++) {
      timeline = timeline.then(new Point(10 + 50L * i + i * i % 37, HOUR_MS + 500L * i));
    }

    assertThat(timeline.points()).hasSize(SendTimeline.MAX_POINTS);
    assertThat(timeline.timeOf(9)).hasValue(1000);
    assertThat(timeline.timeOf(10).orElseThrow()).isBetween(HOUR_MS, HOUR_MS + 1000);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void datesAnOutageBeforeItGivesUpItsFiles(boolean trusting) {
    station.trusting = trusting;
    ScriptedSender sender = station.start();
    sender.bootMs = BOOT_MS;
    sender.idle(5000);
    long lastHeardMs = station.nowNs / 1_000_000 - 100;
    station.pass(8000);
    sender.next = 4;
    sender.retained = 4;
    sender.marks =
        List.of(new Mark(0, Position.START), new Mark(lastHeardMs + 4000, new Position(4, 4)));

    sender.idle(200);

    assertThat(station.givenUp).isNotEmpty();
    assertThat(station.timelineAtGiveUp.timeOf(0)).hasValue(BOOT_MS + lastHeardMs + 1000);
    assertThat(station.timelineAtGiveUp.timeOf(3)).hasValue(BOOT_MS + lastHeardMs + 4000);
  }

  @Test
  void tellsOfAnIdleStreamOnceAMinute() {
    ScriptedSender sender = station.start();
    sender.bootMs = BOOT_MS;
    sender.idle(150_000);

    assertThat(station.timesTold).isEqualTo(3);
  }

  @Test
  void takesNoMarkFromBeyondWhatItBelieves() {
    ScriptedSender sender = station.start();
    sender.bootMs = BOOT_MS;
    List<Mark> honest = sender.marks;
    sender.next = 1000;
    sender.marks = List.of(new Mark(1, new Position(1000, 1000)));
    sender.heartbeat();
    sender.next = 0;
    sender.marks = honest;
    sender.idle(1000);

    assertThat(station.timeline.last().nextFile()).isZero();
  }
}
