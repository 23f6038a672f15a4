package org.evencast.bench.histories;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.LongConsumer;
import org.evencast.bench.simhost.Machine;
import org.evencast.bench.simhost.SimProcess;
import org.evencast.bench.simhost.World;
import org.evencast.common.config.ConfigFile;
import org.evencast.common.files.Durability;
import org.evencast.server.settings.ServerConfig;
import org.evencast.server.store.Catalogue;
import org.evencast.server.store.FileListing;
import org.jspecify.annotations.Nullable;

/**
 * The data centre: a lone server or a cluster's nodes, their settings, and what is known of them.
 */
final class DataCentre implements AutoCloseable {
  static final String INBOXES = "/inbox";
  static final String ANNOUNCE = "239.255.0.1:4700";
  static final int CATCH_UP_PORT = 8472;

  /** No machine has it, so nothing depends on a real one's MTU. */
  static final String INTERFACE = "simulated0";

  private static final Duration DUPLICATES = Duration.ofHours(1);

  final List<ServerSite> nodes = new ArrayList<>();
  final Producer producer;
  final QueueOperator operator;
  final QueueChecker queue;

  /** Null for a lone server. */
  final @Nullable ClusterServers servers;

  private final Dice dice;
  private final Plan plan;

  /** The settings that a reload changes. */
  private long bitsPerSecond;

  private String channelSettings = "";
  private int signingKey;
  private int timesGoneBack;
  private boolean clockWasWrong;

  /** Told the highest rate that a node runs with, at each start and reload. */
  private LongConsumer onRate = rate -> {};

  DataCentre(World world, Dice dice, Plan plan) throws IOException {
    this.dice = dice;
    this.plan = plan;
    for (int i = 0; i < plan.nodes(); i++) {
      nodes.add(new ServerSite(world, dice, plan, this, plan.isCluster() ? "node-" + i : "server"));
    }
    servers = plan.isCluster() ? new ClusterServers(world) : null;
    producer = new Producer(world, dice, plan, nodes.stream().map(node -> node.machine).toList());
    operator = new QueueOperator(world, dice, plan, this);
    queue = new QueueChecker(world, plan, this);
    if (plan.signed()) {
      entitleAllBut(-1);
    }
    drawSettings();
    nodes.forEach(node -> node.machine.disk.flushAll());
  }

  /** Any node, and most often the one that has sent last. */
  ServerSite anyNode() {
    if (nodes.size() == 1) {
      return nodes.get(0);
    }
    return dice.chance(0.6)
        ? Collections.max(nodes, Comparator.comparingLong(node -> node.sentNs))
        : dice.oneOf(nodes);
  }

  boolean has(Machine machine) {
    return nodes.stream().anyMatch(node -> node.machine.equals(machine));
  }

  void onRate(LongConsumer listener) {
    onRate = listener;
  }

  long bitsPerSecond() {
    return bitsPerSecond;
  }

  void rateChanged() {
    onRate.accept(nodes.stream().mapToLong(node -> node.highestRate).max().orElseThrow());
  }

  /** Every file that is on record. */
  List<FileListing.File> listing() throws IOException {
    return servers != null ? servers.listing() : nodes.get(0).ownListing();
  }

  /** The caller closes it. */
  Catalogue openCatalogue() throws IOException {
    return servers != null
        ? servers.openCatalogue()
        : Catalogue.open(nodes.get(0).machine.files.getPath(Site.STATE));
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

  /** How long duplicates are remembered is a matter of the server's clock too. */
  void noteWrongClock(Duration error) {
    clockWasWrong = true;
    if (error.abs().compareTo(DUPLICATES) >= 0) {
      producer.excuseCopies();
    }
  }

  /** The server may have forgotten any file so far, or that it has sent it. */
  void noteGoneBack() {
    timesGoneBack++;
    for (Product product : producer.products().values()) {
      product.mayRepeat = true;
      product.owed = false;
    }
  }

  /**
   * A cluster's database is about to lose its latest commits. The bucket makes up for them, except
   * for files that retention or expiry may have taken from there too.
   */
  void noteLostCommits() throws IOException {
    timesGoneBack++;
    producer.products().values().forEach(product -> product.mayRepeat = true);
    for (FileListing.File file : listing()) {
      boolean brief =
          plan.channels().stream()
              .anyMatch(channel -> channel.name().equals(file.channel()) && channel.isBrief());
      Product product = producer.products().get(keyOf(file));
      if (product != null && brief && !file.state().equals("queued")) {
        product.owed = false;
      }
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
    for (ServerSite node : nodes) {
      Durability.flushFile(Files.write(node.machine.files.getPath("/etc/stations.pub"), lines));
    }
  }

  void replaceSigningKey() throws IOException {
    signingKey = 1;
    for (ServerSite node : nodes) {
      node.restart();
    }
  }

  /** Changes the settings, and has each node that is up read them. */
  void reload() throws IOException {
    drawSettings();
    for (ServerSite node : nodes) {
      node.readSettings();
    }
  }

  @Override
  public void close() throws IOException {
    if (servers != null) {
      servers.close();
    }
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
      text.append(channel.policy()).append("order = \"" + channel.order() + "\"\n");
      if (plan.duplicates()) {
        text.append("duplicates = \"%d s\"\n".formatted(DUPLICATES.toSeconds()));
      }
      if (plan.compressing() && dice.chance(0.8)) {
        text.append("compress = true\n");
      }
      if (channel.restricted()) {
        text.append("stations = \"stations.pub\"\nkey-notice = \"1 s\"\nkey-rotation = \"12 s\"\n");
      }
    }
    channelSettings = text.toString();
  }

  ServerConfig config(SimProcess host, Machine machine) {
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
                Site.STATE,
                INTERFACE,
                ANNOUNCE,
                bitsPerSecond)
            + (plan.catchUp()
                ? "catch-up = \"" + machine.address.getHostAddress() + ":" + CATCH_UP_PORT + "\"\n"
                : "")
            + (plan.signed() ? "key = \"server-" + signingKey + ".key\"\n" : "")
            + channelSettings
            + (plan.isCluster() ? ClusterServers.settings(machine.name) : "");
    return ServerConfig.read(ConfigFile.parse(text, host.files.getPath("/etc/server.toml")));
  }
}
