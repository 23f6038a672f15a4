package org.evencast.cli.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.evencast.cli.e2e.Testbed.until;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.evencast.api.QueueControl;
import org.evencast.api.Sender;
import org.evencast.api.Settings;
import org.evencast.client.daemon.Client;
import org.evencast.client.ledger.FileState;
import org.evencast.client.ledger.LedgerRow;
import org.evencast.probe.workload.WorkloadFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An operator's orders to the queue of a real server, as a station sees them. */
class QueueOrdersTest {
  @RegisterExtension final Testbed bed = new Testbed();

  @Test
  void theCommandPausesAndWithdrawsAndBothOutlastAKill() throws Exception {
    Node server = bed.server().channel("data");
    Node client = bed.client("north", "start = 'oldest'");
    Child daemon = server.spawn();
    Client station = client.startClient();
    daemon.awaitReady();
    bed.awaitFiles(
        server.submit("data", List.of(new WorkloadFile("bad-early", 10))), client.incoming("data"));

    assertThat(order(server, "pause").out()).startsWith("Paused.");
    until("a pause", () -> isPaused(station));
    List<WorkloadFile> good = server.submit("data", Listing.numbered("good", 3, 100_000));
    server.submit("data", Listing.numbered("dir/bad", 2, 100_000));
    Listing.awaitCount(server, "queued", 5);

    Listing withdrawal = order(server, "withdraw", "bad*", "typo");
    assertThat(withdrawal.status()).isOne();
    assertThat(withdrawal.err())
        .contains(
            "Withdrew 2 files.",
            "Too late for 1 file, sent or on the air (bad-early).",
            "matches typo.");
    daemon
        .awaitOutput("User \\S+ asks for: queue withdraw data bad\\* typo")
        .awaitOutput("Withdrew 2 files");

    daemon.kill();
    daemon = server.spawn().awaitReady();
    assertThat(Listing.count(server, "queued")).isEqualTo(3);
    assertThat(order(server, "resume").out()).startsWith("Resumed.");
    bed.awaitFiles(good, client.incoming("data"));
    Listing.awaitCount(client, "withdrawn", 2);
    assertThat(Listing.count(server, "withdrawn")).isEqualTo(2);
    assertThat(Listing.count(client, "lost")).isZero();
    assertThat(client.incoming("data").resolve("dir")).doesNotExist();
    until("the end of the pause", () -> !isPaused(station));

    server.set("rate = '300 Mb/s'").channel("more");
    assertThat(Listing.run("reload", server).out().lines())
        .containsExactly(
            "The configuration is applied. Changed:",
            "  channel more: added",
            "  rate: 400 Mb/s -> 300 Mb/s");
    daemon.awaitOutput("is applied. Changed: channel more: added; rate");
  }

  @ParameterizedTest(name = "compress = {0}")
  @ValueSource(booleans = {false, true})
  void aFileIsWithdrawnFromItsBundleAndTheOthersArrive(boolean compress) throws Exception {
    Node server = bed.server().channel("data", "compress = " + compress, "duplicates = '1 h'");
    Node client = bed.client("north", "start = 'oldest'");
    pauseAndStop(server);
    for (int i = 0; i < 20; i++) {
      place(server, "f" + i, ("text " + i).repeat(500));
    }
    QueueControl queue = start(server);
    Listing.awaitCount(server, "queued", 20);

    assertThat(queue.withdraw(List.of("f3")).files()).isOne();
    assertThat(queue.withdraw(List.of("f1?")).message()).isEqualTo("Withdrew 10 files.");
    queue.resume();
    client.startClient();

    Listing.awaitCount(client, "withdrawn", 11);
    Listing.awaitCount(client, "delivered", 9);
    for (String name : Testbed.list(client.incoming("data"))) {
      assertThat(client.incoming("data").resolve(name))
          .hasContent(("text " + name.substring(1)).repeat(500));
    }
    assertThat(
            client.ledger().stream()
                .filter(row -> row.state() == FileState.DELIVERED)
                .map(LedgerRow::object)
                .distinct())
        .as("the bundles of the others")
        .hasSizeLessThan(9);

    place(server, "f3", "text 3".repeat(500)); // It was never sent, so it is no duplicate.
    Listing.awaitCount(client, "delivered", 10);
  }

  @ParameterizedTest(name = "compress = {0}")
  @ValueSource(booleans = {false, true})
  void aResentFileIsNoDuplicateAtEitherEnd(boolean compress) throws Exception {
    Node server = bed.server().channel("data", "compress = " + compress, "duplicates = '1 h'");
    Node client = bed.client("north", "start = 'oldest'").subscribe("*", "duplicates = '1 h'");
    place(server, "small", "a".repeat(2000));
    place(server, "other", "b".repeat(2000));
    place(server, "large", "old".repeat(100_000));
    QueueControl queue = start(server);
    client.startClient();
    Listing.awaitCount(client, "delivered", 3);
    place(server, "large", "new".repeat(100_000));
    Listing.awaitCount(client, "delivered", 4);
    Path incoming = client.incoming("data");
    for (String name : Testbed.list(incoming)) {
      Files.delete(incoming.resolve(name));
    }

    QueueControl.Result result = queue.resend(List.of("small", "large"));

    assertThat(result.message()).isEqualTo("Queued 2 files again.");
    assertThat(result.isComplete()).isTrue();
    Listing.awaitCount(client, "delivered", 6);
    assertThat(Testbed.list(incoming)).containsExactly("large", "small");
    assertThat(incoming.resolve("large")).hasContent("new".repeat(100_000));
    assertThat(incoming.resolve("small")).hasContent("a".repeat(2000));
  }

