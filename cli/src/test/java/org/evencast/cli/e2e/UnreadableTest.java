package org.evencast.cli.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.evencast.cli.e2e.Keyed.key;
import static org.evencast.cli.e2e.Keyed.keygen;
import static org.evencast.cli.e2e.Keyed.trust;
import static org.evencast.cli.e2e.Listing.numbered;
import static org.evencast.cli.e2e.Testbed.until;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.evencast.client.daemon.Client;
import org.evencast.client.ledger.CauseTexts;
import org.evencast.probe.workload.WorkloadFile;
import org.evencast.server.daemon.Server;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A stored file that is damaged costs that file, and both ends say why. */
class UnreadableTest {
  @RegisterExtension final Testbed bed = new Testbed();

  @ParameterizedTest
  @CsvSource({"true, true", "true, false", "false, false"})
  @Tag("lab")
  void truncatedFilesDoNotHoldUpThoseBehindThem(boolean catchUp, boolean signed)
      throws IOException {
    String hub = keygen(bed, "hub");
    Node server = bed.server(key(hub), catchUp ? "catch-up = '127.0.0.1:0'" : "").channel("data");
    server.startServer();
    server.submit("data", numbered("bad", 5, 70_000));
    List<WorkloadFile> sound = server.submit("data", numbered("sound", 20, 70_000));
    Listing.awaitCount(server, "sent", 25);
    for (Path file : stored(server, "bad")) {
      Files.write(file, new byte[10]);
    }

    Node client = bed.client("north", "start = 'oldest'", signed ? trust(hub) : "");
    Client station = client.startClient();

    bed.awaitFiles(sound, client.incoming("data"));
    Listing.awaitCount(client, "lost", 5);
    assertThat(Listing.field(Listing.files(client, "--state", "lost"), "cause"))
        .hasSize(5)
        .containsOnly(CauseTexts.UNREADABLE);
    Listing.awaitCount(server, "unreadable", 5);
    assertThat(station.problems()).isEmpty();
  }

  @Test
  void aQueuedFileThatIsDeletedIsLostAtOnceAlsoWithNoReturnPath() throws IOException {
    Node server = bed.server("settle = '1 min'").channel("data");
    Server waiting = server.startServer();
    server.submit("data", numbered("gone", 1, 70_000));
    List<WorkloadFile> sound = server.submit("data", numbered("sound", 1, 70_000));
    Listing.awaitCount(server, "sending", 2);
    Node client = bed.client("north", "nack = false");
    client.startClient();
    Listing.awaitCount(client, "pending", 2);
    waiting.close();
    Files.delete(stored(server, "gone").get(0));

    server.set("settle = '200 ms'").startServer();

    bed.awaitFiles(sound, client.incoming("data"));
    Listing.awaitCount(client, "lost", 1);
    assertThat(Listing.field(Listing.files(client, "--name", "gone0"), "cause"))
        .containsExactly(CauseTexts.UNREADABLE);
  }

  @Test
  void intakeGoesOnAfterTheStoreIsRemoved() throws IOException {
    Node server = bed.server().channel("data");
    Server sender = server.startServer();
    Node client = bed.client("north");
    client.startClient();
    bed.awaitFiles(server.submit("data", numbered("before", 1, 70_000)), client.incoming("data"));

    Files.move(server.directory("state/store"), server.directory("").resolve("removed"));

    bed.awaitFiles(server.submit("data", numbered("large", 2, 70_000)), client.incoming("data"));
    bed.awaitFiles(server.submit("data", numbered("small", 20, 700)), client.incoming("data"));
    until("health", () -> sender.problems().isEmpty());
  }

  private static List<Path> stored(Node server, String prefix) throws IOException {
    Path store = server.directory("state/store");
    return Testbed.list(store).stream()
        .filter(name -> name.contains("/" + prefix))
        .map(store::resolve)
        .toList();
  }
}
