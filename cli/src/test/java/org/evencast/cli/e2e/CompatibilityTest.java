package org.evencast.cli.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.evencast.cli.e2e.Listing.numbered;
import static org.evencast.cli.e2e.Testbed.until;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.evencast.common.files.Utf8Paths;
import org.evencast.probe.workload.GeneratedContent;
import org.evencast.probe.workload.Generator;
import org.evencast.probe.workload.WorkloadFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Runs release 1 against today's code, each as a real process. It sees the daemons only as an
 * operator does: through their directories, their metrics and their own {@code files} command.
 */
@Tag("lab")
class CompatibilityTest {
  enum Access {
    OPEN,
    SIGNED,
    RESTRICTED
  }

  /** Without it, each of the longer scenarios runs with one kind of access. */
  private static final boolean EVERY_PAIR = Boolean.getBoolean("evencast.full");

  private static final String CHANNEL = "data";
  private static final int SEGMENT = 1280;

  /** At the slow rate a large file takes 40 s, so it is still on its way when a daemon stops. */
  private static final int LARGE = 40_000_000;

  private static final String SLOW = "max-rate = '8 Mb/s'";
  private static final String FAST = "max-rate = '100 Mb/s'";

  /** How much of the large file goes before a daemon is stopped. */
  private static final int HEAD_START = 3_000_000;

  @RegisterExtension final Testbed bed = new Testbed();

  private final List<String> channelSettings = new ArrayList<>();
  private final List<WorkloadFile> offered = new ArrayList<>();
  private final List<String> consumed = new ArrayList<>();
  private Daemon server;
  private Daemon station;

  @ParameterizedTest
  @EnumSource
  void anOldServerFeedsANewStation(Access access) throws IOException {
    start(access, Release.ONE, Release.CURRENT);
    deliverRepairAndCatchUp();
  }

  @ParameterizedTest
  @EnumSource
  void aNewServerFeedsAnOldStation(Access access) throws IOException {
    start(access, Release.CURRENT, Release.ONE);
    deliverRepairAndCatchUp();
    until("the station in the report", () -> !ReceiptsTest.report(server.node).isEmpty());
    JsonNode row = ReceiptsTest.report(server.node).get(0);
    assertThat(row.get("unknown").asLong())
        .isEqualTo(row.get("sent").asLong())
        .isEqualTo(offered.size());
  }

  @ParameterizedTest
  @EnumSource
  void theServerIsUpgradedInMidFileAndThenTheStation(Access access) throws IOException {
    assumeTrue(EVERY_PAIR || access == Access.RESTRICTED, "the short form");
    start(access, Release.ONE, Release.ONE);
    upgradeServer();
    upgradeStation();
    assertThatTheBooksAgree();
  }

  @ParameterizedTest
  @EnumSource
  void theStationIsUpgradedInMidFileAndThenTheServer(Access access) throws IOException {
    assumeTrue(EVERY_PAIR || access == Access.OPEN, "the short form");
    start(access, Release.ONE, Release.ONE);
    upgradeStation();
    upgradeServer();
    assertThatTheBooksAgree();
  }

  @ParameterizedTest
  @EnumSource
  void anOldStationFollowsANewServerBackInTime(Access access) throws IOException {
    assumeTrue(EVERY_PAIR || access == Access.SIGNED, "the short form");
    start(access, Release.CURRENT, Release.ONE);
    Listing.awaitCount(server.node, "sent", 1);
    server.stop();
    server.node.backUp();
    server.start(Release.CURRENT);
    offer(numbered("forgotten", 5, 70_000));
    consumeAll();
    server.stop();
    server.node.restore();
    server.start(Release.CURRENT);
    offer(numbered("after", 3, 70_000));
    consumeAll();

    // This time it is down, and must not take up the new stream where it finds it.
    station.stop();
    server.stop();
    server.node.restore();
    server.start(Release.CURRENT);
    offer(numbered("unheard", 3, 70_000));
    Listing.awaitCount(server.node, "sent", 4);
    station.start(Release.ONE);
    consumeAll();

    assertThat(consumed).containsExactlyInAnyOrderElementsOf(Listing.names(offered));
  }

