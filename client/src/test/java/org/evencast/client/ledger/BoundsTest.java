package org.evencast.client.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.evencast.wire.Position;
import org.evencast.wire.StreamId;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BoundsTest {
  @TempDir Path directory;

  @Test
  @Tag("lab")
  void staysWithinItsLimitOverAHundredThousandFilesWithQueriesRunning() throws IOException {
    long limit = 2_000_000;
    try (LedgerFixture fixture = new LedgerFixture(directory, limit)) {
      AtomicBoolean sending = new AtomicBoolean(true);
      CompletableFuture<Long> rowsRead = CompletableFuture.supplyAsync(() -> readWhile(sending));
      long largest = 0;
      try {
        while (fixture.sent.files() < 100_000) {
          fixture.deliver(fixture.sent.send(250));
          largest = Math.max(largest, bytesOnDisk());
        }
      } finally {
        sending.set(false);
      }

      assertThat(rowsRead.join()).isPositive();
      assertThat(largest).isBetween(limit / 4, limit);
      assertThat(fixture.count(FileState.DELIVERED)).isEqualTo(100_000);
    }
  }

  @Test
  void givesUpTheOldestWhenPendingFilesAloneFillIt() throws IOException {
    try (LedgerFixture fixture = new LedgerFixture(directory, LedgerFixture.SMALLEST)) {
      AtomicLong abandoned = new AtomicLong();
      fixture.ledger.onAbandoned((stream, from, to) -> abandoned.addAndGet(to - from));
      for (int i = 0; i < 3000; i++) {
        fixture.stream.described(fixture.sent.description(fixture.sent.send(1)));
      }

      assertThat(fixture.deliver(fixture.sent.send("fresh"))).hasSize(1);
      long lost = fixture.count(FileState.LOST);
      assertThat(lost + fixture.count(FileState.RECEIVING)).isEqualTo(3000);
      assertThat(fixture.lossLines())
          .hasSize((int) lost)
          .allMatch(line -> line.endsWith(CauseTexts.DATABASE_LIMIT));
      assertThat(fixture.lossLines().get(0)).contains(fixture.sent.name(0));
      assertThat(abandoned).hasValue(lost);
      assertThat(bytesOnDisk()).isLessThanOrEqualTo(LedgerFixture.SMALLEST);
    }
  }

  @Test
  void remembersAPrunedVersionWhileAnOlderOneIsAwaited() throws IOException {
    try (LedgerFixture fixture = new LedgerFixture(directory, LedgerFixture.SMALLEST)) {
      int older = fixture.sent.send("latest.txt");
      int newer = fixture.sent.send("latest.txt");
      fixture.deliver(newer);
      while (fixture.summary().contains("latest.txt DELIVERED")) {
        fixture.deliver(fixture.sent.send(50));
      }

      assertThat(fixture.deliver(older)).isEmpty();
      assertThat(fixture.deliver(newer)).isEmpty();
      assertThat(fixture.summary()).contains("latest.txt SUPERSEDED");
    }
  }

  @Test
  void foldsTheOldestClosedStreamWhenThereAreTooMany() throws IOException {
    try (LedgerFixture fixture = new LedgerFixture(directory, LedgerFixture.ROOMY)) {
      fixture.deliver(fixture.sent.send(3));
      List<StreamLedger> others = new ArrayList<>();
      for (int i = 0; i < StreamRegistry.MAX_CLOSED; i++) {
        others.add(fixture.ledger.open(new StreamId("server-" + i, "c", 1), Position.START));
      }
      assertThat(others).doesNotContainNull();
      assertThat(fixture.rows()).hasSize(3);

      fixture.stream.ended();
      others.forEach(StreamLedger::ended);
      fixture.ledger.flush().join();

      assertThat(fixture.ledger.open(new StreamId("another", "c", 1), Position.START)).isNotNull();
      assertThat(fixture.rows()).isEmpty();
      assertThat(fixture.count(FileState.DELIVERED)).isEqualTo(3);
      assertThat(fixture.ledger.streams()).hasSize(StreamRegistry.MAX_CLOSED + 1);
    }
  }

  @Test
  void rebuildsADamagedDatabaseAndKeepsTheFeedRising() throws IOException {
    try (LedgerFixture fixture = new LedgerFixture(directory, LedgerFixture.ROOMY)) {
      fixture.deliver(fixture.sent.send(3));
      fixture.ledger.close();
      try (RandomAccessFile file =
          new RandomAccessFile(LedgerSchema.fileIn(directory).toFile(), "rw")) {
        file.seek(4096);
        file.write(new byte[20_000]);
      }

      fixture.open();

      try (LedgerReader reader = fixture.reader()) {
        assertThat(reader.rebuiltMs()).isPositive();
        assertThat(reader.eventsAfter(3).pruned()).isGreaterThan(3);
      }
      assertThat(fixture.deliver(fixture.sent.send(1))).hasSize(1);
    }
  }

  private long readWhile(AtomicBoolean sending) {
    AtomicLong rows = new AtomicLong();
    try (LedgerReader reader = LedgerReader.open(directory)) {
      do {
        reader.forEach((id, row) -> rows.incrementAndGet());
        rows.addAndGet(reader.eventsAfter(0).rows().size());
        LockSupport.parkNanos(50_000_000);
      } while (sending.get());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return rows.get();
  }

  private long bytesOnDisk() {
    return Arrays.stream(directory.toFile().listFiles()).mapToLong(File::length).sum();
  }
}
