package org.evencast.client.ledger;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.evencast.client.settings.ClientSettings;
import org.evencast.client.settings.Subscription;
import org.evencast.common.config.ConfigFile;
import org.evencast.common.db.Database;
import org.evencast.common.db.DatabaseOptions;
import org.evencast.common.db.Schema;
import org.evencast.common.db.Sql;
import org.evencast.common.host.SystemHost;
import org.evencast.wire.Description;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two feeds under {@code duplicates}. A summary lists the east's rows, then the west's. */
class OneCopyLedgerTest {
  private static final String HOUR = "duplicates = '1 h'";
  private static final String NO_WAIT = HOUR + "\nduplicates-wait = '0 s'";

  @TempDir Path directory;

  private LedgerFixture fixture;
  private final SentFeed east = new SentFeed("east", () -> fixture.ledger);
  private final SentFeed west = new SentFeed("west", () -> fixture.ledger);

  @BeforeEach
  void open() throws IOException {
    fixture = new LedgerFixture(directory, LedgerFixture.ROOMY);
    east.stream();
    west.stream();
    subscribe(HOUR);
  }

  @AfterEach
  void close() {
    fixture.close();
  }

  @Test
  void remembersAcrossARestartAndForgetsOnceTheKeyIsGone() throws IOException {
    east.deliver("f", "A");
    restart(HOUR);
    assertThat(west.deliver("f", "A")).isFalse();
    assertThat(fixture.rows().get(1).cause()).isEqualTo(CauseTexts.DUPLICATE);

    restart("");
    assertThat(east.deliver("f", "B")).isTrue();
    subscribe(HOUR);

    assertThat(east.deliver("f", "A")).isTrue();
  }

  @Test
  void aCopyIsNewOnceItsTimeIsOverButAnOlderVersionStaysOut() {
    Description late = west.send("f", "A");
    east.deliver("f", "B");
    west.deliver("f", "B");
    east.deliver("g", "A");
    subscribe("duplicates = '1 s'");

    await().atMost(Duration.ofSeconds(30)).until(() -> west.deliver("g", "A"));

    assertThat(west.deliver(late)).isFalse();
  }

  @Test
  void aLossIsNeverReportedIfAnotherFeedBringsTheFileBeforeOrSoonAfter() throws IOException {
    east.deliver("first", "A");
    west.lose("first", "A");
    west.lose("second", "B");
    Description namedLate = west.giveUp(west.send("third", "C"));
    assertThat(fixture.rows().get(2).state().word()).isEqualTo("pending");
    restart(HOUR);
    east.deliver("second", "B");
    east.deliver("third", "C");
    west.list(namedLate);

    assertThat(fixture.summary()).endsWith("first FILTERED", "second FILTERED", "third FILTERED");
    assertThat(fixture.lossLines()).isEmpty();
    assertThat(fixture.ledger.settledFiles(FileState.LOST)).isZero();
  }

  @Test
  void aLossThatWasReportedIsStillMadeGood() throws IOException {
    subscribe(NO_WAIT);
    west.lose("f", "A");
    assertThat(fixture.summary()).containsExactly("f LOST");

    east.deliver("f", "A");

    assertThat(fixture.summary()).containsExactly("f DELIVERED", "f FILTERED");
    assertThat(fixture.ledger.oneCopyCounters().get(OneCopyCounter.COVERED_FILES)).isOne();
  }

  @Test
  void aRealLossStaysALoss() throws IOException {
    subscribe(NO_WAIT);
    for (String name : List.of("unnamed", "size", "hash", "next")) {
      east.deliver(name, "A");
    }
    west.giveUp(west.send("unnamed", "A"));
    west.lose("size", "AA");
    west.giveUp(west.describe(west.list(west.send("hash", "B"))));
    west.deliver("next", "A");
    west.lose("next", "B");
    east.lose("next", "B");

    assertThat(fixture.summary())
        .endsWith("next LOST", "1 LOST", "size LOST", "hash LOST", "next FILTERED", "next LOST");
    assertThat(fixture.lossLines()).hasSize(5);
  }

  @Test
  void oneVersionStandsForOneLossOfAFeed() throws IOException {
    subscribe(NO_WAIT);
    east.deliver("f", "A");
    west.lose("f", "A");
    west.lose("f", "B");

    assertThat(fixture.summary()).containsExactly("f DELIVERED", "f FILTERED", "f LOST");
  }

  @Test
  void aLossThatProvesToBeAnotherVersionComesBack() throws IOException {
    subscribe(NO_WAIT);
    east.deliver("f", "A");
    Description slow = west.send("f", "A");
    west.lose("f", "B");

    west.deliver(slow);
    fixture.ledger.oneCopy().tick(id -> false);

    assertThat(fixture.summary()).containsExactly("f DELIVERED", "f FILTERED", "f LOST");
    assertThat(fixture.lossLines()).singleElement().asString().endsWith(CauseTexts.MISTAKEN);
  }

  @Test
  void aHeldLossIsReportedOnceTheKeyIsGone() throws IOException {
    west.lose("f", "A");
    assertThat(fixture.lossLines()).isEmpty();

    restart("");

    assertThat(fixture.lossLines()).containsExactly("data: missed f: " + CauseTexts.PACKET_LOSS);
  }

  @Test
  void whatTheLeadingFeedLostDoesNotReplaceItsLaterVersion() throws IOException {
    east.lose("f", "A");
    east.deliver("f", "B");
    west.deliver("f", "A");
    west.deliver("f", "B");
    west.deliver("f", "C");

    assertThat(fixture.summary())
        .containsExactly("f FILTERED", "f DELIVERED", "f SUPERSEDED", "f FILTERED", "f DELIVERED");
  }

