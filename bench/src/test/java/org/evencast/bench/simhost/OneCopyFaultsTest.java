package org.evencast.bench.simhost;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.evencast.bench.simdisk.NameChange;
import org.evencast.client.daemon.Client;
import org.evencast.client.daemon.ClientOptions;
import org.evencast.client.ledger.CauseTexts;
import org.evencast.client.ledger.FileState;
import org.evencast.client.ledger.LedgerReader;
import org.evencast.client.ledger.LedgerRow;
import org.evencast.client.settings.ClientSettings;
import org.evencast.common.config.ConfigFile;
import org.evencast.common.config.Section;
import org.evencast.server.daemon.Server;
import org.evencast.server.settings.ServerConfig;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Two whole servers feed a station with {@code duplicates}, on simulated machines. */
class OneCopyFaultsTest {
  private static final long MILLI = 1_000_000;
  private static final long SECOND = 1000 * MILLI;
  private static final String COMMON =
      """
      state = "/var/state"
      interface = "simulated0"
      announce = "239.255.0.1:4700"
      http = "off"
      """;

  /** By name, each time that a file appeared in the destination. */
  private final Map<String, List<NameChange>> appeared = new TreeMap<>();

  private World world;
  private Machine east;
  private Machine west;
  private Machine north;
  private SimProcess station;

  @AfterEach
  void close() throws IOException {
    world.close();
    assertThat(world.failure()).isEmpty();
  }