  @ParameterizedTest
  @CsvSource({"ONE, CURRENT", "CURRENT, ONE"})
  void sendAndReceiveOfEitherReleaseSucceed(Release ofSender, Release ofReceiver)
      throws IOException {
    String group = bed.newGroup();
    Path out = bed.directory("out");
    WorkloadFile file = new WorkloadFile("file", 3_000_000);
    Child receiver =
        bed.evencast(ofReceiver, List.of("receive", out, "--from", group, "-i", "lo")).awaitReady();

    Child sender =
        bed.evencast(
            ofSender,
            List.of(
                "send",
                Generator.place(file, bed.directory("in")),
                "--to",
                group,
                "-i",
                "lo",
                "--rate",
                "50Mb/s"));

    assertThat(receiver.awaitExit()).isZero();
    assertThat(sender.awaitExit()).isZero();
    bed.awaitFiles(List.of(file), out);
  }

  private void deliverRepairAndCatchUp() throws IOException {
    offer(numbered("live-large", 2, 3_000_001));
    offer(numbered("live/Météo-", 200, 700));
    offer(numbered("live-empty", 1, 0));
    consumeAll();

    // A station asks for a few objects by NACK, and for more than 16 over HTTP.
    passWhileTheStationIsDown(numbered("repaired", 3, 500_000));
    assertThat(station.metric("client_symbols_from_repair_total")).isPositive();

    List<WorkloadFile> backlog = new ArrayList<>(numbered("fetched-large", 30, 300_000));
    backlog.addAll(numbered("fetched-small", 50, 700));
    passWhileTheStationIsDown(backlog);
    assertThat(station.metric("client_catch_up_bytes_total")).isPositive();

    assertThatTheBooksAgree();
  }

  private void passWhileTheStationIsDown(List<WorkloadFile> files) throws IOException {
    station.stop();
    offer(files);
    Listing.awaitCount(server.node, "sent", offered.size());
    station.start(station.release);
    consumeAll();
  }

  private void upgradeServer() throws IOException {
    long packetsBefore = server.metric("server_source_packets_total");
    putWorkInFlight("server");
    until(
        "a partly sent file",
        () ->
            (server.metric("server_source_packets_total") - packetsBefore) * SEGMENT > HEAD_START);
    server.stop();
    assertThat(server.files("--state", "queued,sending")).isNotEmpty();
    offer(numbered("server-meanwhile", 5, 700));

    setRate(FAST);
    server.start(Release.CURRENT);

    consumeAll();
    assertThat(Listing.field(station.files(), "epoch").stream().distinct())
        .as("streams")
        .hasSize(1);
    assertThat(server.metric("server_source_packets_total") * SEGMENT)
        .as("bytes sent after the upgrade")
        .isLessThan(LARGE);
  }

  private void upgradeStation() throws IOException {
    long bytesBefore = station.metric("client_bytes_total");
    putWorkInFlight("station");
    until(
        "a partly staged file",
        () -> station.metric("client_bytes_total") - bytesBefore > HEAD_START);
    station.stop();
    assertThat(station.node.directory("state/staging")).isNotEmptyDirectory();
    assertThat(station.files("--state", "pending")).isNotEmpty();

    station.start(Release.CURRENT);
    reloadAt(FAST);

    consumeAll();
  }

  /** Leaves the server sending a large file slowly, with others and a bundle behind it. */
  private void putWorkInFlight(String prefix) throws IOException {
    reloadAt(SLOW);
    offer(numbered(prefix + "-large", 1, LARGE));
    until("its first pass", () -> Listing.count(server.node, "sending") > 0);
    offer(numbered(prefix + "-queued", 3, 200_000));
    offer(numbered(prefix + "-small", 50, 700));
  }

