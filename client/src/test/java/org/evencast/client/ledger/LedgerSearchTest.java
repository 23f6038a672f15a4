package org.evencast.client.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.evencast.client.core.SendTimeline;
import org.evencast.client.core.SendTimeline.Point;
import org.evencast.common.status.FileSearch;
import org.evencast.common.status.FileSearch.Sent;
import org.evencast.common.status.Query;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** File n is sent in second n + 1. The first five are lost, and are given up after all others. */
class LedgerSearchTest {
  /** Enough for two of the search's steps. */
  private static final int DELIVERED = 2100;

  @TempDir static Path directory;
  private static LedgerFixture fixture;

  @BeforeAll
  static void fill() throws IOException {
    fixture = new LedgerFixture(directory, LedgerFixture.ROOMY);
    fixture.sent.send(5);
    int bundle = fixture.sent.send(DELIVERED);
    List<Arrival> arrivals = new ArrayList<>();
    for (long file = 5; file < 5 + DELIVERED; file++) {
      String name = (file % 100 == 10 ? "Été-" : "Plain-") + file;
      arrivals.add(Arrival.file(name, 10, (file + 1) * 1_000_000, "/srv"));
    }
    fixture.stream.timed(new SendTimeline(List.of(new Point(0, 0), new Point(5, 5000))));
    fixture
        .ledger
        .done(fixture.stream.intend(fixture.sent.description(bundle), 0, arrivals).join())
        .join();
    fixture.stream.gaveUp(0, 1, CauseTexts.PACKET_LOSS);
    fixture.ledger.flush().join();
  }

  @AfterAll
  static void close() {
    fixture.close();
  }

  @Test
  void listsByTheTimeOfSendingAndCountsEveryMatch() throws IOException {
    FileSearch.Result all = search("limit", "2");

    assertThat(all.files()).map(FileSearch.File::name).containsExactly("Plain-2104", "Plain-2103");
    assertThat(all.more()).isTrue();
    assertThat(all.matches()).isEqualTo(5 + DELIVERED);
    assertThat(all.sent()).isEqualTo(new Sent(1000, 2_105_000, true));
  }

  @Test
  void countsOnlyWhatMatches() throws IOException {
    assertThat(search("q", "pLAIN-2", "limit", "1").matches()).isEqualTo(10 + 99 + 104);
    assertThat(search("q", "éTÉ", "limit", "1").matches()).isEqualTo(21);
    assertThat(search("q", "%").matches()).isZero();
    assertThat(search("channel", "other").matches()).isZero();
    assertThat(search("channel", "seviri", "state", "delivered", "limit", "1").sent())
        .isEqualTo(new Sent(6000, 2_105_000, false));
  }

  @Test
  void givesLossesTheirSpan() throws IOException {
    Sent span = new Sent(1000, 5000, true);

    assertThat(search("state", "lost").files()).map(FileSearch.File::sent).containsExactly(span);
    try (LedgerSearch ledger = LedgerSearch.open(directory)) {
      assertThat(ledger.losses().causes()).map(LedgerSearch.Loss::sent).containsExactly(span);
    }
  }

  /** A search that a busy machine has cut short is made again. */
  private static FileSearch.Result search(String... namesAndValues) throws IOException {
    Map<String, List<String>> parameters = new HashMap<>();
    for (int i = 0; i < namesAndValues.length; i += 2) {
      parameters.put(namesAndValues[i], List.of(namesAndValues[i + 1]));
    }
    try (LedgerSearch ledger = LedgerSearch.open(directory)) {
      FileSearch.Result result;
      int tries = 0;
      do {
        result = ledger.search(new FileSearch(new Query(parameters), LedgerSearch.STATES));
      } while (result.timedOut() && ++tries < 10);
      return result;
    }
  }
}
