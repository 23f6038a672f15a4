package org.evencast.cli.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.evencast.cli.e2e.Keyed.awaitTrouble;
import static org.evencast.cli.e2e.Keyed.count;
import static org.evencast.cli.e2e.Keyed.files;
import static org.evencast.cli.e2e.Keyed.key;
import static org.evencast.cli.e2e.Keyed.keygen;
import static org.evencast.cli.e2e.Keyed.trust;
import static org.evencast.cli.e2e.Testbed.until;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.evencast.client.core.ClientCounter;
import org.evencast.client.daemon.AnnouncedChannel;
import org.evencast.client.daemon.Client;
import org.evencast.common.net.Addresses;
import org.evencast.probe.workload.WorkloadFile;
import org.evencast.server.core.ServerCounter;
import org.evencast.server.daemon.Server;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class TrustTest {
  @RegisterExtension final Testbed bed = new Testbed();

  @Test
  @Tag("lab")
  void publishesWhatEitherTrustedKeySignedAndNothingElse() throws IOException {
    String old = keygen(bed, "old");
    String fresh = keygen(bed, "new");
    List<String> groups = List.of(bed.newGroup(), bed.newGroup());
    Node first = bed.namedServer("first", key(old)).channel("a");
    Node second = bed.namedServer("second", key(fresh)).channel("b");
    Node stranger =
        bed.namedServer("stranger", key(keygen(bed, "other")))
            .channel("c", "address = '" + groups.get(0) + "'");
    Node unsigned = bed.namedServer("unsigned").channel("d", "address = '" + groups.get(1) + "'");
    for (Node server : List.of(first, second, stranger, unsigned)) {
      server.startServer();
    }
    Node careful =
        bed.client("careful", trust(old, fresh))
            .subscribe("*")
            .subscribe("c", "address = '" + groups.get(0) + "'")
            .subscribe("d", "address = '" + groups.get(1) + "'");
    Node careless = bed.client("careless");
    Client station = careful.startClient();
    careless.startClient();

    bed.awaitFiles(stranger.submit("c", files("c", 3, 2000)), careless.incoming("c"));
    bed.awaitFiles(unsigned.submit("d", files("d", 3, 2000)), careless.incoming("d"));
    bed.awaitFiles(first.submit("a", files("a", 3, 900_000)), careful.incoming("a"));
    bed.awaitFiles(second.submit("b", files("b", 50, 2000)), careful.incoming("b"));

    awaitTrouble(station, "not signed by a trusted key");
    assertThat(Testbed.list(careful.directory("incoming"))).hasSize(53);
    assertThat(station.snapshot().offers())
        .extracting(AnnouncedChannel::channel)
        .containsOnly("a", "b");
  }

  @Test
  @Tag("lab")
  void aRecordingNeitherRepeatsAFileNorBringsBackAnOldVersionOrStream() throws Exception {
    String hub = keygen(bed, "hub");
    String group = bed.newGroup();
    Tap tap = bed.keep(new Tap(group));
    Node server = bed.server(key(hub)).channel("data", "address = '" + group + "'");
    Node client = bed.client("north", trust(hub));
    Server sender = server.startServer();
    Client station = client.startClient();
    Path incoming = client.incoming("data");
    bed.awaitFiles(
        server.submit(
            "data", List.of(new WorkloadFile("taken", 9000), new WorkloadFile("latest", 100))),
        incoming);
    Files.delete(incoming.resolve("taken"));
    List<byte[]> recording = tap.heard();
    server.submit("data", List.of(new WorkloadFile("latest", 200)));
    until("the new version", () -> Files.size(incoming.resolve("latest")) == 200);
    sender.close();
    station.close();

    Client restarted = client.subscribe("data", "address = '" + group + "'").startClient();
    until(
        "the recording to be followed",
        () -> {
          tap.play(recording);
          return count(restarted, ClientCounter.PACKETS_UNNEEDED) > 50;
        });
    Files.move(server.directory("state"), server.directory("").resolve("lost-state"));
    server.startServer();
    bed.awaitFiles(server.submit("data", files("after", 1, 100)), incoming);
    restarted.close();
    Client again = client.startClient();
    until(
        "a loud refusal",
        () -> {
          tap.play(recording);
          return again.snapshot().problems().toString().contains("a recording is being played");
        });

    assertThat(Testbed.list(incoming)).containsExactly("after0", "latest");
    assertThat(incoming.resolve("latest")).hasSize(200);
  }

  @Test
  @Tag("lab")
  void refusesACatchUpDescriptionWhoseSignatureIsWrong() throws IOException {
    String hub = keygen(bed, "hub");
    Node server = bed.server(key(hub), "catch-up = '127.0.0.1:0'").channel("data");
    Server sender = server.startServer();
    List<WorkloadFile> files = server.submit("data", files("f", 1, 5000));
    until("the pass", () -> sender.snapshot().channels().get(0).queue().sent().files() == 1);
    AtomicBoolean forging = new AtomicBoolean(true);
    HttpServer cache =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    String origin = "http://" + Addresses.format(sender.catchUpAddress().orElseThrow());
    cache.createContext(
        "/",
        exchange -> {
          try (exchange;
              InputStream in = URI.create(origin + exchange.getRequestURI()).toURL().openStream()) {
            byte[] body = in.readAllBytes();
            if (forging.get() && exchange.getRequestURI().getPath().endsWith("/info")) {
              body[body.length - 40] ^= 1;
            }
            exchange.sendResponseHeaders(200, body.length);
            exchange.getResponseBody().write(body);
          }
        });
    cache.start();
    bed.keep(() -> cache.stop(0));
    Node client =
        bed.client(
            "north",
            trust(hub),
            "start = 'oldest'",
            "nack = false",
            "catch-up = '" + Addresses.format(cache.getAddress()) + "'");

    awaitTrouble(client.startClient(), "no trusted key has signed");
    assertThat(Testbed.list(client.incoming("data"))).isEmpty();
    forging.set(false);
    bed.awaitFiles(files, client.incoming("data"));
  }

  @Test
  void takesNacksOnlyFromAllowedNetworks() throws IOException {
    Node server =
        bed.server("allow = '192.0.2.0/24'")
            .channel("closed")
            .channel("near", "allow = ['127.0.0.0/8']");
    Server sender = server.startServer();
    bed.client("north").startClient();

    until("a refusal", () -> count(sender, ServerCounter.BAD_PACKETS) > 0);
    until("a report", () -> !sender.snapshot().channels().get(1).stations().isEmpty());
    assertThat(sender.snapshot().channels().get(0).stations()).isEmpty();
  }

  @Test
  @Tag("lab")
  void keygenKeepsKeysPrivateAndAStationWithoutTrustSaysSoOnce() throws IOException {
    Child keygen = bed.evencast("keygen", "hub.key");
    assertThat(keygen.awaitExit()).isZero();
    Path key = bed.directory("").resolve("hub.key");
    String made = Files.readString(key);
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(key)))
        .isEqualTo("rw-------");
    assertThat(bed.evencast("keygen", "hub.key").awaitOutput("never replaces").awaitExit())
        .isEqualTo(1);
    assertThat(key).hasContent(made);

    assertThat(bed.client("north").spawn().awaitReady().output()).containsOnlyOnce("No trust keys");
  }
}