  private void start(Access access, Release ofServer, Release ofStation) throws IOException {
    List<String> serverSettings = new ArrayList<>(List.of("catch-up = '127.0.0.1:0'"));
    List<String> stationSettings = new ArrayList<>();
    channelSettings.add("address = '" + bed.newGroup() + "'");
    Path keys = Frozen.keys(bed.directory(""));
    if (access != Access.OPEN) {
      String hub = keys.resolve("hub").toString();
      serverSettings.add(Keyed.key(hub));
      stationSettings.add(Keyed.trust(hub));
    }
    if (access == Access.RESTRICTED) {
      String north = keys.resolve("north").toString();
      channelSettings.add("stations = '" + north + ".pub'");
      stationSettings.add(Keyed.key(north));
    }
    server = new Daemon(bed.server(serverSettings.toArray(String[]::new)));
    station = new Daemon(bed.client("north", stationSettings.toArray(String[]::new)));
    setRate(FAST);
    server.start(ofServer);
    station.start(ofStation);
    offer(numbered("first", 1, 700));
    consumeAll();
  }

  private void setRate(String rate) throws IOException {
    List<String> settings = new ArrayList<>(channelSettings);
    settings.add(rate);
    server.node.withoutTables().channel(CHANNEL, settings.toArray(String[]::new)).config();
  }

  private void reloadAt(String rate) throws IOException {
    setRate(rate);
    server.run("reload");
  }

  private void offer(List<WorkloadFile> files) throws IOException {
    offered.addAll(server.node.submit(CHANNEL, files));
  }

  /** Takes files away as they appear, so that one published twice is seen twice. */
  private void consumeAll() {
    until(
        "every file",
        () -> {
          consume();
          return consumed.size() >= offered.size();
        });
  }

  private void consume() throws IOException {
    Map<String, WorkloadFile> byName =
        offered.stream().collect(Collectors.toMap(WorkloadFile::name, Function.identity()));
    Path incoming = station.node.incoming(CHANNEL);
    for (String name : Testbed.list(incoming)) {
      Path path = Utf8Paths.resolve(incoming, name);
      assertThat(byName).containsKey(name);
      assertThat(GeneratedContent.matches(byName.get(name), path))
          .as("the content of %s", name)
          .isTrue();
      Files.delete(path);
      consumed.add(name);
    }
  }

  private void assertThatTheBooksAgree() throws IOException {
    List<String> names = Listing.names(offered);
    Listing.awaitCount(server.node, "sent", names.size());
    station.stop();
    server.stop();
    consume();
    List<JsonNode> sent = server.files();
    List<JsonNode> ledger = station.files();

    assertThat(consumed).containsExactlyInAnyOrderElementsOf(names);
    assertThat(Listing.field(ledger, "name")).containsExactlyInAnyOrderElementsOf(names);
    assertThat(Listing.field(ledger, "state")).containsOnly("delivered");
    assertThat(identities(ledger)).containsExactlyInAnyOrderElementsOf(identities(sent));
    assertThat(station.node.directory("state/staging")).isEmptyDirectory();
  }

  private static List<String> identities(List<JsonNode> files) {
    return files.stream()
        .map(file -> "%s %s %s".formatted(file.get("number"), file.get("name"), file.get("size")))
        .toList();
  }

  /** One installation, which may change its release between runs. */
  private final class Daemon {
    final Node node;
    Release release;
    private Child process;

    Daemon(Node node) {
      this.node = node;
    }

    void start(Release installed) throws IOException {
      release = installed;
      process = node.spawn(release).awaitReady();
    }

    void stop() {
      assertThat(process.stop()).isZero();
      assertThat(process.output()).doesNotContain("missed", "ERROR");
    }

    /** Runs a command of its own release on its configuration, and returns what that printed. */
    String run(String command, String... options) throws IOException {
      List<Object> arguments = new ArrayList<>(List.of(command, "-c", node.config()));
      arguments.addAll(List.of(options));
      Child child = bed.evencast(release, arguments);
      assertThat(child.awaitExit()).as(child::toString).isZero();
      return child.output();
    }

    List<JsonNode> files(String... options) throws IOException {
      List<String> all = new ArrayList<>(List.of(options));
      all.add("--json");
      return Listing.parse(run("files", all.toArray(String[]::new)));
    }

    /** The sum of a metric's series. */
    long metric(String name) throws IOException {
      return Keyed.metrics(process)
          .lines()
          .filter(line -> line.matches("evencast_" + name + "[ {].*"))
          .mapToLong(line -> (long) Double.parseDouble(line.substring(line.lastIndexOf(' '))))
          .sum();
    }
  }
}
