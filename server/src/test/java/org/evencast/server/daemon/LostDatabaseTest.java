package org.evencast.server.daemon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import org.evencast.wire.StreamId;
import org.junit.jupiter.api.Test;

class LostDatabaseTest extends Site {
  private Path database() {
    return state().resolve("server.db");
  }

  @Test
  void aDamagedDatabaseIsRebuiltWithWhatWasQueuedUnderAHigherEpoch() throws Exception {
    offer("sent", 100);
    start("rate = '64 kb/s'", "");
    assertEachArrivesOnce();
    long stamp = tap.descriptions().get(0).queuedUs();
    Path watermark = state().resolve("store/data/watermark");
    until(
        () ->
            Files.exists(watermark)
                && Long.parseLong(Files.readString(watermark).split(" ", 2)[0]) > stamp);
    offered.clear();
    stop();
    offer("small", 100, 3000);
    offer("large", 3, 300_000);
    start("rate = '64 kb/s'", "");
    until(() -> view().queue().queued().files() == 103);
    StreamId before = view().stream();
    stop();
    tap.close();
    tap = new Tap(group);
    Files.writeString(database(), "not a database at all".repeat(1000));

    start("", "");
    assertEachArrivesOnce();
    assertThat(view().stream().epoch()).isGreaterThan(before.epoch());
    assertThat(view().stream().channelId()).isEqualTo(before.channelId());
    assertThat(stored()).noneMatch(file -> file.endsWith("sent"));
  }

  @Test
  void aDatabaseFromABackupNeverGivesANumberTwice() throws Exception {
    start("", "");
    long epoch = view().stream().epoch();
    stop();
    byte[] backup = Files.readAllBytes(database());
    offer("first", 100);
    start("", "");
    until(
        () ->
            Files.exists(state().resolve("store/data/watermark"))
                && Files.readString(state().resolve("store/data/watermark")).endsWith(" 1\n"));
    stop();
    Files.write(database(), backup);
    start("", "");
    assertThat(view().stream().epoch()).isGreaterThan(epoch);
  }

  @Test
  void aNewerDatabaseIsRefusedUntouched() throws Exception {
    start("", "");
    stop();
    try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + database());
        var statement = connection.createStatement()) {
      statement.execute("PRAGMA user_version = 999");
    }
    byte[] before = Files.readAllBytes(database());
    offer("f", 100);
    assertThatThrownBy(() -> start("", ""))
        .isInstanceOf(IOException.class)
        .hasMessageContaining("newer");
    assertThat(database()).hasBinaryContent(before);
    assertThat(filesIn(inbox)).hasSize(1);
  }

  @Test
  void theFirstNameIsKeptAndANewOneStartsANewStream() throws Exception {
    Files.writeString(Files.createDirectories(state()).resolve("name"), "first-host\n");
    start("", "");
    StreamId first = view().stream();
    assertThat(first.server()).isEqualTo("first-host");
    stop();
    offer("f", 100);
    start("name = 'hub'", "");
    assertEachArrivesOnce();
    assertThat(view().stream().epoch()).isGreaterThan(first.epoch());
    assertThat(tap.announcement.server()).isEqualTo("hub");
  }
}
