package org.evencast.client.handoff;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.evencast.client.handoff.TargetRegistry.Registered;
import org.evencast.client.settings.ClientSettings;
import org.evencast.common.config.ConfigFile;
import org.evencast.common.db.Database;
import org.evencast.common.db.DatabaseOptions;
import org.evencast.common.db.Schema;
import org.evencast.common.host.SystemHost;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The outbox's rules, on a real database. */
class OutboxTableTest {
  private static final String FORWARDS =
      """
      [[subscribe.forward]]
      to = 'mqtt://broker/t'
      base-url = 'http://host/'
      [[subscribe.forward]]
      to = 's3://one'
      [[subscribe.forward]]
      to = 's3://two'
      """;

  @TempDir Path state;
  private Database database;
  private List<Registered> targets;
  private long lastId;

  @AfterEach
  void close() {
    database.close();
  }

  @Test
  void release1sCommandsAreStillOwedAndTheirFilesRetained() throws IOException {
    Schema current = HandoffSchema.SCHEMA;
    open(new Schema(current.applicationId(), current.migrations().subList(0, 1)));
    database.call(
        sql -> {
          sql.script(
              """
              INSERT INTO feed VALUES (9);
              INSERT INTO commands VALUES (8, '*', 'c', 'b', '/in/b', 20), (9, 'x', 'x', 'c', '/x/c', 1);
              INSERT INTO kept VALUES (7, '*', '/in/a', 100, 1000, 'i', 0), (8, '*', '/in/b', 20, 2000, 'j', 0);
              """);
          return true;
        });
    database.close();

    open(current);
    targets = register("on-file = 'decode'");

    assertThat(database.call(TargetRow::all))
        .extracting(row -> row.rule() + " " + row.name() + " " + row.waiting())
        .containsExactly("* on-file 1", "x on-file 1");
    assertThat(number("SELECT id FROM last_id")).isEqualTo(9);
    assertThat(number("SELECT cursor FROM feed")).isEqualTo(9);
    assertThat(number("SELECT bytes FROM sums")).isEqualTo(100);
    assertThat(due(0))
        .extracting(
            file -> file.channel() + " " + file.name() + " " + file.path() + " " + file.size())
        .containsExactly("c b /in/b 20");

    succeed(0, null);

    assertThat(number("SELECT bytes FROM sums")).isEqualTo(120);
    assertThat(number("SELECT sum(owed) FROM kept")).isZero();
  }

  @Test
  void anAnnouncementWaitsForEveryUploadAndTakesItsHash() throws IOException {
    start();
    deliver("a", 10);

    succeed(1, "hash");
    assertThat(due(0)).isEmpty();
    succeed(2, "hash");

    assertThat(due(0)).extracting(OwedFile::sha256).containsExactly("hash");
  }

  @Test
  void aLaterVersionTakesTheEarliersPlaceAndIsAnUpdate() throws IOException {
    start();
    deliver("a", 10);
    succeed(1, "old");

    assertThat(deliver("a", 10).superseded()).isEqualTo(2);
    succeed(1, "new");
    succeed(2, "new");

    assertThat(due(0))
        .extracting(file -> file.sha256() + " " + file.replaces())
        .containsExactly("new true");
    assertThat(number("SELECT sum(waiting) FROM targets")).isEqualTo(1);
  }

  @Test
  void whatIsNotUploadedIsNotAnnounced() throws IOException {
    start();
    deliver("forgotten", 1);
    succeed(2, "hash");

    assertThat(deliver("refused", 1).refusing()).containsExactly("s3://one", "mqtt://broker/t");
    OwedFile upload = due(1).get(0);
    database.call(
        sql -> {
          new Outbox(sql).forget(upload);
          return true;
        });

    assertThat(database.call(TargetRow::all))
        .extracting(row -> row.waiting() + " " + row.overflowed())
        .containsExactly("0 1", "0 1", "1 0");
  }

  @Test
  void aCorrectedAddressKeepsItsBacklogAndARemovedOneStays() throws IOException {
    start();
    deliver("a", 10);

    targets = register("[[subscribe.forward]]\nto = 's3://uno'");

    assertThat(database.call(TargetRow::all))
        .extracting(row -> row.name() + " " + row.waiting())
        .containsExactly("mqtt://broker/t 1", "s3://uno 1", "s3://two 1");
    assertThat(due(0)).hasSize(1);
  }

  @Test
  void pausesDoubleUpToTenMinutesAndEndWithTheTimeForRetries() throws IOException {
    start();
    List<Long> seconds = new ArrayList<>();
    for (long waitedMs = 0, pauseMs;
        (pauseMs = TryRecorder.pauseMs(waitedMs, 2_000_000)) > 0;
        waitedMs += pauseMs) {
      seconds.add(pauseMs / 1000);
    }

    assertThat(seconds)
        .containsExactly(1L, 2L, 4L, 8L, 16L, 32L, 64L, 128L, 256L, 512L, 600L, 377L);
  }

  private void open(Schema schema) throws IOException {
    database =
        Database.open(
            SystemHost.INSTANCE,
            HandoffSchema.fileIn(state),
            schema,
            new DatabaseOptions().durable(false));
  }

  private void start() throws IOException {
    open(HandoffSchema.SCHEMA);
    targets = register(FORWARDS);
  }

  private List<Registered> register(String lines) {
    String text =
        "interface = 'lo'\nannounce = '239.255.0.1:4700'\n[[subscribe]]\nchannel = '*'\ndirectory = 'in'\n"
            + lines;
    ClientSettings settings = ClientSettings.read(ConfigFile.parse(text, state.resolve("c.toml")));
    return TargetRegistry.update(database, settings.subscriptions().all()).get("*");
  }

  private OutboxEntry deliver(String name, int limit) {
    OwedFile file =
        new OwedFile(
            ++lastId,
            0,
            "hub",
            "c",
            name,
            "/in/" + name,
            1,
            Instant.EPOCH,
            Instant.EPOCH,
            "i",
            false,
            null,
            0);
    return database.call(sql -> OutboxEntry.make(new Outbox(sql), file, targets, limit));
  }

  private List<OwedFile> due(int target) {
    return database.call(sql -> new Outbox(sql).due(targets.get(target).id(), 0, 10));
  }

  private void succeed(int target, String sha256) {
    OwedFile file = due(target).get(0);
    database.call(
        sql -> {
          new Outbox(sql).succeed(file, sha256);
          return true;
        });
  }

  private long number(String query) {
    return database.call(sql -> sql.queryLong(query));
  }
}