  @Test
  void aCopyWithoutItsRecordIsNotTakenForANewVersion() throws Exception {
    Node server = bed.server().channel("data");
    try (Sender sender = Sender.start(Settings.fromFile(server.config()))) {
      place(server, "chart", "old".repeat(100_000));
      Listing.awaitCount(server, "sent", 1);
      sender.queue("data").pause();
      assertThat(sender.queue("data").resend(List.of("chart")).files()).isOne();
    }
    Path state = server.directory("state");
    Path store = state.resolve("store/data");
    String copy =
        Testbed.list(store).stream()
            .filter(name -> name.endsWith("/chart"))
            .max(Comparator.naturalOrder())
            .orElseThrow()
            .replace("/chart", "");
    for (String file : List.of("server.db", "server.db-wal", "server.db-shm")) {
      Files.deleteIfExists(state.resolve(file));
    }

    start(server);
    until(
        "the copy's removal",
        () -> Testbed.list(store).stream().noneMatch(name -> name.contains(copy)));
  }

  @Test
  void aResendSaysWhatIsGoneAndKeepsToTheQueueSize() throws Exception {
    Node server =
        bed.server().channel("data", "retain = '0 s'").channel("tight", "queue-size = '150 kB'");
    Sender sender = bed.keep(Sender.start(Settings.fromFile(server.config())));
    server.submit("data", List.of(new WorkloadFile("gone", 100_000)));
    server.submit("tight", Listing.numbered("f", 2, 100_000));
    Listing.awaitCount(server, "sent", 3);
    until(
        "retention",
        () ->
            Testbed.list(server.directory("state/store/data")).stream()
                .noneMatch(name -> name.endsWith("gone")));

    QueueControl.Result result = sender.queue("data").resend(List.of("*"));
    assertThat(result.isComplete()).isFalse();
    assertThat(result.message())
        .isEqualTo("Queued 0 files again. Not in the store any more: 1 file (gone).");
    assertThatThrownBy(() -> sender.queue("tight").resend(List.of("*")))
        .hasMessageContaining("would pass the queue-size of 150 kB");
  }

  @ParameterizedTest(name = "order = {0}")
  @ValueSource(strings = {"by-size", "newest", "queued"})
  void aBacklogGoesInItsOrderBehindWhatIsExpedited(String order) throws Exception {
    Node server = bed.server().channel("data", "order = '" + order + "'");
    QueueControl queue = start(server);
    queue.pause();
    List<WorkloadFile> files = new ArrayList<>();
    for (int i = 0; i < 30; i++) {
      // Only with "queued" do the classes of size keep their order among each other.
      long size =
          !order.equals("queued") ? 70_000 : i % 10 == 0 ? 3_000_000 : i % 3 == 0 ? 100 : 70_000;
      files.add(new WorkloadFile("f" + i, size));
    }
    server.submit("data", files);
    Listing.awaitCount(server, "queued", 30);

    assertThat(queue.expedite(List.of("f17")).message()).isEqualTo("Expedited 1 file.");
    queue.resume();
    Listing.awaitCount(server, "sent", 30);

    List<String> expected = new ArrayList<>(Listing.names(files));
    if (order.equals("newest")) {
      Collections.reverse(expected);
    }
    expected.remove("f17");
    expected.add(0, "f17");
    List<JsonNode> sent = new ArrayList<>(Listing.files(server));
    sent.sort(Comparator.comparingLong(line -> line.get("number").asLong()));
    assertThat(Listing.field(sent, "name")).isEqualTo(expected);
    assertThat(queue.expedite(List.of("f1")).message()).contains("Too late for 1 file");
  }

  private QueueControl start(Node server) throws IOException {
    return bed.keep(Sender.start(Settings.fromFile(server.config()))).queue("data");
  }

  /** Files that are in the inbox at the next start are found together. */
  private static void pauseAndStop(Node server) throws Exception {
    try (Sender sender = Sender.start(Settings.fromFile(server.config()))) {
      sender.queue("data").pause();
    }
  }

  private static void place(Node server, String name, String text) throws IOException {
    Files.move(
        Files.writeString(server.directory("").resolve("draft"), text),
        server.inbox("data").resolve(name));
  }

  private static boolean isPaused(Client station) {
    return station.snapshot().joined().stream()
        .flatMap(group -> group.streams().stream())
        .anyMatch(stream -> stream.isPaused());
  }

  private static Listing order(Node server, String order, String... patterns) throws IOException {
    List<String> arguments = new ArrayList<>(List.of("--channel", "data"));
    arguments.addAll(List.of(patterns));
    return Listing.run("queue " + order, server, arguments.toArray(String[]::new));
  }
}