  static IntStream seeds() {
    return IntStream.rangeClosed(1, Integer.getInteger("evencast.seeds", 3));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void eachVersionAppearsOnceThroughKillsAndPowerCuts(int seed) throws IOException {
    begin(seed, "");
    for (int round = 0; round < 12; round++) {
      boolean eastLeads = world.random.nextBoolean();
      produce(eastLeads ? east : west, round);
      run(world.random.nextLong(3) * 300 * MILLI);
      produce(eastLeads ? west : east, round);
      awaitTaken(eastLeads ? east : west, "latest");
      if (world.random.nextBoolean()) {
        station.killBeforeFlush(world.random.nextInt(1, 6));
      } else {
        station.killAfter(world.random.nextInt(1, 150));
      }
      run(SECOND);
      station.kill();
      if (world.random.nextBoolean()) {
        north.cutPower();
      }
      startStation("");
      for (int waited = 0; waited < 60 && settledRows() < 6L * (round + 1); waited++) {
        run(SECOND);
      }
      assertThat(north.files.getPath("/var/in/latest")).hasContent(latest(round));
    }

    assertThat(appeared).hasSize(25);
    appeared.forEach(
        (name, changes) ->
            assertThat(changes)
                .as(name)
                .filteredOn(change -> !change.isUndone())
                .hasSize(name.equals("latest") ? 12 : 1));
    assertThat(rows()).filteredOn(row -> row.state() == FileState.DELIVERED).hasSize(36);
    assertThat(rows()).filteredOn(row -> CauseTexts.DUPLICATE.equals(row.cause())).hasSize(36);
  }

  @Test
  void aOneWayStationMissesOnlyWhatBothFeedsLost() throws IOException {
    begin(1, "nack = false");
    sendUnheard(east, "lost-first");
    run(20 * SECOND);
    put(west, "lost-first", "content");
    put(west, "delivered-first", "content");
    run(10 * SECOND);
    sendUnheard(east, "delivered-first");
    sendUnheard(east, "lost-by-both");
    sendUnheard(west, "lost-by-both");
    run(80 * SECOND);

    assertThat(appeared).containsOnlyKeys("lost-first", "delivered-first");
    assertThat(rows())
        .filteredOn(row -> CauseTexts.COVERED.equals(row.cause()))
        .extracting(LedgerRow::name)
        .containsExactly("lost-first", "delivered-first");
    assertThat(world.log())
        .filteredOn(line -> line.contains("missed"))
        .hasSize(2)
        .allMatch(line -> line.contains("lost-by-both"));
  }

  @Test
  void whatADeadServerLeftPendingIsCovered() throws IOException {
    begin(1, "");
    String large = "x".repeat(3_000_000);
    put(east, "large", large);
    awaitTaken(east, "large");
    run(1500 * MILLI);
    east.kill();
    run(5 * SECOND);
    assertThat(rows()).singleElement().matches(row -> !row.state().isSettled());

    put(west, "large", large);
    run(15 * SECOND);

    assertThat(rows())
        .extracting(LedgerRow::cause)
        .containsExactlyInAnyOrder(CauseTexts.COVERED_SILENT, null);
    assertThat(north.files.getPath("/var/in/large")).hasSize(large.length());
  }

  private void begin(long seed, String stationSettings) throws IOException {
    world = new World(seed, 10_000);
    east = startServer("east", 2);
    west = startServer("west", 3);
    north = newMachine("north");
    north.disk.onNewName(
        (path, change) -> {
          if (path.toString().matches("/var/in/[^.].*")) {
            appeared.computeIfAbsent("" + path.getFileName(), n -> new ArrayList<>()).add(change);
          }
        });
    startStation(stationSettings);
    run(5 * SECOND);
  }

  private Machine newMachine(String name) throws IOException {
    Machine machine = world.newMachine(name);
    Files.createDirectory(machine.files.getPath("/var"));
    machine.disk.flushAll();
    return machine;
  }

  private Machine startServer(String name, int group) throws IOException {
    Machine machine = newMachine(name);
    String toml =
        """
        name = "%s"
        rate = "10 Mb/s"
        [[channel]]
        name = "data"
        address = "239.255.0.%d:4701"
        inbox = "/var/out"
        """
            .formatted(name, group);
    SimProcess host = machine.newProcess(() -> {});
    host.run(() -> Server.start(host, ServerConfig.read(parse(toml, host))));
    return machine;
  }

  private void startStation(String settings) throws IOException {
    String toml =
        """
        name = "north"
        %s
        [[subscribe]]
        channel = "*"
        directory = "/var/in"
        duplicates = "1 h"
        """
            .formatted(settings);
    SimProcess host = north.newProcess(() -> {});
    station = host;
    host.run(() -> Client.start(host, ClientSettings.read(parse(toml, host)), new ClientOptions()));
  }

  private static Section parse(String toml, SimProcess host) {
    return ConfigFile.parse(COMMON + toml, host.files.getPath("/var/config.toml"));
  }

  private void produce(Machine server, int round) throws IOException {
    put(server, "small-" + round, "bulletin");
    put(server, "large-" + round, "x".repeat(100_000));
    put(server, "latest", latest(round));
  }

  /** Every version but the first two is a change back. */
  private static String latest(int round) {
    return round % 2 == 0 ? "A" : "B";
  }

  /** The station hears of the file only from a later file list. */
  private void sendUnheard(Machine server, String name) throws IOException {
    server.path.cutUntilNs = Long.MAX_VALUE;
    put(server, name, "content");
    awaitTaken(server, name);
    server.path.cutUntilNs = world.events.now() + 2 * SECOND;
    run(4 * SECOND);
  }

  private void awaitTaken(Machine server, String name) {
    Path file = server.files.getPath("/var/out", name);
    for (int waited = 0; waited < 30_000 && Files.exists(file); waited++) {
      run(MILLI);
    }
    assertThat(file).doesNotExist();
  }

  private static void put(Machine server, String name, String content) throws IOException {
    Path draft = Files.writeString(server.files.getPath("/var/draft"), content);
    Files.move(draft, server.files.getPath("/var/out", name));
  }

  private void run(long nanos) {
    world.events.runUntil(world.events.now() + nanos);
  }

  private long settledRows() throws IOException {
    return rows().stream().filter(row -> row.state().isSettled()).count();
  }

  private List<LedgerRow> rows() throws IOException {
    List<LedgerRow> rows = new ArrayList<>();
    try (LedgerReader reader = LedgerReader.open(north.files.getPath("/var/state"))) {
      reader.forEach((stream, row) -> rows.add(row));
    }
    return rows;
  }
}
