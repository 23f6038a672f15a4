package org.evencast.client.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.evencast.client.core.Encounter;
import org.evencast.client.core.SendTimeline;
import org.evencast.client.core.SendTimeline.Point;
import org.evencast.common.db.Database;
import org.evencast.common.db.DatabaseOptions;
import org.evencast.common.db.Schema;
import org.evencast.common.host.SystemHost;
import org.evencast.wire.Description;
import org.evencast.wire.Lineage;
import org.evencast.wire.Position;
import org.evencast.wire.Status;
import org.evencast.wire.StreamId;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SendTimesTest {
  private static final long START_MS = 1_737_800_000_000L;
  private static final long MINUTE_MS = 60_000;
  private static final long DAY = 24 * 60;

  @TempDir Path directory;
  private LedgerFixture fixture;
  private SentStream sent;

  @BeforeEach
  void open() throws IOException {
    fixture = new LedgerFixture(directory, LedgerFixture.ROOMY);
    sent = fixture.sent;
  }

  @AfterEach
  void close() {
    fixture.close();
  }

  @Test
  void spreadsAGapBetweenItsNeighbours() throws IOException {
    deliver(sent.send("before"), 0);
    sendSingles(9);
    deliver(sent.send("after"), 10);
    fixture.stream.gaveUp(1, 10, CauseTexts.PACKET_LOSS);

    assertThat(spans()).containsExactly(queued(0), estimate(1, 9), queued(10));
  }

  @Test
  void datesDaysOfDowntimeByTheMarksAndTheLastHeartbeatBefore() throws IOException {
    deliver(sent.send("before"), 0);
    timed(point(1, 0), point(1, 600));
    fixture.restart();
    sendSingles(100);

    timed(point(0, -5), point(1, 0), point(51, 650), point(101, 3 * DAY), point(101, 4 * DAY));
    loseAll();

    assertThat(spans()).containsExactly(queued(0), estimate(601, 3 * DAY));
  }

  @Test
  void namedPartsOfAGapFollowTheMarksWithinIt() throws IOException {
    sendSingles(20);
    timed(point(0, 0), point(10, 10), point(10, 1000), point(20, 1010));
    loseAll();

    fixture.stream.listed(sent.list(10, 12));

    assertThat(spans())
        .containsExactly(
            estimate(1, 10), estimate(1001, 1001), estimate(1002, 1002), estimate(1003, 1010));
  }

  @Test
  void keepsTheEstimateOfAGapThatWaitedForCatchUp() throws IOException {
    sendSingles(10);
    fixture.stream.offerCatchUp(true);
    timed(point(0, 0), point(10, 10));
    fixture.stream.advanced(sent.status(0), 10);
    for (int i = 1; i < 500; i++) {
      timed(point(10 + i, 10 + i * i));
    }
    fixture.restart();

    fixture.stream.cannotFetch(0, 10, CauseTexts.RETENTION_PASSED);

    assertThat(fixture.summary()).containsExactly("10 LOST");
    assertThat(spans()).containsExactly(estimate(1, 10));
  }

  @Test
  void prefersTheMarksToNeighboursThatWaitedInTheQueue() throws IOException {
    deliver(sent.send("before"), -300);
    sendSingles(2);
    deliver(sent.send("after"), -299);
    timed(point(0, 0), point(4, 4));
    fixture.stream.gaveUp(1, 3, CauseTexts.PACKET_LOSS);

    assertThat(spans()).element(1).isEqualTo(estimate(2, 3));
  }

  @Test
  void givesADescribedLossItsQueueTimeByTheTimeOfDay() throws IOException {
    fixture.stream.described(description(sent.send("a"), 67, 60));
    loseAll();

    assertThat(spans()).containsExactly(queued(7));
  }

  @Test
  void placesAStreamThatWasNeverHeardBetweenTheEpochs() throws IOException {
    Position end = new Position(10, 10);
    hear(0, List.of()).timed(new SendTimeline(List.of(point(0, 30))));
    hear(200, List.of(new Lineage.Ancestor(ms(100), Position.START, end, false, false)));

    assertThat(fixture.summary()).containsExactly("10 LOST", "0 UNKNOWN");
    assertThat(spans()).containsExactly(estimate(110, 200), estimate(30, 200));
  }

  @Test
  void readsAndMigratesALedgerWithoutTimes(@TempDir Path old) throws IOException {
    Schema before =
        new Schema(
            LedgerSchema.SCHEMA.applicationId(), LedgerSchema.SCHEMA.migrations().subList(0, 4));
    try (Database database =
        Database.open(
            SystemHost.INSTANCE, LedgerSchema.fileIn(old), before, new DatabaseOptions())) {
      database.call(
          sql -> {
            sql.script(
                """
                INSERT INTO station VALUES (1, 1, 1, 0, 0);
                INSERT INTO streams (key, server, channel, epoch, start_file, next_object, next_file)
                VALUES (1, 'centre', 'seviri', 7, 0, 5, 5);
                INSERT INTO files (stream, file, count, object, end_object, size, queued_us, state,
                  time_ms, cursor, reported) VALUES (1, 0, 5, 0, 5, 0, 0, 6, %d, 1, 1);
                """
                    .formatted(ms(3)));
            return 0;
          });
    }
    try (LedgerReader reader = LedgerReader.open(old)) {
      assertThat(reader.eventsAfter(0).rows()).map(LedgerRow::sent).containsExactly(estimate(3, 3));
    }

    fixture.close();
    fixture = new LedgerFixture(old, LedgerFixture.ROOMY);
    sent = fixture.sent;
    sendSingles(7);
    timed(point(5, 10), point(7, 12));
    loseAll();

    assertThat(spans()).containsExactly(estimate(3, 3), estimate(11, 12));
  }

  private StreamLedger hear(long minute, List<Lineage.Ancestor> ancestors) {
    Position start = ancestors.isEmpty() ? Position.START : ancestors.get(0).end();
    Status status =
        new Status(
            new StreamId("centre", "other", ms(minute)),
            start,
            start,
            start,
            List.of(),
            false,
            null,
            null,
            new Lineage(ms(minute), start, false, false, ancestors));
    return fixture.ledger.open(status.stream(), start, new Encounter(status, 0, false));
  }

  private void sendSingles(int files) {
    for (int i = 0; i < files; i++) {
      sent.send(1);
    }
  }

  private void loseAll() {
    fixture.stream.advanced(sent.status(0), sent.objects());
  }

  private void timed(Point... points) {
    fixture.stream.timed(new SendTimeline(List.of(points)));
  }

  private void deliver(int object, long minute) {
    Description description = description(object, minute, 0);
    Arrival arrival = Arrival.file(description.name(), 10, description.queuedUs(), "/srv");
    fixture.ledger.done(fixture.stream.intend(description, 0, List.of(arrival)).join()).join();
  }

  private Description description(int object, long minute, long minutesAhead) {
    Description plain = sent.description(object);
    return new Description(
        plain.name(),
        10,
        plain.hash(),
        0,
        ms(minute) * 1000,
        plain.channelId(),
        plain.epoch(),
        plain.position(),
        1,
        minutesAhead * MINUTE_MS * 1000);
  }

  private List<SendSpan> spans() throws IOException {
    return fixture.rows().stream().map(LedgerRow::sent).toList();
  }

  private static Point point(long nextFile, long minute) {
    return new Point(nextFile, ms(minute));
  }

  private static SendSpan queued(long minute) {
    return new SendSpan(ms(minute), ms(minute), false);
  }

  private static SendSpan estimate(long firstMinute, long lastMinute) {
    return new SendSpan(ms(firstMinute), ms(lastMinute), true);
  }

  private static long ms(long minute) {
    return START_MS + minute * MINUTE_MS;
  }
}
