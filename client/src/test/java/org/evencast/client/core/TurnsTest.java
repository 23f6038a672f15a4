package org.evencast.client.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.evencast.client.core.ScriptedSender.K;

import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.evencast.client.core.CoreFixture.GivenUp;
import org.evencast.wire.Lineage;
import org.evencast.wire.Position;
import org.evencast.wire.Status;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A server has so many earlier streams that they take turns on the air. */
class TurnsTest {
  private static final long CURRENT = 1_000_000;

  private final CoreFixture station = new CoreFixture();

  @Test
  void anObjectWaitsForItsStreamsNextTurn() {
    ScriptedSender old = station.start();
    old.send(0);
    old.idle(200);

    current(true).idle(60_000);
    old.repair(0, 0, K);

    assertThat(station.givenUp).isEmpty();
    assertThat(station.published).containsExactly(0L);
  }

  @Test
  void aStreamIsLetGoBetweenTurnsOnceCatchUpIsDone() {
    ScriptedSender old = station.start();
    ScriptedSender current = current(true);
    station.catchingUp = true;
    current.idle(60_000);
    assertThat(station.suspended).isEmpty();

    station.catchingUp = false;
    current.idle(2000);

    assertThat(station.suspended).containsExactly(old.id);
    assertThat(station.ended).isEmpty();
  }

  @Test
  void aStreamEndsWhenRetentionPassesItBetweenTurns() {
    ScriptedSender old = station.start();
    old.send(0);
    old.idle(200);
    ScriptedSender current = current(true);
    current.idle(60_000);

    current.lineage = afterManyReboots(false);
    current.idle(2000);

    assertThat(station.ended).containsExactly(old.id);
    assertThat(station.givenUp).containsExactly(new GivenUp(0, 1, Cause.STREAM_ENDED));
    station.assertHoldsNothing();
  }

  /** An empty lineage would say that no earlier stream is served. */
  @Test
  void aLineageThatChangesIsNeverTakenForEmpty() {
    station.join();
    ScriptedSender current = current(true);
    current.idle(2000);

    current.lineage = afterManyReboots(false);
    current.idle(2000);

    assertThat(station.told)
        .extracting(Status::lineage)
        .containsExactly(afterManyReboots(true), afterManyReboots(false));
  }

  @Test
  void earlierStreamsCannotCrowdOutTheCurrentOne() {
    station.join();
    hearInStep(earlier(1, 40));
    assertThat(station.opened).hasSize(32);

    ScriptedSender current = current(true);
    current.idle(300);
    current.send();

    assertThat(station.published).containsExactly(0L);
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8})
  void streamsWhoseHeartbeatsComeInStepAreAllFollowed(long seed) {
    station.join();

    hearInStep(earlier(seed, 30));

    assertThat(station.opened).hasSize(30);
  }

  private void hearInStep(List<ScriptedSender> senders) {
    for (int second = 0; second < 3; second++) {
      senders.forEach(ScriptedSender::heartbeat);
      station.pass(1000);
    }
  }

  private List<ScriptedSender> earlier(long seed, int count) {
    List<ScriptedSender> senders =
        new Random(seed)
            .longs(1, CURRENT / 2)
            .distinct()
            .limit(count)
            .mapToObj(epoch -> new ScriptedSender(station, epoch))
            .toList();
    senders.forEach(
        sender -> sender.lineage = new Lineage(CURRENT, Position.START, true, false, List.of()));
    return senders;
  }

  private ScriptedSender current(boolean earlierAreServed) {
    ScriptedSender current = new ScriptedSender(station, CURRENT);
    current.lineage = afterManyReboots(earlierAreServed);
    return current;
  }

  private static Lineage afterManyReboots(boolean served) {
    Position start = Position.START;
    List<Lineage.Ancestor> ancestors =
        LongStream.range(CURRENT - Lineage.MAX_ANCESTORS, CURRENT)
            .mapToObj(epoch -> new Lineage.Ancestor(epoch, start, start, served, false))
            .toList();
    return new Lineage(CURRENT, start, false, false, ancestors);
  }
}
