package org.evencast.client.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import org.evencast.common.host.SystemHost;
import org.evencast.common.metrics.Health;
import org.evencast.common.util.Ranges;
import org.evencast.wire.Layout;
import org.evencast.wire.Position;
import org.evencast.wire.StreamId;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LedgerTest {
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
  void logsAGapOnceThoughItIsNamedLater() throws IOException {
    sent.send("a", "b", "c");
    fixture.deliver(sent.send("d"));
    fixture.stream.gaveUp(0, 1, CauseTexts.PACKET_LOSS);
    assertThat(fixture.summary()).containsExactly("3 LOST", "d DELIVERED");

    fixture.stream.listed(sent.list(1, 4));

    assertThat(fixture.summary()).containsExactly("1 LOST", "b LOST", "c LOST", "d DELIVERED");
    assertThat(fixture.lossLines())
        .containsExactly("seviri: missed 3 files (numbers 0 to 2): " + CauseTexts.PACKET_LOSS);
  }

  @Test
  void keepsAHostileNameOnOneLogLine() {
    int object = sent.send("a\nb");
    List<Arrival> refused = List.of(Arrival.refused("a\nb", 1, 1, "refused"));
    fixture.stream.intend(sent.description(object), 0, refused).join();

    assertThat(fixture.lossLines()).containsExactly("seviri: missed a\\x0ab: refused");
  }

  @Test
  void leavesToCatchUpWhatWasGivenUpBeforeItHeardOfIt() {
    sent.send("waits");
    sent.send("lacking");
    fixture.stream.offerCatchUp(true);
    fixture.stream.gaveUp(1, 2, "behind");
    fixture.stream.advanced(sent.status(0), 0);
    fixture.stream.listed(sent.list(0, 2));

    fixture.stream.stillGivenUp(Ranges.of(1, 2));

    assertThat(fixture.stream.toFetch(0).join()).hasToString("[1,2)");
  }

  @Test
  void losesNothingWhileCatchUpCanStillBringIt() throws IOException {
    sent.send("a", "b");
    sent.send("c", "d");
    fixture.stream.offerCatchUp(true);
    fixture.stream.gaveUp(0, 2, "behind");
    fixture.stream.advanced(sent.status(0), 2);
    assertThat(fixture.stream.toFetch(0).join()).hasToString("[0,2)");
    assertThat(fixture.lossLines()).isEmpty();

    fixture.stream.advanced(sent.status(1), 2);

    assertThat(fixture.summary()).containsExactly("2 LOST", "2 FETCHING");
    assertThat(fixture.lossLines())
        .singleElement()
        .asString()
        .endsWith(CauseTexts.RETENTION_PASSED);
  }

  @Test
  void theVersionQueuedLaterWinsWhicheverCompletesFirst() throws IOException {
    int older = sent.send("latest.txt");
    int newer = sent.send("latest.txt");

    assertThat(fixture.deliver(newer)).hasSize(1);
    assertThat(fixture.deliver(older)).isEmpty();
    assertThat(fixture.deliver(newer)).isEmpty();
    assertThat(fixture.summary()).containsExactly("latest.txt SUPERSEDED", "latest.txt DELIVERED");
  }

  @Test
  void anOpenIntentSurvivesARestartUnlessOvertaken() throws IOException {
    List<Intent> open = fixture.intend(sent.send("a", "b"));
    fixture.deliver(sent.send("a"));

    fixture.restart();

    assertThat(fixture.ledger.openIntents()).isEqualTo(open);
    assertThat(fixture.ledger.confirm(open).join()).containsExactly(open.get(1));
    assertThat(fixture.summary()).containsExactly("a SUPERSEDED", "b PUBLISHING", "a DELIVERED");
  }

  @Test
  void resumesWhatWasAwaited() throws IOException {
    sent.send(3);
    sent.send(1);
    fixture.deliver(sent.send(1));
    Layout layout = new Layout(10_000_000, 1280, 128);
    Map<Integer, BitSet> parked = Map.of(9, BitSet.valueOf(new long[] {5, 1}));
    fixture.stream.checkpoint(new PartialObject(1, layout, null, Ranges.of(0, 2), Map.of()));
    fixture.stream.checkpoint(
        new PartialObject(1, layout, new byte[] {1}, Ranges.of(3, 8), parked));
    long station = fixture.ledger.stationId();

    fixture.restart();

    assertThat(fixture.ledger.stationId()).isEqualTo(station);
    assertThat(fixture.stream.next()).isEqualTo(3);
    assertThat(fixture.stream.wanted()).hasToString("[0,2)");
    PartialObject partial = fixture.stream.partials().get(0);
    assertThat(partial.layout()).isEqualTo(layout);
    assertThat(partial.info()).containsExactly(1);
    assertThat(partial.blocks()).hasToString("[3,8)");
    assertThat(partial.parked()).isEqualTo(parked);
  }

  @Test
  void aNewEpochEndsTheWaitForTheOldOne() throws IOException {
    fixture.stream.described(sent.description(sent.send("a")));
    fixture.ledger.close();
    fixture.ledger =
        Ledger.open(SystemHost.INSTANCE, directory, LedgerFixture.ROOMY, false, new Health());

    fixture.ledger.open(new StreamId("centre", "seviri", 8), Position.START);

    assertThat(fixture.lossLines()).containsExactly("seviri: missed a: " + CauseTexts.STREAM_ENDED);
  }

  @Test
  void countsTheObjectsOfAStockSenderAsFiles() throws IOException {
    StreamLedger stock = fixture.ledger.open(new StreamId("node-1", "", 0), new Position(5, 5));

    stock.gaveUp(7, 9, CauseTexts.PACKET_LOSS);
    stock.gaveUp(5, 6, CauseTexts.PACKET_LOSS);

    assertThat(fixture.summary()).containsExactly("1 LOST", "1 RECEIVING", "2 LOST");
  }

  @Test
  void aRefetchThatFailsLeavesEachFileAsItWas() throws IOException {
    fixture.deliver(sent.send("a"));
    fixture.stream.described(sent.description(sent.send("b")));
    fixture.stream.gaveUp(1, 2, CauseTexts.PACKET_LOSS);

    assertThat(fixture.stream.refetch(0, 2, FileState.LOST).join()).isOne();
    assertThat(fixture.stream.refetch(0, 2, FileState.DELIVERED).join()).isOne();
    assertThat(fixture.summary()).containsExactly("a FETCHING", "b FETCHING");
    fixture.stream.cannotFetch(0, 2, CauseTexts.RETENTION_PASSED);

    assertThat(fixture.summary()).containsExactly("a DELIVERED", "b LOST");
    assertThat(fixture.lossLines()).hasSize(1);
  }

  @Test
  void aRefetchThatComesAfterItsStreamHasEndedLeavesNothingPending() throws IOException {
    fixture.stream.described(sent.description(sent.send("a")));
    fixture.stream.writeOff(CauseTexts.RETENTION_PASSED);

    assertThat(fixture.stream.refetch(0, 1, FileState.LOST).join()).isZero();
    assertThat(fixture.summary()).containsExactly("a LOST");
  }

  @Test
  void aRefetchLeavesOutWhatARestoredServerHasForgotten() throws IOException {
    fixture.deliver(sent.send("kept"));
    fixture.deliver(sent.send("forgotten"));
    fixture.stream.endAt(sent.description(1).position());

    assertThat(fixture.stream.refetch(0, 2, FileState.DELIVERED).join()).isOne();
    assertThat(fixture.summary()).containsExactly("kept FETCHING", "forgotten DELIVERED");
  }
}
