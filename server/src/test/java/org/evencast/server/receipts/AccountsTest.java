package org.evencast.server.receipts;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SortedMap;
import java.util.stream.LongStream;
import org.evencast.common.db.Database;
import org.evencast.common.db.DatabaseOptions;
import org.evencast.common.host.SystemHost;
import org.evencast.common.metrics.Counters;
import org.evencast.server.core.ReceiptGate;
import org.evencast.server.core.ServerCounter;
import org.evencast.server.store.Catalogue;
import org.evencast.server.store.FileListing;
import org.evencast.server.store.StoreSchema;
import org.evencast.server.store.StreamHistory;
import org.evencast.wire.Nack;
import org.evencast.wire.Position;
import org.evencast.wire.Receipts;
import org.evencast.wire.Report;
import org.evencast.wire.StreamId;
import org.evencast.wire.receipts.DayTotals;
import org.evencast.wire.receipts.FileOutcome;
import org.evencast.wire.receipts.JournalPage;
import org.evencast.wire.receipts.JournalWriter;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A station's journal, through the gate into a real database, and the answers from there. */
class AccountsTest {
  private static final long EPOCH = 7;
  private static final long TODAY = 20_000;
  private static final long NOW_MS = TODAY * DayTotals.DAY_MS;

  @TempDir Path state;
  private final Counters<ServerCounter> counters = new Counters<>(ServerCounter.class);
  private final JournalWriter journal = new JournalWriter(0, 1 << 24);
  private Database database;
  private ChannelAccounts accounts;
  private ReceiptGate gate;
  private long sent;

  @BeforeEach
  void open() throws IOException {
    database =
        Database.open(
            SystemHost.INSTANCE,
            state.resolve(StoreSchema.FILE),
            StoreSchema.SCHEMA,
            new DatabaseOptions().durable(false));
    database.call(
        sql ->
            sql.update(
                "INSERT INTO channels (id, name, server, epoch, next_file) VALUES (1, 'data', 'hub', ?, 1000000)",
                EPOCH));
    mark(EPOCH, 0, TODAY);
    restart();
  }

  @AfterEach
  void close() {
    database.close();
  }

  @Test
  void aDeliveryPrevailsAndElseTheLatestWord() throws IOException {
    settle(FileOutcome.PACKET_LOSS, 0, 4);
    settle(FileOutcome.DELIVERED, 1, 2);
    store(0);
    restart();
    settle(FileOutcome.FILTERED, 1, 3);
    store(0);
    assertThat(states(0, 1, 2, 3, 4))
        .containsExactly("lost", "delivered", "filtered", "lost", "unknown");
  }

  @Test
  void aReceiptSaysNothingOfTheFileThatAnotherStreamHasGivenItsNumber() throws IOException {
    settle(FileOutcome.DELIVERED, 0, 10);
    store(0);
    mark(EPOCH + 1, 5, TODAY);
    assertThat(states(4, 5)).containsExactly("delivered", "unknown");
  }

  @Test
  void aMillionFilesTakeNoMoreRoomThanTheirTimeAndPagesGoWithTheHistory() throws IOException {
    settle(FileOutcome.DELIVERED, 0, 1_000_000);
    store(0);
    assertThat(count("sum(length(tail)) FROM accounts")).isBetween(1L, 40L);
    for (long i = 0; i < 150 * (ChannelAccounts.MOST_PAGES + 300); i++) {
      settle(FileOutcome.PACKET_LOSS, 2 * i, 2 * i + 1);
    }
    store(0);
    assertThat(count("count(*) FROM receipt_pages")).isEqualTo(ChannelAccounts.MOST_PAGES);
    store(1_000_000);
    assertThat(count("count(*) FROM receipt_pages")).isZero();
  }

  @Test
  void fourHundredDaysAreKeptAndFilesWithoutTotalsAreUnknownOnTheirDay() throws IOException {
    DayTotals one = new DayTotals();
    one.count(FileOutcome.DELIVERED, 1);
    LongStream.range(TODAY - 500, TODAY).forEach(day -> journal.day(day, one));
    journal.accounted(EPOCH, 100, 600);
    store(0);
    mark(EPOCH, 700, TODAY + 1);
    try (Catalogue catalogue = Catalogue.open(state)) {
      SortedMap<Long, DayTotals> days =
          StationDays.read(catalogue, Map.of(), 0, TODAY + 1).get(0).days();
      assertThat(days.firstKey()).isEqualTo(TODAY - DayTotals.KEPT_DAYS);
      assertThat(days.get(TODAY).files(FileOutcome.UNKNOWN)).isEqualTo(100);
      assertThat(days.get(TODAY + 1).files(FileOutcome.UNKNOWN)).isEqualTo(999_300);
    }
  }

