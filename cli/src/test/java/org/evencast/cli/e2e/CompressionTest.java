package org.evencast.cli.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.evencast.cli.e2e.Testbed.until;

import com.fasterxml.jackson.databind.JsonNode;
import com.github.luben.zstd.ZstdInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.net.URI;
import java.net.URLConnection;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import org.evencast.client.daemon.Client;
import org.evencast.client.ledger.CauseTexts;
import org.evencast.common.files.CrashPoints;
import org.evencast.server.core.ServerCounter;
import org.evencast.server.daemon.Server;
import org.evencast.server.daemon.ServerSnapshot;
import org.evencast.server.queue.QueueCounter;
import org.evencast.server.settings.ServerConfig;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Compressed files and bundles, on each way from an inbox to a destination. */
class CompressionTest {
  private static final String ON = "compress = true";
  private static final String CATCH_UP = "catch-up = '127.0.0.1:0'";

  @RegisterExtension final Testbed bed = new Testbed();

  private final Originals files = new Originals();

  @Test
  void sendsAndStoresHalfAndShowsTheOriginalsAtBothEnds() throws IOException {
    Node server =
        bed.server("rate = '100 Mb/s'").channel("data", ON, "repeat = 1", "repeat-after = '0 s'");
    files.compressible(server.inbox("data"), "large", 2, 2_000_000);
    files.compressible(server.inbox("data"), "small", 200, 5000);
    files.noise(server.inbox("data"), "noise", 1, 500_000);
    Files.setLastModifiedTime(
        server.inbox("data").resolve("large0"), FileTime.fromMillis(1234_000));
    Node client = bed.client("north", "start = 'oldest'");
    client.startClient(DeliveryTest.losing(0.05));
    Server sender = server.startServer();

    files.awaitAll(client.incoming("data"));

    assertThat(Files.getLastModifiedTime(client.incoming("data").resolve("large0")).toMillis())
        .isEqualTo(1234_000);
    Listing.awaitCount(client, "delivered", 203);
    for (Node node : List.of(server, client)) {
      assertThat(Originals.namesAndSizes(Listing.files(node)))
          .containsExactlyInAnyOrderElementsOf(files.namesAndSizes());
    }
    until("the repeats", () -> view(sender).queue().queued().objects() == 0);
    long stored = view(sender).queue().sent().bytes();
    assertThat(stored).isBetween(3_000_000L, 3_400_000L);
    assertThat(stored + view(sender).files().get(QueueCounter.BYTES_SAVED))
        .isBetween(5_500_000L, 5_510_000L);
    assertThat(Keyed.count(sender, ServerCounter.SOURCE_PACKETS) * 1280)
        .as("two passes")
        .isBetween(2 * stored, 2 * stored + 20_000);
    until(
        "the originals to go",
        () -> stored(server).stream().noneMatch(name -> name.contains("/small")));
    assertThat(stored(server))
        .filteredOn(name -> !name.endsWith(".zst") && !name.endsWith(".bundle"))
        .singleElement()
        .asString()
        .endsWith("/noise0");
    until("empty staging", () -> Testbed.list(client.directory("state/staging")).isEmpty());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void arriveByCatchUpAndLiveOnOpenAndRestrictedChannels(boolean restricted) throws IOException {
    String hub = Keyed.keygen(bed, "hub");
    String north = Keyed.keygen(bed, "north", "--station");
    Node server =
        restricted
            ? bed.server(CATCH_UP, Keyed.key(hub))
                .channel("data", ON, "stations = '" + north + ".pub'")
            : bed.server(CATCH_UP).channel("data", ON);
    String[] keys = restricted ? new String[] {Keyed.key(north), Keyed.trust(hub)} : new String[0];
    Node client = bed.client("north", keys);
    files.compressible(server.inbox("data"), "large", 20, 600_000);
    files.compressible(server.inbox("data"), "small", 30, 5000);
    Server sender = server.startServer();
    Listing.awaitCount(server, "sent", 50);
    bed.awaitStatus(50, keys);

    Client station = client.set("start = 'oldest'").startClient();

    files.awaitAll(client.incoming("data"));
    assertThat(Keyed.count(sender, ServerCounter.REPAIR_PACKETS)).isZero();
    files.compressible(server.inbox("data"), "live", 1, 600_000);
    files.awaitAll(client.incoming("data"));
    until(
        "the originals to go",
        () -> stored(server).stream().noneMatch(name -> name.contains("/small")));
    assertThat(stored(server)).allMatch(name -> name.endsWith(".zst"));
    until("the release of staging", () -> station.snapshot().stagingBytes() == 0);
  }

  @Test
  void theCatchUpServiceSaysWhichObjectsMustBeExpanded() throws IOException {
    Node server = bed.server(CATCH_UP).channel("data", ON);
    files.compressible(server.inbox("data"), "small", 10, 5000);
    URI service =
        URI.create(
            "http://127.0.0.1:" + server.startServer().catchUpAddress().orElseThrow().getPort());
    Listing.awaitCount(server, "sent", 10);

    URI list = service.resolve(jsonAt(service.resolve("/v1/")).get(0).get("files").asText());
    JsonNode line = jsonAt(list).get(7);

    assertThat(line.get("compressed").asBoolean()).isTrue();
    URLConnection reply =
        list.resolve("objects/" + line.get("object")).toURL().openConnection(Proxy.NO_PROXY);
    assertThat(reply.getHeaderField("ETag")).endsWith(".zst\"");
    try (InputStream bundle = new ZstdInputStream(reply.getInputStream())) {
      bundle.skipNBytes(line.get("offset").asLong());
      assertThat(bundle.readNBytes(line.get("size").asInt()))
          .isEqualTo(files.content(line.get("name").asText()));
    }
  }

  @Test
  void aReloadTurnsItOnAndOffAndRetentionRemovesBothKinds() throws IOException {
    String address = "address = '" + bed.newGroup() + "'";
    Node server = bed.server().channel("data", address);
    Server sender = server.startServer();
    Node client = bed.client("north", "start = 'oldest'");
    client.startClient();
    for (boolean compress : List.of(false, true, false)) {
      sender.apply(
          ServerConfig.load(
              server.withoutTables().channel("data", address, "compress = " + compress).config()));
      files.compressible(
          server.inbox("data"), "file" + files.namesAndSizes().size() + "-", 1, 100_000);
      files.awaitAll(client.incoming("data"));
    }
    until("the original to go", () -> stored(server).size() == 3);
    assertThat(stored(server))
        .extracting(name -> name.replaceFirst("\\d+", ""))
        .containsExactly("/file0-0", ".zst", "/file2-0");

    ServerConfig stock =
        ServerConfig.load(
            server.withoutTables().channel("data", address, "profile = 'norm'").config());
    assertThatThrownBy(() -> sender.apply(stock)).hasMessageContaining("it holds compressed files");

    sender.apply(
        ServerConfig.load(
            server.withoutTables().channel("data", address, "retain = '0 s'").config()));
    until("an empty store", () -> stored(server).isEmpty());
    sender.apply(stock);
  }

  @Test
  void aQueueIsRebuiltFromCompressedFilesWhenTheDatabaseIsLost() throws IOException {
    Node server = bed.server("rate = '64 kb/s'").channel("data", ON);
    files.compressible(server.inbox("data"), "large", 2, 300_000);
    files.compressible(server.inbox("data"), "small", 100, 5000);
    Server first = server.startServer();
    until("the queue", () -> view(first).queue().queued().files() == 102);
    first.close();
    assertThat(stored(server)).isNotEmpty().allMatch(name -> name.endsWith(".zst"));
    Files.writeString(server.directory("state").resolve("server.db"), "no database".repeat(1000));

    server.set("rate = '100 Mb/s'").withoutTables().channel("data").startServer();
    Node client = bed.client("north", "start = 'oldest'");
    client.startClient();

    files.awaitAll(client.incoming("data"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aFileThatWouldNotFitInStagingOnceExpandedIsLostWithThatCause(boolean catchUp)
      throws IOException {
    Node server = (catchUp ? bed.server(CATCH_UP) : bed.server()).channel("data", ON);
    Files.move(
        Files.write(server.directory("").resolve("zeros"), new byte[30_000_000]),
        server.inbox("data").resolve("zeros"));
    files.compressible(server.inbox("data"), "fits", 1, 100_000);
    Node client = bed.client("north", "start = 'oldest'").table("[limits]", "staging = '20 MB'");
    client.startClient();
    server.startServer();

    Listing.awaitCount(client, "lost", 1);

    assertThat(Listing.field(Listing.files(client, "--state", "lost"), "cause"))
        .containsExactly("the staging limit was reached");
    files.awaitAll(client.incoming("data"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  @Tag("lab")
  void aDamagedFrameIsLostWithThatCause(boolean catchUp) throws IOException {
    Node server = (catchUp ? bed.server(CATCH_UP) : bed.server()).channel("data", ON);
    new Originals().compressible(server.inbox("data"), "damaged", 1, 100_000);
    server.startServer();
    Listing.awaitCount(server, "sent", 1);
    try (FileChannel frame =
        FileChannel.open(
            server.directory("state/store/data").resolve(stored(server).get(0)), WRITE)) {
      frame.write(ByteBuffer.wrap(new byte[] {-1, -1, -1, -1}), 4);
    }
    files.compressible(server.inbox("data"), "whole", 1, 100_000);
    Node client = bed.client("north", "start = 'oldest'");
    client.startClient();

    Listing.awaitCount(client, "lost", 1);

    List<JsonNode> lost = Listing.files(client, "--state", "lost");
    assertThat(Originals.namesAndSizes(lost)).containsExactly("damaged0 100000");
    assertThat(Listing.field(lost, "cause")).containsExactly(CauseTexts.BAD_FRAME);
    files.awaitAll(client.incoming("data"));
  }

  @ParameterizedTest
  @CsvSource({
    "server, written",
    "server, hashed",
    "server, flushed",
    "server, unlinked",
    "server, recorded",
    "client, staged",
    "client, verified",
    "client, intended",
    "client, renamed"
  })
  @Tag("lab")
  void aCrashAtAnyStepCostsNothing(String role, String step) throws IOException {
    Node server = bed.server().channel("data", ON);
    Node client = bed.client("north", "start = 'oldest'");
    files.compressible(server.inbox("data"), "large", 2, 1_500_000);
    if (role.equals("client")) {
      server.startServer();
    }
    Child doomed =
        (role.equals("client") ? client : server)
            .spawn("-D" + CrashPoints.PROPERTY + "=" + role + "." + step);
    assertThat(doomed.awaitExit()).isEqualTo(CrashPoints.EXIT_STATUS);

    if (role.equals("server")) {
      server.startServer();
    }
    client.startClient();

    files.awaitAll(client.incoming("data"));
    Listing.awaitCount(server, "sent", 2);
    until("only the two frames", () -> stored(server).size() == 2);
    assertThat(stored(server)).allMatch(name -> name.endsWith(".zst"));
    until("empty staging", () -> Testbed.list(client.directory("state/staging")).isEmpty());
  }

  @Test
  @Tag("lab")
  void sendCompressesCopiesAndLeavesItsFilesAlone() throws IOException {
    Path tree = bed.directory("tree");
    files.compressible(tree, "large", 2, 2_000_000);
    files.compressible(tree, "small", 100, 5000);
    files.noise(tree, "noise", 1, 100_000);
    String group = bed.newGroup();
    Child receive =
        bed.evencast("receive", bed.directory("out"), "--from", group, "-i", "lo").awaitReady();

    Child send =
        bed.evencast("send", tree, "--to", group, "-i", "lo", "--rate", "50Mb/s", "--compress");

    assertThat(send.awaitExit()).isZero();
    assertThat(receive.awaitExit()).isZero();
    files.awaitAll(bed.directory("out/tree"));
    files.awaitAll(tree);
    assertThat(receive.output()).contains("Received 103 files, 4.6 MB");
    long packets = Long.parseLong(send.output().replaceFirst("(?s).* in (\\d+) packets.*", "$1"));
    assertThat(packets * 1280).isLessThan(3_500_000);

    Child stock =
        bed.evencast(
            "send",
            tree,
            "--to",
            group,
            "-i",
            "lo",
            "--rate",
            "50Mb/s",
            "--compress",
            "--profile",
            "norm");
    assertThat(stock.awaitExit()).isEqualTo(2);
    assertThat(stock.output()).contains("cannot follow --compress");
  }

  private static List<JsonNode> jsonAt(URI page) throws IOException {
    try (InputStream lines = page.toURL().openConnection(Proxy.NO_PROXY).getInputStream()) {
      return Listing.parse(new String(lines.readAllBytes(), UTF_8));
    }
  }

  private static ServerSnapshot.ChannelView view(Server sender) {
    return sender.snapshot().channel("data");
  }

  /** The objects in the channel's store, oldest first. */
  private static List<String> stored(Node server) throws IOException {
    return Testbed.list(server.directory("state/store/data")).stream()
        .filter(name -> Character.isDigit(name.charAt(0)))
        .toList();
  }
}
