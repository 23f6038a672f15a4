package org.evencast.cli.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.evencast.cli.e2e.Testbed.list;
import static org.evencast.cli.e2e.Testbed.until;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.evencast.client.core.ClientCounter;
import org.evencast.client.daemon.Client;
import org.evencast.client.daemon.ClientOptions;
import org.evencast.client.daemon.ClientSnapshot;
import org.evencast.client.ledger.FileState;
import org.evencast.common.net.Addresses;
import org.evencast.probe.workload.StandardWorkload;
import org.evencast.probe.workload.WorkloadFile;
import org.evencast.server.core.ServerCounter;
import org.evencast.server.daemon.Server;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeliveryTest {
  @RegisterExtension final Testbed bed = new Testbed();

  static ClientOptions losing(double share) {
    SplittableRandom random = new SplittableRandom(Double.hashCode(share));
    return new ClientOptions().induceLoss(() -> random.nextDouble() < share);
  }

  static List<WorkloadFile> file(String name, long size) {
    return List.of(new WorkloadFile(name, size));
  }

  @ParameterizedTest
  @ValueSource(ints = {1280, 8900})
  void deliversExactBytesAtTheEdgesOfSegmentsAndBlocks(int segment) throws IOException {
    // The stock profile makes no bundles, so each size meets the edges itself.
    Node server =
        bed.server("segment-size = " + segment).channel("a").channel("b", "profile = 'norm'");
    server.startServer();
    Node client = bed.client("north");
    client.startClient(losing(0.1));
    List<WorkloadFile> files =
        LongStream.of(1, segment, 128L * segment, 256L * segment)
            .flatMap(edge -> LongStream.of(edge - 1, edge, edge + 1))
            .mapToObj(size -> new WorkloadFile("size-" + size, size))
            .toList();

    bed.awaitFiles(server.submit("a", files), client.incoming("a"));
    bed.awaitFiles(server.submit("b", files), client.incoming("b"));
  }

  @Test
  @Tag("lab")
  void mendsTheStandardWorkloadWithParityAndRepairs() throws IOException {
    Node server = bed.server().channel("data", "parity = '3%'");
    server.startServer();
    Node client = bed.client("north");
    Client station = client.startClient(losing(0.03));

    bed.awaitFiles(server.submit("data", StandardWorkload.first(100, 1)), client.incoming("data"));

    until("the ledger", () -> station.snapshot().deliveredFiles() == 100);
    assertThat(station.snapshot().total(ClientCounter.SYMBOLS_FROM_PARITY)).isPositive();
    assertThat(station.snapshot().total(ClientCounter.SYMBOLS_FROM_REPAIR)).isPositive();
    assertThat(get(station, "/health")).isEqualTo("ok\n");
    assertThat(get(station, "/metrics"))
        .contains("evencast_client_files_total{state=\"delivered\"} 100.0")
        .containsPattern("evencast_client_packets_total\\{channel=\"data\".* [1-9]");
    until("an empty staging", () -> station.snapshot().incomplete() == 0);
    assertThat(station.snapshot().stagingBytes()).isZero();
    assertThat(station.snapshot().memoryBytes()).isZero();
    assertThat(client.directory("state/staging")).isEmptyDirectory();
  }

  @Test
  void keepsTwentyFiveChannelsOnOnePortApartAndJoinsOnlyThoseSubscribed() throws IOException {
    Node server = bed.server().channel("other");
    IntStream.range(0, 25).forEach(i -> server.channel("c" + i));
    server.startServer();
    Node client = bed.client("north").subscribe("c*").subscribe("c7", "directory = 'seven'");
    Client station = client.startClient();
    server.submit("other", file("unwanted", 10));
    for (int i = 0; i < 25; i++) {
      server.submit("c" + i, file("same-name", 3000 + i));
    }

    for (int i = 0; i < 25; i++) {
      Path directory = i == 7 ? client.directory("seven") : client.incoming("c" + i);
      bed.awaitFiles(file("same-name", 3000 + i), directory);
    }
    ClientSnapshot now = station.snapshot();
    assertThat(now.offers()).hasSize(26);
    assertThat(now.joined()).hasSize(25);
    assertThat(list(client.directory("incoming"))).hasSize(24);
  }

  @Test
  void takesChannelsFromTwoServersAsOneService() throws IOException {
    Node first = bed.namedServer("east").channel("a");
    Node second = bed.namedServer("west").channel("b");
    first.startServer();
    Node client = bed.client("north").subscribe("*", "directory = '{server}/{channel}'");
    client.startClient();
    second.submit("b", file("early", 500));
    second.startServer();

    bed.awaitFiles(first.submit("a", file("x", 500)), client.directory("east/a"));
    bed.awaitFiles(file("early", 500), client.directory("west/b"));
  }

  @Test
  @Tag("lab")
  void keepsAccentsAndTimesInTheCLocale() throws IOException {
    Node server = bed.server().channel("data");
    server.startServer();
    Node client = bed.client("north");
    Child station = client.spawn().awaitReady();
    FileTime modified = FileTime.from(Instant.parse("2011-06-01T12:00:00.123456Z"));
    Path dated = Files.writeString(server.directory("made").resolve("dated"), "old");
    Files.move(Files.setLastModifiedTime(dated, modified), server.inbox("data").resolve("dated"));

    bed.awaitFiles(server.submit("data", file("Météo/Zürich 雨.txt", 99)), client.incoming("data"));

    Path arrived = client.incoming("data").resolve("dated");
    until("the dated file", () -> Files.exists(arrived));
    assertThat(Files.getLastModifiedTime(arrived)).isEqualTo(modified);
    assertThat(station.stop()).isZero();
    assertThat(station.output()).containsOnlyOnce("ready").contains("FEC kernel");
  }

  @Test
  void startsFromNowOrFromTheOldestRetainedFile() throws IOException {
    Node server = bed.server().channel("data");
    server.startServer();
    Node first = bed.client("first");
    Client witness = first.startClient();
    List<WorkloadFile> old = server.submit("data", file("old", 100));
    bed.awaitFiles(old, first.incoming("data"));
    until("a quiet channel", () -> witness.snapshot().streams().get(0).idleNs() > 3e9);
    Node now = bed.client("now");
    Node oldest = bed.client("oldest", "start = 'oldest'");
    now.startClient();
    oldest.startClient();

    List<WorkloadFile> fresh = server.submit("data", file("new", 100));

    bed.awaitFiles(old, oldest.incoming("data"));
    bed.awaitFiles(fresh, now.incoming("data"));
    until("the ledger", () -> !now.ledger().isEmpty());
    assertThat(now.ledger()).extracting(row -> row.name()).doesNotContain("old");
    assertThat(list(now.incoming("data"))).containsExactly("new");
  }

  @Test
  void reportsWhatAOneWayLinkLostAndDeliversTheNext() throws IOException {
    Node server = bed.server("rate = '50 Mb/s'").channel("data");
    Server sender = server.startServer();
    Node client = bed.client("north", "nack = false");
    AtomicBoolean damaging = new AtomicBoolean();
    int[] seen = {0};
    client.startClient(
        new ClientOptions().induceLoss(() -> damaging.get() && ++seen[0] % 400 > 300));
    damaging.set(true);
    server.submit("data", file("a", 1_000_000));
    until(
        "the loss", () -> client.ledger().stream().anyMatch(row -> row.state() == FileState.LOST));
    damaging.set(false);

    bed.awaitFiles(server.submit("data", file("b", 1_000_000)), client.incoming("data"));

    assertThat(client.ledger().get(0).name()).isEqualTo("a");
    assertThat(list(client.incoming("data"))).containsExactly("b");
    until("an empty staging", () -> list(client.directory("state/staging")).isEmpty());
    assertThat(sender.snapshot().channel("data").count(ServerCounter.NACKS)).isZero();
    assertThat(sender.snapshot().channel("data").count(ServerCounter.REPORTS)).isZero();
  }

  @Test
  @Tag("lab")
  void noticesALastFileOfWhichNothingArrived() throws IOException {
    Node server = bed.server().channel("data");
    Server sender = server.startServer();
    Node client = bed.client("north");
    AtomicBoolean deaf = new AtomicBoolean();
    client.startClient(new ClientOptions().induceLoss(deaf::get));
    Node witness = bed.client("witness");
    witness.startClient();
    deaf.set(true);
    List<WorkloadFile> files = new ArrayList<>(server.submit("data", file("last", 300_000)));
    bed.awaitFiles(files, witness.incoming("data"));

    deaf.set(false);

    bed.awaitFiles(files, client.incoming("data"));
    assertThat(sender.snapshot().channel("data").count(ServerCounter.REPAIR_PACKETS)).isPositive();
  }

  private static String get(Client station, String path) throws IOException {
    URI uri = URI.create("http://" + Addresses.format(station.httpAddress().orElseThrow()) + path);
    try (InputStream page = uri.toURL().openStream()) {
      return new String(page.readAllBytes(), StandardCharsets.UTF_8);
    }
  }
}
