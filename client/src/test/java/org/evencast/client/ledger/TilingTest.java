package org.evencast.client.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Whatever a station hears, in whatever order, each file is accounted for once. */
class TilingTest {
  @TempDir Path directory;

  private final Set<Long> published = new HashSet<>();

  static LongStream seeds() {
    return LongStream.range(0, 12);
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void rowsAlwaysTile(long seed) throws IOException {
    Random random = new Random(seed);
    try (LedgerFixture fixture = new LedgerFixture(directory, LedgerFixture.ROOMY)) {
      SentStream sent = fixture.sent;
      sent.send(1);
      for (int step = 1; step <= 200; step++) {
        act(fixture, random);
        if (step % 20 == 0) {
          assertTiled(sent, fixture.rows());
        }
      }
      fixture.stream.advanced(sent.status(sent.objects()), sent.objects());

      List<LedgerRow> rows = fixture.rows();
      assertThat(assertTiled(sent, rows)).isEqualTo(sent.files());
      assertThat(rows).allMatch(row -> row.state().isSettled());
      assertThat(rows).extracting(LedgerRow::cursor).doesNotHaveDuplicates();
      assertThat(fixture.count(FileState.DELIVERED)).isEqualTo(published.size());
      assertThat(fixture.loggedLosses())
          .isEqualTo(rows.stream().filter(LedgerRow::reported).mapToLong(LedgerRow::count).sum())
          .isGreaterThanOrEqualTo(sent.files() - published.size());
    }
  }

  private void act(LedgerFixture fixture, Random random) throws IOException {
    SentStream sent = fixture.sent;
    StreamLedger stream = fixture.stream;
    int object = random.nextInt(sent.objects());
    int end = Math.min(sent.objects(), object + 1 + random.nextInt(6));
    switch (random.nextInt(14)) {
      case 0, 1, 2, 3, 4 -> sent.send(random.nextBoolean() ? 1 : 2 + random.nextInt(5));
      case 5 -> stream.advanced(sent.status(object / 4), object / 2);
      case 6 -> stream.described(sent.description(object));
      case 7 -> {
        int file = random.nextInt(sent.files());
        stream.listed(sent.list(file, Math.min(sent.files(), file + 1 + random.nextInt(8))));
      }
      case 8 -> stream.gaveUp(object, end, CauseTexts.PACKET_LOSS);
      case 9, 10 -> publishInSlices(fixture, object, random);
      case 11 -> fixture.ledger.withdraw(fixture.intend(object), "disk").join();
      case 12 -> {
        stream.offerCatchUp(random.nextBoolean());
        stream.wantAgain(object, end);
        stream.cannotFetch(0, object / 2, CauseTexts.RETENTION_PASSED);
      }
      default -> {
        if (random.nextInt(8) == 0) {
          fixture.restart();
        }
      }
    }
  }

  private void publishInSlices(LedgerFixture fixture, int object, Random random) {
    List<Arrival> arrivals = fixture.sent.arrivals(object);
    List<Intent> intents = new ArrayList<>();
    for (int first = 0, end; first < arrivals.size(); first = end) {
      end = first + 1 + random.nextInt(arrivals.size() - first);
      intents.addAll(
          fixture
              .stream
              .intend(fixture.sent.description(object), first, arrivals.subList(first, end))
              .join());
    }
    fixture.ledger.done(intents).join();
    intents.forEach(intent -> assertThat(published.add(intent.file())).as("once").isTrue());
    long first = fixture.sent.start(object).file();
    assertThat(published)
        .containsAll(LongStream.range(first, first + arrivals.size()).boxed().toList());
  }

  /** Returns the number of files covered. */
  private static long assertTiled(SentStream sent, List<LedgerRow> rows) {
    long next = 0;
    for (LedgerRow row : rows) {
      assertThat(row.file()).as("%s", row).isEqualTo(next);
      assertThat(row.count()).isPositive();
      assertHolds(sent, row.object(), row.file());
      assertHolds(sent, row.endObject() - 1, row.endFile() - 1);
      if (row.name() != null) {
        assertThat(row.name()).isEqualTo(sent.name(row.file()));
        assertThat(row.count()).isOne();
      }
      next = row.endFile();
    }
    return next;
  }

  private static void assertHolds(SentStream sent, long object, long file) {
    assertThat(file).isBetween(sent.start(object).file(), sent.start(object + 1).file() - 1);
  }
}
