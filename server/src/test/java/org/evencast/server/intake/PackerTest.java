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
import java.util.TreeMap;
import org.evencast.common.db.DatabaseOptions;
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
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PackerTest {
  private final List<SealedObject> queued = new ArrayList<>();

  @Test
  void aFileWithAWriterWaitsAloneWhileItsBundleGoes(@TempDir Path directory) throws Exception {
    try (Store store =
            Store.open(
                SystemHost.INSTANCE,
                directory.resolve("state"),
                new DatabaseOptions(),
                RestartWitness.none(SystemHost.INSTANCE.clock()));
        InboxWatcher watcher = new InboxWatcher(SystemHost.INSTANCE, WatchSettings.DEFAULT)) {
      LocalStore channel = store.channel("hub", "data", false);
      WatchedInbox inbox = watcher.add(directory.resolve("inbox"), InboxRules.DEFAULT, () -> {});
      Compressor off = new Compressor(SystemHost.INSTANCE.clock(), channel, () -> false, true);
      Packer packer =
          new Packer(
              channel,
              inbox,
              off,
              new DuplicateFilter(
                  SystemHost.INSTANCE.clock(),
                  channel,
                  () -> null,
                  new Counters<>(QueueCounter.class)),
              new Originals(Runnable::run, Runnable::run),
              queued::addAll,
              () -> false);
      long id = channel.unrecorded().begin(0, 2);
      long successor = channel.ids().next();
      Path taken = Files.createDirectory(channel.contents().files(id));
      Files.writeString(taken.resolve("done"), "whole");

      try (OutputStream writer = Files.newOutputStream(taken.resolve("open"))) {
        writer.write(1);
        assumeTrue(inbox.isBeingWritten(taken.resolve("open")), "this filesystem has no leases");
        packer.pack(List.of(TakenFiles.find(id, taken)));
        retry(packer);
        assertThat(names()).containsExactly("done 5");
        assertThat(packer.trouble()).contains("open for writing");
        writer.write(2);
      }
      retry(packer);
      assertThat(queued.get(1).id()).as("its place among the versions").isLessThan(successor);
      assertThat(names()).containsExactly("done 5", "open 2");
      assertThat(packer.trouble()).isNull();
    }
  }

  private static void retry(Packer packer) throws IOException {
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
