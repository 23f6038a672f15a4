package org.evencast.bench.simdisk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.SplittableRandom;
import org.evencast.api.Inbox;
import org.evencast.api.Settings;
import org.evencast.common.files.Durability;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What is written outside the daemons, and so by no history, survives a power cut too. */
class CommandsPowerCutTest {
  private interface Writing {
    void to(Path directory) throws IOException;
  }

  @TempDir private Path scratch;

  @Test
  void aSubmittedFileIsSafeAlsoInANewDirectory() throws IOException {
    String toml =
        """
        rate = "1 Mb/s"
        interface = "lo"
        state = "state"
        [[channel]]
        name = "maps"
        address = "239.255.1.1:4701"
        inbox = "inbox"
        """;

    assertSurvives(
        "inbox/2021/03/map.png",
        top ->
            Inbox.of(Settings.fromText(toml, top), "maps")
                .queue("2021/03/map.png", "content".getBytes(UTF_8)));
  }

  /** A request to refetch and a listener's cursor are written so. */
  @Test
  void aDraftThatIsMovedIntoPlaceIsSafe() throws IOException {
    assertSurvives(
        "file",
        directory ->
            Durability.moveIntoPlace(
                Files.writeString(directory.resolve("draft"), "content"),
                directory.resolve("file")));
  }

  @Test
  void whatAKilledRunLeftUnflushedIsSafeOnceItsDirectoryIsOpenedAgain() throws IOException {
    assertSurvives(
        "file",
        directory -> {
          Durability.flushFile(Files.writeString(directory.resolve("file"), "content"));
          Durability.createDirectories(directory);
        });
  }

  private void assertSurvives(String name, Writing writing) throws IOException {
    for (int seed = 0; seed < 20; seed++) {
      SimDisk disk = new SimDisk(() -> Instant.EPOCH, scratch);
      Path directory = Files.createDirectory(new DiskView(disk, DiskUser.OUTSIDER).getPath("/top"));
      disk.flushAll();

      writing.to(directory);
      disk.cutPower(new SplittableRandom(seed));

      assertThat(Files.readString(directory.resolve(name)))
          .as("seed %d", seed)
          .isEqualTo("content");
    }
  }
}
