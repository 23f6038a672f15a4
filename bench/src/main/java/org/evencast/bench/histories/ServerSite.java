package org.evencast.bench.histories;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;
import org.evencast.bench.simhost.SimProcess;
import org.evencast.bench.simhost.World;
import org.evencast.common.config.ConfigException;
import org.evencast.common.config.ConfigFile;
import org.evencast.common.db.Database;
import org.evencast.common.files.Durability;
import org.evencast.common.keys.KeyFiles;
import org.evencast.server.daemon.Server;
import org.evencast.server.settings.ServerConfig;
import org.evencast.server.store.FileListing;

/** The server's machine, and what its operator does there. */
final class ServerSite extends Site<Server> {
  static final String INBOXES = "/inbox";
  static final String ANNOUNCE = "239.255.0.1:4700";
  static final int CATCH_UP_PORT = 8472;

  /** No machine has it, so nothing depends on a real one's MTU. */
  static final String INTERFACE = "simulated0";

  final Producer producer;
  private final Plan plan;
  private final EpochChecker epochs;

  /** The settings that a reload changes. */
  private long bitsPerSecond;

  private String channelSettings = "";
  private int signingKey;
  private int timesGoneBack;
  private boolean clockWasWrong;

  /** Told the rate of each start and reload. */
  private LongConsumer onRate = rate -> {};

  ServerSite(World world, Dice dice, Plan plan) throws IOException {
    super(world, dice, "server");
    this.plan = plan;
    epochs = new EpochChecker(world);
    producer = new Producer(world, dice, plan, machine);
    Files.createDirectory(machine.files.getPath(INBOXES));
    if (plan.inboxApart()) {
      machine.disk.mount(INBOXES, machine.disk.newVolume());
    }
    for (Plan.Channel channel : plan.channels()) {
      Files.createDirectory(machine.files.getPath(INBOXES, channel.name()));
    }
    if (plan.signed()) {
      for (int i = 0; i < Keys.SERVER.size(); i++) {
        KeyFiles.create(machine.files.getPath("/etc/server-" + i + ".key"), Keys.SERVER.get(i));
      }
      entitleAllBut(-1);
    }
    drawSettings();
    machine.disk.flushAll();
  }

  void onRate(LongConsumer listener) {
    onRate = listener;
  }

  /** Every file that the server has on record. */
  List<FileListing.File> listing() throws IOException {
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

  /** The number of the channel that has this group, which a reload may change. */
  static int channelOf(InetSocketAddress group) {
    return group.getAddress().getAddress()[2];
  }

  static Product.Key keyOf(FileListing.File file) {
    return new Product.Key(file.channel(), file.name(), file.size());
  }

  /** Whether the server has lost any of its state. */
  boolean wentBack() {
    return timesGoneBack > 0;
  }

  /** A second backup may bring back files that stations have written off after the first. */
  boolean wentBackTwice() {
    return timesGoneBack > 1;
  }

  /**
   * The order of versions rests on the server's state or on its clock, so one must have been right.
   */
  boolean knowsOrder() {
    return !(wentBack() && clockWasWrong);
  }

  void noteWrongClock() {
    clockWasWrong = true;
  }

  void noteRestored() {
    epochs.clear();
    noteGoneBack();
  }

  /** The server may have forgotten any file so far, or that it has sent it. */
  void noteGoneBack() {
    timesGoneBack++;
    for (Product product : producer.products().values()) {
      product.mayRepeat = true;
      product.owed = false;
    }
  }

  /** Lists all stations and the guest, but for the one with this index. */
  void entitleAllBut(int index) throws IOException {
    List<String> lines = new ArrayList<>();
    for (int i = 0; i < Keys.STATIONS.size(); i++) {
      if (i != index) {
        lines.add(Keys.STATIONS.get(i).identity().text());
      }
    }
    Path roster = machine.files.getPath("/etc/stations.pub");
    Durability.flushFile(Files.write(roster, lines));
  }

  void replaceSigningKey() throws IOException {
    signingKey = 1;
    restart();
  }

  @Override
  Server launch(SimProcess host) throws IOException {
    onRate.accept(bitsPerSecond);
    Server server = Server.start(host, config(host));
    epochs.check(server.snapshot());
    return server;
  }

  @Override
  void reload() throws IOException {
    long before = bitsPerSecond;
    drawSettings();
    call(
        (server, host) -> {
          onRate.accept(Math.max(before, bitsPerSecond));
          try {
            server.apply(config(host));
          } catch (IOException | ConfigException e) {
            world.note("server cannot reload: " + e.getMessage());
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
    producer.afterPowerCut(listing().stream().map(ServerSite::keyOf).collect(Collectors.toSet()));
  }

  private void drawSettings() {
    bitsPerSecond = dice.scaled(700_000, 50_000_000);
    StringBuilder text = new StringBuilder();
    for (Plan.Channel channel : plan.channels()) {
      text.append(
          String.format(
              Locale.ROOT,
              """
          [[channel]]
          name = "%s"
          address = "239.255.%d.%d:4701"
          inbox = "%s/%1$s"
          quiet = "1 s"
          queue-size = "%d B"
          priority = %d
          segment-size = %d
          block-length = %d
          parity = "%s"
          """,
              channel.name(),
              channel.index() + 1,
              dice.chance(0.8) ? 1 : 2,
              INBOXES,
              channel.queueBytes(),
              dice.between(0, 1),
              dice.oneOf(List.of(1280, 4000, 8000)),
              dice.oneOf(List.of(8, 16, 128)),
              dice.oneOf(List.of("auto", "auto", "0%", "20%"))));
      text.append(channel.policy());
      if (plan.compressing() && dice.chance(0.8)) {
        text.append("compress = true\n");
      }
      if (channel.restricted()) {
        text.append("stations = \"stations.pub\"\nkey-notice = \"1 s\"\nkey-rotation = \"12 s\"\n");
      }
    }
    channelSettings = text.toString();
  }

  private ServerConfig config(SimProcess host) {
    String text =
        String.format(
                Locale.ROOT,
                """
            name = "centre"
            state = "%s"
            interface = "%s"
            announce = "%s"
            http = "off"
            rate = "%d b/s"
            """,
                STATE,
                INTERFACE,
                ANNOUNCE,
                bitsPerSecond)
            + (plan.catchUp()
                ? "catch-up = \"" + machine.address.getHostAddress() + ":" + CATCH_UP_PORT + "\"\n"
                : "")
            + (plan.signed() ? "key = \"server-" + signingKey + ".key\"\n" : "")
            + channelSettings;
    return ServerConfig.read(ConfigFile.parse(text, host.files.getPath("/etc/server.toml")));
  }
}
