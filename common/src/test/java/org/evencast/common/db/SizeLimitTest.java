package org.evencast.common.db;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.evencast.common.db.DatabaseTest.COUNT;
import static org.evencast.common.db.DatabaseTest.SCHEMA;
import static org.evencast.common.db.DatabaseTest.insert;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAccumulator;
import org.evencast.common.host.SystemHost;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SizeLimitTest {
  private static final long LIMIT = 1_000_000;
  private static final Work<Boolean> DROP_OLDEST =
      sql -> sql.update("DELETE FROM t WHERE id IN (SELECT id FROM t ORDER BY id LIMIT 10)") > 0;

  @TempDir Path directory;
  private final LongAccumulator peak = new LongAccumulator(Math::max, 0);

  private Database open(long limit, Work<Boolean> makeRoom) throws IOException {
    DatabaseOptions options = new DatabaseOptions().durable(false).limit(limit, makeRoom);
    return Database.open(SystemHost.INSTANCE, directory.resolve("db"), SCHEMA, options);
  }

  private long bytesOnDisk() {
    return Arrays.stream(directory.toFile().listFiles()).mapToLong(File::length).sum();
  }

  /** Measures after each commit, when the log is at its longest. */
  private CompletableFuture<Long> write(Database db, int rows) {
    CompletableFuture<Long> last = null;
    for (int i = 0; i < rows; i++) {
      last = db.submit(insert(1000)).whenComplete((id, error) -> peak.accumulate(bytesOnDisk()));
    }
    return last;
  }

  @Test
  void staysWithinTheLimitByMakingRoom() throws IOException {
    try (Database db = open(LIMIT, DROP_OLDEST)) {
      assertThat(write(db, 3000).join()).isEqualTo(3000);
      db.call(sql -> sql.update("UPDATE t SET body = randomblob(1000)"));
      peak.accumulate(bytesOnDisk());
      assertThat(peak.get()).isBetween(LIMIT * 3 / 4, LIMIT);
      long capacity = db.call(Sql::capacityBytes);
      assertThat(db.call(Sql::usedBytes)).isBetween(capacity * 9 / 10, capacity);
    }
  }

  @Test
  void failsOnlyTheWorkThatCanNeverFit() throws IOException {
    try (Database db = open(LIMIT, DROP_OLDEST)) {
      assertThatThrownBy(() -> db.call(insert(2_000_000))).hasMessageContaining("size limit");
      assertThat(db.call(insert(1000))).isEqualTo(1);
      assertThat(db.trouble()).isNull();
    }
  }

  @Test
  void letsTheOwnerWriteATotalBeforeItDeletes() throws IOException {
    Work<Boolean> fold =
        sql -> {
          sql.update("INSERT INTO t VALUES (-1, zeroblob(9000))");
          return DROP_OLDEST.run(sql);
        };
    try (Database db = open(LIMIT, fold)) {
      assertThat(write(db, 1500).join()).isEqualTo(1500);
      assertThat(peak.get()).isLessThanOrEqualTo(LIMIT);
    }
  }

  @Test
  void holdsWorkBackWhileAnotherProgramPinsTheLog() throws Exception {
    try (Database db = open(LIMIT, DROP_OLDEST);
        Connection other = DriverManager.getConnection("jdbc:sqlite:" + directory.resolve("db"));
        Statement query = other.createStatement()) {
      other.setAutoCommit(false);
      query.executeQuery("SELECT count(*) FROM t").close();
      CompletableFuture<Long> last = write(db, 2000);
      await().atMost(Duration.ofSeconds(60)).until(() -> db.trouble() != null);
      assertThat(db.trouble()).contains("another program");
      assertThat(last).isNotDone();
      other.commit();
      assertThat(last.join()).isEqualTo(2000);
      assertThat(db.trouble()).isNull();
      assertThat(peak.get()).isLessThanOrEqualTo(LIMIT);
    }
  }

  @Test
  void shrinksToALoweredLimit() throws IOException {
    try (Database db = open(10 * LIMIT, DROP_OLDEST)) {
      write(db, 2000).join();
    }
    assertThat(bytesOnDisk()).isGreaterThan(2 * LIMIT);
    try (Database db = open(LIMIT, DROP_OLDEST)) {
      assertThat(bytesOnDisk()).isLessThan(LIMIT);
      assertThat(db.call(COUNT)).isGreaterThan(200);
    }
  }
}
