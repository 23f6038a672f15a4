package org.evencast.cli.e2e;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.evencast.cli.e2e.Keyed.awaitTrouble;
import static org.evencast.cli.e2e.Keyed.count;
import static org.evencast.cli.e2e.Keyed.files;
import static org.evencast.cli.e2e.Keyed.key;
import static org.evencast.cli.e2e.Keyed.keygen;
import static org.evencast.cli.e2e.Keyed.trust;
import static org.evencast.cli.e2e.Testbed.until;

import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.evencast.client.daemon.Client;
import org.evencast.client.daemon.ClientOptions;
import org.evencast.common.keys.Seal;
import org.evencast.common.net.Addresses;
import org.evencast.probe.workload.WorkloadFile;
import org.evencast.server.core.ServerCounter;
import org.evencast.server.core.StationView;
import org.evencast.server.daemon.Server;
import org.evencast.wire.Norm;
import org.evencast.wire.StreamId;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class RestrictedTest {
  @RegisterExtension final Testbed bed = new Testbed();

  private String hub;
  private String group;
  private Path roster;
  private Tap tap;

  @BeforeEach
  void makeKeys() throws IOException {
    hub = keygen(bed, "hub");
    group = bed.newGroup();
    roster = bed.directory("roster");
    tap = bed.keep(new Tap(group));
  }

  @Test
  void onlyAnEntitledStationReadsAndIsRepaired() throws IOException {
    Node member = entitled("member");
    Node outsider = bed.client("outsider", trust(hub), key(keygen(bed, "outsider", "--station")));
    Node keyless = bed.client("keyless");
    Node server = server("parity = '0%'");
    Server sender = server.startServer();
    Random random = new Random(1);
    member.startClient(new ClientOptions().induceLoss(() -> random.nextInt(20) == 0));
    Client refused = outsider.subscribe("data").startClient();
    Client without = keyless.subscribe("data").startClient();
    Path draft =
        Files.writeString(server.directory("").resolve("draft"), "licensed words ".repeat(500));
    Files.move(draft, server.inbox("data").resolve("licensed-name"));

    bed.awaitFiles(server.submit("data", files("licensed-", 4, 700_000)), member.incoming("data"));

    awaitTrouble(refused, "its key has not been sent to this station");
    awaitTrouble(without, "this station has no key");
    assertThat(Testbed.list(outsider.directory("incoming"))).isEmpty();
    assertThat(Testbed.list(keyless.directory("incoming"))).isEmpty();
    assertThat(count(sender, ServerCounter.REPAIR_PACKETS)).isPositive();
    assertThat(sender.snapshot().channels().get(0).stations())
        .extracting(StationView::name)
        .containsExactly("member");
    assertThat(tap.heard())
        .hasSizeGreaterThan(500)
        .allMatch(packet -> seal(packet) > 0)
        .noneMatch(packet -> new String(packet, ISO_8859_1).contains("licensed"));
  }

  @Test
  @Tag("lab")
  void aRemovedStationReadsNothingWhileAOneWayStationLosesNothing() throws IOException {
    Node staying = entitled("staying", "nack = false");
    Node leaving = entitled("leaving");
    Node server = server("key-notice = '2 s'");
    Server sender = server.startServer();
    staying.startClient();
    Client removed = leaving.startClient();
    bed.awaitFiles(server.submit("data", files("before", 3, 1000)), leaving.incoming("data"));

    Files.delete(roster.resolve("leaving.pub"));
    List<WorkloadFile> during = sendUntilKeysUsed(server, 2);
    List<WorkloadFile> after = server.submit("data", files("after", 5, 200_000));

    bed.awaitFiles(during, staying.incoming("data"));
    bed.awaitFiles(after, staying.incoming("data"));
    awaitTrouble(removed, "its key has not been sent to this station");
    assertThat(Testbed.list(leaving.incoming("data"))).noneMatch(name -> name.startsWith("after"));
    assertThat(status(sender, "sealed/%012x/objects/0/all".formatted(keyIds().get(0))))
        .isEqualTo(403);
    assertThat(status(sender, "sealed/%012x/objects/0/all".formatted(keyIds().get(1))))
        .isEqualTo(200);

    Files.copy(bed.directory("keys").resolve("leaving.pub"), roster.resolve("leaving.pub"));
    bed.awaitFiles(after, leaving.incoming("data"));
  }

  @Test
  @Tag("lab")
  void keysRotateOnScheduleWithoutALostPacket() throws IOException {
    Node member = entitled("member", "nack = false");
    Node server = server("key-rotation = '1 s'", "key-notice = '2 s'", "parity = '0%'");
    server.startServer();
    member.startClient();

    bed.awaitFiles(sendUntilKeysUsed(server, 3), member.incoming("data"));
  }

  @Test
  @Tag("lab")
  void catchUpServesAMemberAndNoOutsider() throws IOException {
    Node server = server();
    Server sender = server.startServer();
    List<WorkloadFile> files = new ArrayList<>(files("large", 5, 900_000));
    files.addAll(files("empty", 1, 0));
    files.addAll(files("sliced", 1, 9_000_000));
    server.submit("data", files);
    until("the passes", () -> sender.snapshot().channels().get(0).queue().sent().files() == 7);
    Middlebox cache =
        bed.keep(
            new Middlebox(
                sender.catchUpAddress().orElseThrow().getPort(), Middlebox.Mode.FAITHFUL));
    Node member = entitled("member", "start = 'oldest'", "nack = false", cache.setting());
    member.startClient();

    bed.awaitFiles(files, member.incoming("data"));
    assertThat(cache.asked)
        .as("slices of about 4 MB")
        .filteredOn(asked -> asked.path().matches(".*/objects/\\d+/\\d+-\\d+"))
        .hasSize(3);
    assertThat(count(sender, ServerCounter.REPAIR_PACKETS)).isZero();
    for (String page : List.of("files", "objects/0", "objects/0/info", "infos/0-5")) {
      assertThat(status(sender, page)).as(page).isEqualTo(403);
    }
    assertThat(get(sender, "").getInputStream()).isEmpty();
    HttpURLConnection list =
        get(sender, stream(sender) + "sealed/%012x/files/all".formatted(keyIds().get(0)));
    assertThat(new String(list.getInputStream().readAllBytes(), ISO_8859_1))
        .hasSizeGreaterThan(500)
        .doesNotContain("large");
  }

  @Test
  @Tag("lab")
  void aKilledServerKeepsItsKeyRepeatsNoNonceAndShowsNoKey() throws Exception {
    Node member = entitled("member");
    Node server = server();
    Child station = member.spawn();
    StringBuilder shown = new StringBuilder();
    for (int run = 0; run < 2; run++) {
      Child child = server.spawn().awaitReady();
      station.awaitReady();
      bed.awaitFiles(
          server.submit("data", files("run" + run, 2, 100_000)), member.incoming("data"));
      shown.append(Keyed.metrics(child));
      child.kill();
      shown.append(child.output());
    }

    assertThat(keyIds()).hasSize(1);
    assertThat(
            tap.heard().stream()
                .map(
                    packet -> HexFormat.of().formatHex(packet, seal(packet) + 8, seal(packet) + 24))
                .toList())
        .as("salts and counters")
        .hasSizeGreaterThan(100)
        .doesNotHaveDuplicates();
    shown.append(station.output());
    assertThat(shown)
        .as("a key in Base64 or hexadecimal")
        .doesNotContainPattern("MC4CAQAw|MCowBQYDK2V|[A-Za-z0-9+]{42}");
  }

  private Node server(String... settings) {
    List<String> lines =
        new ArrayList<>(List.of("address = '" + group + "'", "stations = '" + roster + "'"));
    lines.addAll(List.of(settings));
    return bed.server(key(hub), "rate = '50 Mb/s'", "catch-up = '127.0.0.1:0'")
        .channel("data", lines.toArray(String[]::new));
  }

  private Node entitled(String name, String... settings) throws IOException {
    String stem = keygen(bed, name, "--station");
    Files.copy(Path.of(stem + ".pub"), roster.resolve(name + ".pub"));
    List<String> lines = new ArrayList<>(List.of(trust(hub), key(stem)));
    lines.addAll(List.of(settings));
    return bed.client(name, lines.toArray(String[]::new));
  }

  /** Keeps files flowing until that many keys have been in use. */
  private List<WorkloadFile> sendUntilKeysUsed(Node server, int keys) {
    List<WorkloadFile> sent = new ArrayList<>();
    until(
        "new keys",
        () -> {
          sent.addAll(server.submit("data", files("during" + sent.size() + "-", 1, 5000)));
          return keyIds().size() >= keys;
        });
    return sent;
  }

  private List<Long> keyIds() {
    return tap.heard().stream().map(packet -> Seal.keyId(packet, seal(packet))).distinct().toList();
  }

  private static int seal(byte[] packet) {
    return Norm.findSeal(packet, 0, packet.length);
  }

  private static int status(Server sender, String page) throws IOException {
    return get(sender, stream(sender) + page).getResponseCode();
  }

  private static String stream(Server sender) {
    StreamId id = sender.snapshot().channels().get(0).stream();
    return "%016x/%d/".formatted(id.channelId(), id.epoch());
  }

  private static HttpURLConnection get(Server sender, String path) throws IOException {
    String origin = Addresses.format(sender.catchUpAddress().orElseThrow());
    return (HttpURLConnection)
        URI.create("http://" + origin + "/v1/" + path).toURL().openConnection();
  }
}
