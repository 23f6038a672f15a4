package org.evencast.cli.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.evencast.cli.e2e.Testbed.until;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.evencast.api.Receiver;
import org.evencast.api.Settings;
import org.evencast.client.daemon.Client;
import org.evencast.client.ledger.CauseTexts;
import org.evencast.client.ledger.FileState;
import org.evencast.client.ledger.LedgerRow;
import org.evencast.client.settings.ClientSettings;
import org.evencast.probe.workload.WorkloadFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A station with {@code duplicates}, and real servers that send it the same files. */
class RedundantFeedsTest {
  private static final String ONE_DIRECTORY = "directory = 'incoming/all'";
  private static final String ONE_COPY = "duplicates = '1 h'";

  @RegisterExtension final Testbed bed = new Testbed();

  @Test
  void twoServersOfWhichOneIsKilledGiveEachFileOnce() throws Exception {
    Node east = bed.namedServer("east").channel("data");
    Node west = bed.namedServer("west").channel("data");
    Child doomed = east.spawn();
    west.startServer();
    Path handed = bed.directory("consumer").resolve("handed");
    String consume =
        "on-file = ['/bin/sh', '-c', 'rm \"$1\" && echo \"$2\" >>%s', '-', '{path}', '{name}']"
            .formatted(handed);
    Node client =
        bed.client("north", "start = 'oldest'").subscribe("*", ONE_DIRECTORY, ONE_COPY, consume);
    List<WorkloadFile> files =
        IntStream.range(0, 100)
            .mapToObj(i -> new WorkloadFile("f" + i, i % 10 == 0 ? 300_000 : 1000))
            .toList();
    List<String> heard = new CopyOnWriteArrayList<>();
    Receiver receiver =
        bed.keep(
            Receiver.start(Settings.fromFile(client.config()), file -> heard.add(file.name())));
    doomed.awaitReady();

    // The first files come from both at once. The next have been consumed when their copies come.
    for (WorkloadFile file : files.subList(0, 25)) {
      east.submit("data", List.of(file));
      west.submit("data", List.of(file));
    }
    east.submit("data", files.subList(25, 50));
    awaitSettled(client, 75);
    until("50 commands", () -> Files.exists(handed) && Files.readAllLines(handed).size() >= 50);
    doomed.kill();
    west.submit("data", files.subList(25, 100));
    awaitSettled(client, 150);
    until("100 commands", () -> Files.readAllLines(handed).size() >= 100);
    receiver.close();

    assertThat(Files.readAllLines(handed))
        .containsExactlyInAnyOrderElementsOf(Listing.names(files));
    assertThat(heard).containsExactlyInAnyOrderElementsOf(Listing.names(files));
    assertThat(client.incoming("all")).isEmptyDirectory();
    assertThat(Listing.count(client, "delivered")).isEqualTo(100);
    assertThat(Listing.field(Listing.files(client, "--state", "filtered"), "cause"))
        .hasSize(50)
        .containsOnly(CauseTexts.DUPLICATE);
  }

  @Test
  void aCompressedCopyIsADuplicateWhileAReloadHasTheKeySet() throws IOException {
    Node server = bed.server().channel("plain").channel("packed", "compress = true");
    server.startServer();
    Node client = bed.client("north", "start = 'oldest'").subscribe("*", ONE_DIRECTORY);
    Client station = client.startClient();
    int settled = 0;

    for (String setting : List.of("", ONE_COPY, "")) {
      client.withoutTables().subscribe("*", ONE_DIRECTORY, setting);
      assertThat(station.apply(ClientSettings.load(client.config()))).isEmpty();
      for (String channel : List.of("plain", "packed")) {
        for (int size : new int[] {5000, 2_000_000}) {
          Path draft = Files.writeString(server.directory("").resolve("draft"), "a".repeat(size));
          Files.move(draft, server.inbox(channel).resolve("text-" + size));
        }
        settled += 2;
        awaitSettled(client, settled);
      }
    }

    assertThat(client.ledger())
        .filteredOn(row -> row.state() != FileState.DELIVERED)
        .extracting(LedgerRow::cause)
        .containsExactly(CauseTexts.DUPLICATE, CauseTexts.DUPLICATE);
  }

  private static void awaitSettled(Node client, int files) {
    until(
        files + " settled files",
        () -> client.ledger().stream().filter(row -> row.state().isSettled()).count() == files);
  }
}
