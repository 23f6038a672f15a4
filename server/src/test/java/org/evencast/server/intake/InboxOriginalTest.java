package org.evencast.server.intake;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import org.evencast.common.host.SystemHost;
import org.evencast.server.inbox.FileVersion;
import org.evencast.server.inbox.InboxWatcher;
import org.evencast.server.inbox.WatchSettings;
import org.evencast.server.inbox.WatchedInbox;
import org.evencast.server.settings.InboxRules;
import org.evencast.wire.Sha256;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A node removes from its inbox only the version that the cluster has. */
class InboxOriginalTest {
  @TempDir Path directory;
  private InboxWatcher watcher;
  private WatchedInbox inbox;
  private Path file;
  private List<InboxOriginal> read;

  @BeforeEach
  void readAFile() throws IOException {
    watcher = new InboxWatcher(SystemHost.INSTANCE, WatchSettings.DEFAULT);
    inbox = watcher.add(directory, InboxRules.DEFAULT, () -> {});
    file = Files.writeString(directory.resolve("x"), "first");
    Sha256 hash = Sealer.inPlace(0, "x", file, () -> false).hash();
    read =
        InboxOriginal.decode(
            InboxOriginal.encode(List.of(InboxOriginal.of("x", FileVersion.of(file), hash))));
  }

  @AfterEach
  void close() {
    watcher.close();
  }

  @Test
  void oneThatWasOnlyTouchedGoes() throws IOException {
    Files.setLastModifiedTime(file, FileTime.fromMillis(0));
    InboxOriginal.removeAll(inbox, 1, read);
    assertThat(directory).isEmptyDirectory();
  }

  @Test
  void aReplacementStaysEvenWithTheSameContent() throws IOException {
    Files.move(Files.writeString(directory.resolve(".draft"), "first"), file, ATOMIC_MOVE);
    InboxOriginal.removeAll(inbox, 1, read);
    assertThat(file).hasContent("first");
  }

  @Test
  void oneThatWasRewrittenInPlaceStays() throws IOException {
    Files.setLastModifiedTime(Files.writeString(file, "other"), FileTime.fromMillis(0));
    InboxOriginal.removeAll(inbox, 1, read);
    assertThat(file).hasContent("other");
  }

  @Test
  void aNewVersionThatACrashLeftAsideIsPutBack() throws IOException {
    Files.writeString(directory.resolve(".evencast-1-0"), "second");
    Files.delete(file);
    InboxOriginal.removeAll(inbox, 1, read);
    assertThat(file).hasContent("second");
    assertThat(directory.resolve(".evencast-1-0")).doesNotExist();
  }
}