  @Test
  void aStationThatHasLostItsTotalsReplacesOnlyTheDaysThatItStillKnows() throws IOException {
    DayTotals one = new DayTotals();
    one.count(FileOutcome.DELIVERED, 1);
    LongStream.range(TODAY - 5, TODAY).forEach(day -> journal.day(day, one));
    store(0);
    JournalWriter fresh = new JournalWriter(0, 1 << 30);
    fresh.accounted(EPOCH, 0, 1_000_000);
    fresh.day(TODAY - 2, one);
    hear(1, new Receipts((int) sent, fresh.takePages().get(0).bytes()));
    store(0);
    try (Catalogue catalogue = Catalogue.open(state)) {
      assertThat(StationDays.read(catalogue, Map.of(), 0, TODAY).get(0).days())
          .containsOnlyKeys(TODAY - 5, TODAY - 4, TODAY - 3, TODAY - 2);
    }
  }

  @Test
  void noPieceHoweverDamagedStopsTheServerOrTheListing() throws IOException {
    Random random = new Random(1);
    DayTotals totals = new DayTotals();
    totals.measure(5, 5);
    totals.addOutage(new DayTotals.Outage(9, 9));
    for (int station = 1; station <= 3000; station++) {
      JournalWriter other = new JournalWriter(0, 1 << 24);
      other.settled(EPOCH, FileOutcome.DELIVERED, NOW_MS, new long[] {3, 9});
      other.day(TODAY, totals);
      other.accounted(EPOCH, 0, 9);
      byte[] page = other.takePages().get(0).bytes();
      int from = random.nextInt(page.length);
      Arrays.fill(
          page,
          from,
          Math.min(page.length, from + 1 + random.nextInt(9)),
          (byte) (random.nextBoolean() ? -1 : random.nextInt()));
      hear(station, new Receipts(0, page));
    }
    store(0);
    assertThat(counters.get(ServerCounter.RECEIPTS_REFUSED)).isBetween(1L, 2999L);
    assertThat(states(3)).containsExactly("delivered");
    try (Catalogue catalogue = Catalogue.open(state)) {
      assertThat(StationDays.read(catalogue, Map.of(), 0, TODAY)).hasSize(1);
    }
  }

  private void restart() {
    accounts = database.call(sql -> ChannelAccounts.load(sql, 1));
    gate = new ReceiptGate(accounts.journalEnds(), counters, 0);
  }

  private void mark(long epoch, long file, long day) {
    StreamHistory history =
        new StreamHistory(
            0,
            List.of(
                new StreamHistory.Span(
                    new StreamId("hub", "data", epoch),
                    StreamHistory.Origin.FIRST,
                    new Position(file, file),
                    new Position(Long.MAX_VALUE, Long.MAX_VALUE))));
    database.call(sql -> new SentDays(1).mark(sql, history, file, day));
  }

  private void settle(FileOutcome outcome, long from, long to) {
    journal.settled(EPOCH, outcome, NOW_MS, new long[] {from, to});
  }

  private void store(long oldestFile) {
    for (JournalPage page : journal.takePages()) {
      hear(
          1,
          new Receipts(
              (int) sent,
              Arrays.copyOfRange(
                  page.bytes(), (int) Math.max(0, sent - page.position()), page.bytes().length)));
      sent = page.end();
    }
    database.call(accounts.take(gate.harvest(), oldestFile, 1_000_000, NOW_MS)::run);
  }

  private void hear(int station, Receipts receipts) {
    gate.hear(
        new Nack(
            station,
            0,
            0,
            0,
            EPOCH,
            new Report("north", 0, 0, 0, 0, 0, null, 0, receipts),
            List.of()),
        "north",
        "",
        0);
  }

  private long count(String what) {
    return database.call(sql -> sql.queryLong("SELECT " + what));
  }

  private List<String> states(long... files) throws IOException {
    try (Catalogue catalogue = Catalogue.open(state)) {
      FilesAtStation north = new FilesAtStation(catalogue, "north");
      return LongStream.of(files)
          .mapToObj(
              file ->
                  north
                      .atStation(
                          new FileListing.File(
                              "data", "f", 1, "sent", null, Instant.EPOCH, null, file, file, true))
                      .state())
          .toList();
    }
  }
}
