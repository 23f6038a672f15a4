package org.evencast.bench.histories;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.evencast.bench.simhost.SimProcess;
import org.evencast.bench.simhost.World;
import org.evencast.common.config.ConfigException;
import org.evencast.common.db.Database;
import org.evencast.common.keys.KeyFiles;
import org.evencast.server.daemon.Server;
import org.evencast.server.store.ContentDirectory;
import org.evencast.server.store.FileListing;

/** The machine of a lone server, or of one node of a cluster. */
final class ServerSite extends Site<Server> {
  /** The highest rate that its daemon may be sending at. */
  long highestRate;

  /** When it last sent a packet. */
  long sentNs;

  private final Plan plan;
  private final Centre centre;
  private final EpochChecker epochs;
  private long rate;

  ServerSite(World world, Dice dice, Plan plan, Centre centre, String name) throws IOException {
    super(world, dice, name);
    this.plan = plan;
    this.centre = centre;
    epochs = new EpochChecker(world);
    Files.createDirectory(machine.files.getPath(Centre.INBOXES));
    if (plan.inboxApart()) {
      machine.disk.mount(Centre.INBOXES, machine.disk.newVolume());
    }
    for (Plan.Channel channel : plan.channels()) {
      Files.createDirectory(machine.files.getPath(Centre.INBOXES, channel.name()));
    }
    for (int i = 0; plan.signed() && i < Keys.SERVER.size(); i++) {
      KeyFiles.create(machine.files.getPath("/etc/server-" + i + ".key"), Keys.SERVER.get(i));
    }
    world.network.tap(
        (from, to, packet, length) -> sentNs = from.equals(machine) ? world.events.now() : sentNs);
  }

  /** Every file that a lone server has on record. */
  List<FileListing.File> ownListing() throws IOException {
    List<FileListing.File> files = new ArrayList<>();
    Path state = machine.files.getPath(STATE);
    if (Database.exists(state.resolve("server.db"))) {
      try {
        FileListing.forEach(state, channel -> true, files::add);
      } catch (IOException e) {
        // A daemon that died in its first start leaves an empty database.
        if (isUp()) {
          throw e;
        }
      }
    }
    return files;
  }

  void noteRestored() {
    epochs.clear();
    centre.noteGoneBack();
  }

  /** A node's disks are replaced by empty ones. Call it while it is down. */
  void loseDisks() throws IOException {
    world.note(machine.name + " loses its disks");
    cutPower();
    centre.producer.loseInboxes(machine);
    ContentDirectory.deleteTree(machine.files.getPath(STATE));
    machine.disk.flushAll();
  }

  @Override
  Server launch(SimProcess host) throws IOException {
    rate = centre.bitsPerSecond();
    highestRate = rate;
    centre.rateChanged();
    Server server = Server.start(host, centre.config(host, machine));
    epochs.check(server.snapshot());
    return server;
  }

  @Override
  void reload() throws IOException {
    centre.reload();
  }

  void readSettings() throws IOException {
    call(
        (server, host) -> {
          highestRate = Math.max(rate, centre.bitsPerSecond());
          rate = centre.bitsPerSecond();
          centre.rateChanged();
          try {
            server.apply(centre.config(host, machine));
          } catch (IOException | ConfigException e) {
            world.note(machine.name + " cannot reload: " + e.getMessage());
            host.kill();
          }
        });
  }

  @Override
  List<String> problems(Server server) {
    return server.problems();
  }

  @Override
  void stop(Server server) {
    server.close();
  }

  @Override
  void afterPowerCut() throws IOException {
    centre.producer.afterPowerCut(
        machine, centre.listing().stream().map(Centre::keyOf).collect(Collectors.toSet()));
  }
}
