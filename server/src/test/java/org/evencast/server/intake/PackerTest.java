package org.evencast.server.intake;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.evencast.common.db.DatabaseOptions;
import org.evencast.common.host.HostClock;
import org.evencast.common.host.SystemHost;
import org.evencast.common.metrics.Counters;
import org.evencast.server.inbox.InboxWatcher;
import org.evencast.server.inbox.WatchSettings;
import org.evencast.server.inbox.WatchedInbox;
import org.evencast.server.queue.QueueCounter;
import org.evencast.server.queue.SealedObject;
import org.evencast.server.settings.InboxRules;
import org.evencast.server.store.LocalStore;
import org.evencast.server.store.RestartWitness;
import org.evencast.server.store.Store;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PackerTest {
  private final List<SealedObject> queued = new ArrayList<>();

  @TempDir private Path directory;
  private Store store;
  private InboxWatcher watcher;
  private LocalStore channel;
  private WatchedInbox inbox;
  private Packer packer;

  @BeforeEach
  void open() throws IOException {
    HostClock clock = SystemHost.INSTANCE.clock();
    store =
        Store.open(
            SystemHost.INSTANCE,
            directory.resolve("state"),
            new DatabaseOptions(),
            RestartWitness.none(clock));
    watcher = new InboxWatcher(SystemHost.INSTANCE, WatchSettings.DEFAULT);
    channel = store.channel("hub", "data", false);
    inbox = watcher.add(directory.resolve("inbox"), InboxRules.DEFAULT, () -> {});
    packer =
        new Packer(
            channel,
            inbox,
            new Compressor(clock, channel, () -> false, true),
            new DuplicateFilter(clock, channel, () -> null, new Counters<>(QueueCounter.class)),
            new Originals(Runnable::run, Runnable::run),
            queued::addAll,
            () -> false);
  }

  @AfterEach
  void close() throws IOException {
    watcher.close();
    store.close();
  }

  @ParameterizedTest(name = "compressed: {0}")
  @ValueSource(booleans = {false, true})
  void knowsTheFilesOfABundleWhoseOriginalsAreGone(boolean compress) throws IOException {
    long id = channel.unrecorded().begin(0);
    Bundler bundler = new Bundler(0);
    bundler.add("a", Files.write(directory.resolve("a"), new byte[20_000]));
    bundler.add("b", Files.write(directory.resolve("b"), new byte[30_000]));
    Compressor compressor =
        new Compressor(SystemHost.INSTANCE.clock(), channel, () -> compress, true);
    SealedObject written = bundler.write(id, Set.of(), channel.contents(), compressor, true);
    assertThat(written.isCompressed()).isEqualTo(compress);
    TakenFiles empty = TakenFiles.find(id, channel.contents().files(id));

    packer.identify(empty);

    assertThat(channel.unrecorded().holds("b")).isTrue();
    assertThat(channel.unrecorded().hashes(id)).isEqualTo(bundler.hashes());
    packer.pack(List.of(empty));
    assertThat(names()).containsExactly("a 20000", "b 30000");
  }

  @Test
  void knowsAFileByItsCopyOnceItHasLeftAnInboxOnAnotherDisk() throws IOException {
    long id = channel.unrecorded().begin(0);
    Files.writeString(Files.createDirectory(channel.contents().files(id)).resolve("a"), "copy");
    Path hidden = Files.createDirectory(inbox.directory().resolve(TakenFiles.HIDDEN_PREFIX + id));

    packer.identify(TakenFiles.find(id, hidden));

    assertThat(channel.unrecorded().holds("a")).isTrue();
  }

  @Test
  void aFileWithAWriterWaitsAloneWhileItsBundleGoes() throws Exception {
    long id = channel.unrecorded().begin(0, 2);
    long successor = channel.ids().next();
    Path taken = Files.createDirectory(channel.contents().files(id));
    Files.writeString(taken.resolve("done"), "whole");

    try (OutputStream writer = Files.newOutputStream(taken.resolve("open"))) {
      writer.write(1);
      assumeTrue(inbox.isBeingWritten(taken.resolve("open")), "this filesystem has no leases");
      packer.pack(List.of(TakenFiles.find(id, taken)));
      retry();
      assertThat(names()).containsExactly("done 5");
      assertThat(packer.trouble()).contains("open for writing");
      writer.write(2);
    }
    retry();
    assertThat(queued.get(1).id()).as("its place among the versions").isLessThan(successor);
    assertThat(names()).containsExactly("done 5", "open 2");
    assertThat(packer.trouble()).isNull();
  }

  /** Duplicates are dropped only where no other version of their name can be on its way. */
  @Test
  void aFileThatIsSetApartLeavesNoDoubtAboutWhoHoldsWhichName() throws Exception {
    long id = channel.unrecorded().begin(0, 2);
    Path taken = Files.createDirectory(channel.contents().files(id));
    Files.writeString(taken.resolve("done"), "whole");

    try (OutputStream writer = Files.newOutputStream(taken.resolve("open"))) {
      writer.write(1);
      assumeTrue(inbox.isBeingWritten(taken.resolve("open")), "this filesystem has no leases");
      packer.identify(TakenFiles.find(id, taken));
      packer.pack(List.of(TakenFiles.find(id, taken)));
    }

    assertThat(channel.unrecorded().holdsAlone(channel.ids().next(), "later")).isTrue();
    packer.identify(TakenFiles.find(id + 1, channel.contents().files(id + 1)));
    assertThat(channel.unrecorded().holdsAlone(id + 1, "open")).isTrue();
  }

  private void retry() throws IOException {
    Map<Long, Path> failed = new TreeMap<>();
    packer.drainFailed(failed);
    for (Map.Entry<Long, Path> take : failed.entrySet()) {
      packer.pack(List.of(TakenFiles.find(take.getKey(), take.getValue())));
    }
  }

  private List<String> names() {
    return queued.stream()
        .flatMap(object -> object.entries().stream())
        .map(file -> file.name() + " " + file.size())
        .toList();
  }
}
