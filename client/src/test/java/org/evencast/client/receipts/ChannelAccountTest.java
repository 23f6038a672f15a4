package org.evencast.client.receipts;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.SortedMap;
import org.evencast.client.core.ReceiptSenders.Hearing;
import org.evencast.client.ledger.CauseTexts;
import org.evencast.client.ledger.FileState;
import org.evencast.client.ledger.LedgerExtents;
import org.evencast.client.ledger.LedgerRow;
import org.evencast.client.ledger.SendSpan;
import org.evencast.common.db.Database;
import org.evencast.common.db.DatabaseOptions;
import org.evencast.common.host.SystemHost;
import org.evencast.wire.StreamId;
import org.evencast.wire.receipts.DayTotals;
import org.evencast.wire.receipts.FileOutcome;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ChannelAccountTest {
  private static final long EPOCH = 7;
  private static final long DAY = 20_000;
  private static final long MIDNIGHT_MS = DAY * DayTotals.DAY_MS;
  private static final long HOUR_MS = 3_600_000;

  @TempDir Path state;
  private final StreamId stream = new StreamId("hub", "data", EPOCH);
  private Database database;
  private StationAccounts accounts;
  private long cursor;

  @BeforeEach
  void open() throws IOException {
    database =
        Database.open(
            SystemHost.INSTANCE,
            ReceiptSchema.fileIn(state),
            ReceiptSchema.SCHEMA,
            new DatabaseOptions().durable(false));
    restart(0);
  }

  @AfterEach
  void close() {
    database.close();
  }

  @Test
  void aGapOverMidnightIsSharedAndALaterDeliveryCorrectsItsOwnDay() throws IOException {
    settle(
        0,
        40,
        FileState.LOST,
        new SendSpan(MIDNIGHT_MS - HOUR_MS, MIDNIGHT_MS + 3 * HOUR_MS, true));
    assertThat(days().values())
        .extracting(day -> day.files(FileOutcome.PACKET_LOSS))
        .containsExactly(10L, 30L);
    restart(0);
    SendSpan late = new SendSpan(MIDNIGHT_MS - HOUR_MS, MIDNIGHT_MS - HOUR_MS, true);
    settle(3, 1, FileState.DELIVERED, late);
    settle(3, 1, FileState.DELIVERED, late);
    assertThat(days().values())
        .extracting(day -> day.files(FileOutcome.PACKET_LOSS))
        .containsExactly(9L, 30L);
    assertThat(days().values())
        .extracting(day -> day.files(FileOutcome.DELIVERED))
        .containsExactly(1L, 0L);
    assertThat(days().get(DAY - 1).latencyMs(0.5)).hasValue(6 * HOUR_MS);
  }

  @Test
  void anOutageOverMidnightCountsOnBothDaysFromWhenTheStationLastRan() throws IOException {
    accounts.hear(new Hearing(stream, 0, 0, 1000, 1), MIDNIGHT_MS - 2 * HOUR_MS, 0);
    days();
    restart(MIDNIGHT_MS - HOUR_MS);
    accounts.hear(new Hearing(stream, 0, 0, 1000, 1), MIDNIGHT_MS + 2 * HOUR_MS, 0);
    assertThat(days().values()).extracting(DayTotals::outageSeconds).containsExactly(3600L, 7200L);
  }

  @Test
  void aServerThatAsksForAnUnknownPositionGetsTheJournalFromItsStart() throws IOException {
    settle(0, 40, FileState.LOST, null);
    days();
    long end = database.call(sql -> JournalTable.end(sql, stream.channelId()));
    assertThat(database.call(sql -> JournalTable.from(sql, stream.channelId(), end)).anew())
        .isFalse();
    JournalTable.Window window =
        database.call(sql -> JournalTable.from(sql, stream.channelId(), end + 1));
    assertThat(window.anew()).isTrue();
    assertThat(window.pages().get(0).continues(end + 1)).isTrue();
  }

  private void restart(long aliveMs) {
    accounts = database.call(sql -> StationAccounts.load(sql, 1, cursor, aliveMs, new Random(1)));
    accounts.follow(
        List.of(new LedgerExtents.Extent(1, stream, 0, cursor == 0 ? 0 : 40)), MIDNIGHT_MS);
  }

  private void settle(long file, long count, FileState to, SendSpan sent) {
    accounts.follow(List.of(new LedgerExtents.Extent(1, stream, 0, 40)), MIDNIGHT_MS);
    accounts.settle(
        stream,
        new LedgerRow(
            1,
            file,
            count,
            file,
            file + count,
            null,
            0,
            0,
            to,
            CauseTexts.PACKET_LOSS,
            MIDNIGHT_MS + 5 * HOUR_MS,
            ++cursor,
            false,
            null,
            null,
            0,
            sent));
  }

  private SortedMap<Long, DayTotals> days() throws IOException {
    database.call(accounts.takeChanges(MIDNIGHT_MS, 0, true)::write);
    return StationTotals.read(state, 0, Long.MAX_VALUE).get(0).days();
  }
}