  @Test
  void aSilentFeedsPendingFileIsCoveredAndJudgedAgainIfItComes() throws IOException {
    east.deliver("f", "A");
    Description other = west.list(west.send("f", "B"));
    west.list(west.send("g", "A"));
    west.list(west.send("h", "A"));
    assertThat(fixture.summary()).endsWith("f RECEIVING", "g RECEIVING", "h RECEIVING");

    fixture.ledger.oneCopy().tick(west.id::equals);
    east.deliver("g", "A");
    assertThat(fixture.summary()).endsWith("f FILTERED", "g FILTERED", "h RECEIVING");

    restart(HOUR);
    assertThat(west.stream().wanted().count()).isEqualTo(3);
    assertThat(west.deliver(other)).isTrue();
  }

  @Test
  void aCopyThatIsNotPublishedAfterAllStandsForNothing() throws IOException {
    Description first = east.send("f", "A");
    List<Intent> intents = east.intend(first);
    assertThat(west.deliver("f", "A")).isFalse();

    fixture.ledger.withdraw(intents, "the staged file vanished").join();
    assertThat(fixture.summary()).containsExactly("f RECEIVING", "f HELD");

    assertThat(east.deliver(first)).isTrue();
    assertThat(fixture.summary()).containsExactly("f DELIVERED", "f FILTERED");
  }

  @Test
  void aFileThatWaitedDoesNotReplaceAnotherFeedsLaterVersion() {
    List<Intent> waiting = east.intend(east.send("f", "A"));
    west.deliver("f", "A");
    west.deliver("f", "B");

    assertThat(fixture.ledger.confirm(waiting).join()).isEmpty();
  }

  @Test
  void aRefetchedFileIsPublishedAgainUnlessItIsOutdated() {
    Description kept = east.send("f", "A");
    Description changed = east.send("g", "A");
    east.deliver(kept);
    east.deliver(changed);
    west.deliver("g", "B");

    east.stream().refetch(0, 2, FileState.DELIVERED).join();

    assertThat(east.deliver(kept)).isTrue();
    assertThat(east.deliver(changed)).isFalse();
  }

  @Test
  void forgetsTheOldestNamesToStayWithinTheLedgersLimitAlsoALoweredOne() throws IOException {
    east.deliverMany("old-", 2000);
    fixture.close();
    fixture = new LedgerFixture(directory, LedgerFixture.SMALLEST);
    subscribe(HOUR);
    east.deliverMany("middle-", 500);
    east.deliverMany("new-", 150);

    assertThat(west.deliverMany("new-", 150)).isZero();
    assertThat(LedgerSearch.diskBytes(directory)).isLessThanOrEqualTo(LedgerFixture.SMALLEST);
    assertThat(fixture.ledger.oneCopyCounters().get(OneCopyCounter.DUPLICATES_FORGOTTEN))
        .isGreaterThan(300);
    assertThat(fixture.count(FileState.DELIVERED)).isEqualTo(2650);
    assertThat(west.deliver("middle-0", "A")).isTrue();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void opensALedgerOfAnEarlierVersionWhole(int version, @TempDir Path old) throws IOException {
    Schema now = LedgerSchema.SCHEMA;
    Schema earlier = new Schema(now.applicationId(), now.migrations().subList(0, version));
    try (Database database =
        Database.open(
            SystemHost.INSTANCE, LedgerSchema.fileIn(old), earlier, new DatabaseOptions())) {
      database.call(OneCopyLedgerTest::writeOneRowInEachState);
    }
    fixture.close();

    fixture = new LedgerFixture(old, LedgerFixture.ROOMY);
    subscribe(HOUR);

    assertThat(fixture.summary())
        .containsExactly(
            "f RECEIVING",
            "f FETCHING",
            "f PUBLISHING",
            "f DELIVERED",
            "f SUPERSEDED",
            "f EXPIRED",
            "f LOST",
            "f FILTERED");
    assertThat(fixture.ledger.confirm(fixture.ledger.openIntents()).join()).hasSize(1);
    assertThat(east.deliver("g", "A")).isTrue();
    assertThat(west.deliver("g", "A")).isFalse();
  }

  private static int writeOneRowInEachState(Sql sql) throws SQLException {
    sql.update("INSERT INTO station VALUES (1, 1, 8, 0, 0)");
    sql.update(
        """
        INSERT INTO streams (key, server, channel, epoch, start_file, next_object, next_file)
        VALUES (1, 'old', 'data', 1, 0, 8, 8)
        """);
    return sql.update(
        """
        INSERT INTO files (stream, file, count, object, end_object, name, size, queued_us,
          state, time_ms, cursor, reported, directory, path)
        SELECT 1, value, 1, value, value + 1, 'f', 1, 1, value, 1, value, 0, '/srv', value
        FROM json_each('[0, 1, 2, 3, 4, 5, 6, 7]')
        """);
  }

  private void restart(String settings) throws IOException {
    fixture.restart();
    subscribe(settings);
  }

  private void subscribe(String settings) {
    String toml =
        "interface = 'lo'\n[[subscribe]]\naddress = '239.255.77.2:4701'\ndirectory = 'in'\n";
    List<Subscription> all =
        ClientSettings.read(ConfigFile.parse(toml + settings, directory.resolve("client.toml")))
            .subscriptions()
            .all();
    fixture.ledger.oneCopy().subscribe(all, id -> Optional.of(all.get(0)));
  }
}
