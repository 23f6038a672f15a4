package org.evencast.bench.storage;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.evencast.common.db.DatabaseOptions;
import org.evencast.common.host.Host;
import org.evencast.common.host.SystemHost;
import org.evencast.server.queue.SealedObject;
import org.evencast.server.store.Catalogue;
import org.evencast.server.store.ChannelStore;
import org.evencast.server.store.RestartWitness;
import org.evencast.server.store.Store;

/** SQLite and a directory. */
class LoneStorageTest extends StorageContract {
  private Store disk;

  @Override
  ChannelStore openChannel() throws IOException {
    Host host = SystemHost.INSTANCE;
    disk =
        Store.open(
            host,
            directory,
            new DatabaseOptions().durable(false),
            RestartWitness.none(host.clock()));
    return disk.channel("hub", "data", false).queue();
  }

  @Override
  Catalogue openCatalogue() throws IOException {
    return Catalogue.open(directory);
  }

  @Override
  void put(SealedObject object, byte[] content) throws IOException {
    Path file = disk.contents("data").fileOf(object);
    Files.createDirectories(file.getParent());
    Files.write(file, content);
  }

  @Override
  long storedCount() throws IOException {
    try (Stream<Path> entries = Files.list(disk.contents("data").directory())) {
      return entries
          .filter(path -> Character.isDigit(path.getFileName().toString().charAt(0)))
          .count();
    }
  }

  @Override
  void closeChannel() throws IOException {
    disk.close();
  }
}
