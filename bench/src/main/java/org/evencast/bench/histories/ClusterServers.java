package org.evencast.bench.histories;

import java.io.Closeable;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.evencast.bench.simhost.SimBucket;
import org.evencast.bench.simhost.SimDatabase;
import org.evencast.bench.simhost.SimProcess;
import org.evencast.bench.simhost.World;
import org.evencast.server.cluster.ClusterAdmin;
import org.evencast.server.store.Catalogue;
import org.evencast.server.store.FileListing;

/** A simulated cluster's database and bucket. */
final class ClusterServers implements Closeable {
  final SimDatabase database;
  final SimBucket bucket;
  private final World world;

  ClusterServers(World world) throws IOException {
    this.world = world;
    bucket = new SimBucket(world);
    try {
      database = new SimDatabase(world, world.newMachine("database"));
    } catch (SQLException e) {
      throw new IOException(e);
    }
    world.services.database = database;
    world.services.buckets.put("products", bucket);
  }

  static String settings(String node) {
    return "[cluster]\ndatabase = \"postgresql://db/evencast\"\nstore = \"s3://products\"\nnode = \""
        + node
        + "\"\n";
  }

  Catalogue openCatalogue() {
    return Catalogue.on(database.seenBy(null));
  }

  List<FileListing.File> listing() throws IOException {
    List<FileListing.File> files = new ArrayList<>();
    try (Catalogue catalogue = Catalogue.on(database.seenBy(null))) {
      FileListing.forEach(catalogue, channel -> true, files::add);
    }
    return files;
  }

  long claims() throws IOException {
    try (Catalogue catalogue = Catalogue.on(database.seenBy(null))) {
      return catalogue.read(sql -> sql.queryLong("SELECT count(*) FROM claims"));
    }
  }

  /** Runs "evencast handover" on the database's machine. */
  void askForHandover() throws IOException {
    SimProcess command = database.machine.newProcess(() -> {});
    command.run(
        () -> {
          try (ClusterAdmin admin = new ClusterAdmin(command, database.seenBy(command), "centre")) {
            world.note("a handover to " + admin.askForHandover(null) + " is asked for");
          } catch (IOException e) {
            world.note("no handover: " + e.getMessage());
          }
        });
  }

  @Override
  public void close() throws IOException {
    try {
      database.close();
    } catch (SQLException e) {
      throw new IOException(e);
    }
  }
}
