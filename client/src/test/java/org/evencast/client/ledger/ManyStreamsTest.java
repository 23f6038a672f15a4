package org.evencast.client.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.evencast.client.core.Encounter;
import org.evencast.wire.Lineage;
import org.evencast.wire.Position;
import org.evencast.wire.Status;
import org.evencast.wire.StreamId;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The server has begun more streams than a lineage can name since the station followed the one with
 * epoch 7. Each later epoch N holds one file, whose number is N.
 */
class ManyStreamsTest {
  private static final long RUN = 5000;

  private LedgerFixture fixture;

  @BeforeEach
  void followTheFirst(@TempDir Path directory) throws IOException {
    fixture = new LedgerFixture(directory, LedgerFixture.ROOMY);
  }

  @AfterEach
  void close() {
    fixture.close();
  }

  @Test
  void waitsForAStreamUntilOneAfterItIsReleased() {
    fixture.stream.described(fixture.sent.description(fixture.sent.send("a")));
    fixture.stream.suspend();
    fixture.ledger.flush().join();

    hear(status(RUN, RUN, true), false);
    assertThat(fixture.lossLines()).isEmpty();

    fixture.ledger.settleEarlier(status(RUN, RUN, false));
    assertThat(fixture.lossLines()).contains("seviri: missed a: " + CauseTexts.STREAM_ENDED);
  }

  @Test
  void saysWhatIsUnknownEvenIfItHeardTheLatestBegin() throws IOException {
    hear(status(RUN, RUN, false), true);

    assertThat(fixture.rows()).extracting(LedgerRow::state).contains(FileState.UNKNOWN);
  }

  @Test
  void isOwedAStreamWhoseTurnComesOnlyAfterAnotherReboot() {
    hear(status(RUN, RUN, true), false);

    assertThat(hear(status(20, RUN + 1, true), false).next()).isEqualTo(20);
  }

  @Test
  void doesNotFollowAFoldedStreamASecondTime() throws IOException {
    hear(status(RUN, RUN, true), false).suspend();
    for (long epoch = 20; epoch < 40 + StreamRegistry.MAX_CLOSED; epoch++) {
      hear(status(epoch, RUN, true), false).suspend();
      fixture.ledger.flush().join();
    }
    assertThat(fixture.ledger.streams()).noneMatch(stream -> stream.id().epoch() == 20);
    fixture.restart();

    assertThat(hear(status(20, RUN + 1, true), false)).isNull();
    assertThat(hear(status(RUN + 1, RUN + 1, true), false)).isNotNull();
  }

  private StreamLedger hear(Status status, boolean witnessed) {
    return fixture.ledger.open(
        status.stream(), status.next(), new Encounter(status, status.next().object(), witnessed));
  }

  private static Status status(long epoch, long run, boolean earlierAreServed) {
    List<Lineage.Ancestor> ancestors =
        LongStream.range(epoch - Lineage.MAX_ANCESTORS, epoch)
            .mapToObj(n -> new Lineage.Ancestor(n, at(n), at(n + 1), earlierAreServed, false))
            .toList();
    Lineage lineage = new Lineage(run, at(epoch), epoch < run, false, ancestors);
    StreamId id = new StreamId("centre", "seviri", epoch);
    Position end = at(epoch + 1);
    return new Status(id, end, end, at(epoch), List.of(), false, null, null, lineage);
  }

  private static Position at(long number) {
    return new Position(number, number);
  }
}
