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
import java.util.ArrayList;
import java.util.List;
import org.evencast.client.daemon.Client;
import org.evencast.client.ledger.FileState;
import org.evencast.client.ledger.LedgerRow;
import org.evencast.probe.workload.WorkloadFile;
import org.evencast.server.core.ServerCounter;
import org.evencast.server.daemon.Server;
import org.evencast.wire.StreamId;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A server whose state is older than what its stations have seen, and one whose state is not. */
class BackInTimeTest {
  @RegisterExtension final Testbed bed = new Testbed();

  private final List<String> serverSettings = new ArrayList<>(List.of("settle = '500 ms'"));
  private final List<String> stationSettings = new ArrayList<>();
  private final List<String> channelSettings = new ArrayList<>();
  private String group;
  private Node server;
  private Node client;

  private void prepare(String access, boolean returnPath) throws IOException {
    group = bed.newGroup();
    channelSettings.add("address = '" + group + "'");
    stationSettings.add("nack = " + returnPath);
    if (!access.equals("open")) {
      String hub = keygen(bed, "hub");
      serverSettings.add(key(hub));
      stationSettings.add(trust(hub));
    }
    if (access.equals("restricted")) {
      String north = keygen(bed, "north", "--station");
      channelSettings.add("stations = '" + north + ".pub'");
      stationSettings.add(key(north));
    }
    server =
        bed.server(serverSettings.toArray(String[]::new))
            .channel("data", channelSettings.toArray(String[]::new));
    client = bed.client("north", stationSettings.toArray(String[]::new));
  }

  /** Starts the server, and waits until the station follows its current stream. */
  private Server startFor(Client station) throws IOException {
    Server sender = server.startServer();
    StreamId id = sender.snapshot().channel("data").stream();
    until(
        "the stream",
        () -> station.snapshot().streams().stream().anyMatch(stream -> stream.id().equals(id)));
    return sender;
  }

  private void deliver(String prefix, int count) throws IOException {
    bed.awaitFiles(server.submit("data", numbered(prefix, count, 70_000)), client.incoming("data"));
  }

  private void passUnheard(List<WorkloadFile> files) throws IOException {
    long before = Listing.count(server, "sent");
    server.submit("data", files);
    Listing.awaitCount(server, "sent", before + files.size());
  }

  /**
   * A server that has been away for long, or has rebooted, has no witness. Nor has a moved
   * directory.
   */
  private void loseWitness() throws IOException {
    Files.move(server.directory("state"), server.directory("").resolve("moved"));
    Files.createSymbolicLink(server.directory("").resolve("state"), Path.of("moved"));
  }

  private List<FileState> states() throws IOException {
    return client.ledger().stream().map(LedgerRow::state).toList();
  }

  @ParameterizedTest
  @CsvSource({"open, false", "signed, false", "restricted, true"})
  void newFilesArriveAfterARestore(String access, boolean returnPath) throws IOException {
    prepare(access, returnPath);
    Client station = client.startClient();
    Server sender = startFor(station);
    deliver("before", 2);
    Listing.awaitCount(server, "sent", 2);
    sender.close();
    server.backUp();
    sender = startFor(station);
    deliver("forgotten", 5);
    sender.close();

    server.restore();
    startFor(station);
    deliver("after", 3);

    Listing.awaitCount(client, "delivered", 10);
    assertThat(states()).containsOnly(FileState.DELIVERED);
    assertThat(
            Listing.files(client).stream()
                .map(file -> file.get("epoch") + " " + file.get("number")))
        .doesNotHaveDuplicates();
    assertThat(station.problems()).isEmpty();
  }

  @Test
  @Tag("lab")
  void aStationThatWasDownOverARestoreGetsWhatIsNewAndSaysWhatItCannotKnow() throws IOException {
    serverSettings.add("catch-up = '127.0.0.1:0'");
    prepare("signed", true);
    Client station = client.startClient();
    Server sender = startFor(station);
    deliver("before", 1);
    station.close();
    sender.close();
    server.backUp();
    sender = server.startServer();
    passUnheard(numbered("forgotten", 3, 70_000));
    sender.close();
    server.restore();
    server.startServer();
    List<WorkloadFile> files = numbered("after", 20, 70_000);
    passUnheard(files);

    client.startClient();

    bed.awaitFiles(files, client.incoming("data"));
    assertThat(Listing.field(Listing.files(client, "--state", "unknown"), "cause"))
        .singleElement()
        .asString()
        .contains("unknown");
    assertThat(Listing.run("files", client).out()).contains("[any number of files]");
  }

  @Test
  void aStationThatWasDownWhileTheDatabaseWasLostDoesTheSame() throws IOException {
    serverSettings.add("catch-up = '127.0.0.1:0'");
    prepare("open", true);
    Client station = client.startClient();
    Server sender = startFor(station);
    deliver("before", 1);
    station.close();
    sender.close();
    Files.delete(server.directory("state").resolve("server.db"));
    server.startServer();
    List<WorkloadFile> files = numbered("after", 10, 70_000);
    server.submit("data", files);
    until("their passes", () -> Listing.count(server, "sent") >= 10);

    client.startClient();

    bed.awaitFiles(files, client.incoming("data"));
    assertThat(states()).containsOnlyOnce(FileState.UNKNOWN);
  }

  @ParameterizedTest
  @CsvSource({"true", "false"})
  @Tag("lab")
  void aRestartResumesAndRepeatsNothing(boolean witnessed) throws IOException {
    serverSettings.add("rate = '8 Mb/s'");
    prepare("signed", true);
    Client station = client.startClient();
    Server first = startFor(station);
    deliver("done", 1);
    Files.delete(client.incoming("data").resolve("done0"));
    List<WorkloadFile> files =
        new ArrayList<>(server.submit("data", numbered("big", 1, 6_400_000)));
    until("half of it", () -> Keyed.count(first, ServerCounter.SOURCE_PACKETS) > 2500);
    first.close();
    if (!witnessed) {
      loseWitness();
    }

    Server second = server.set("rate = '40 Mb/s'").startServer();
    files.addAll(server.submit("data", numbered("next", 1, 1000)));

    bed.awaitFiles(files, client.incoming("data"));
    assertThat(Testbed.list(client.incoming("data"))).containsOnly("big0", "next0");
    assertThat(Keyed.count(second, ServerCounter.SOURCE_PACKETS)).isLessThan(4000);
    assertThat(Listing.field(Listing.files(client), "epoch").stream().distinct())
        .hasSize(witnessed ? 1 : 2);
  }

  @ParameterizedTest
  @CsvSource({"open, true", "restricted, true", "signed, false"})
  @Tag("lab")
  void aStationThatWasDownOverARebootGetsTheFilesOfEachStream(String access, boolean catchUp)
      throws IOException {
    serverSettings.add(catchUp ? "catch-up = '127.0.0.1:0'" : "");
    prepare(access, true);
    Client station = client.startClient();
    Server sender = startFor(station);
    deliver("before", 1);
    station.close();
    List<WorkloadFile> files = new ArrayList<>(numbered("old", 20, 70_000));
    passUnheard(files);
    sender.close();
    loseWitness();
    server.startServer();
    passUnheard(numbered("new", 20, 70_000));
    files.addAll(numbered("new", 20, 70_000));

    client.startClient();

    bed.awaitFiles(files, client.incoming("data"));
    Listing.awaitCount(client, "delivered", 41);
    assertThat(states()).doesNotContain(FileState.LOST);
  }

  @Test
  @Tag("lab")
  void aNewStationStartsNowThoughEarlierStreamsAreOnTheAir() throws IOException {
    prepare("open", true);
    Server sender = server.startServer();
    passUnheard(numbered("old", 2, 70_000));
    sender.close();
    loseWitness();
    Server second = server.startServer();
    passUnheard(numbered("older-than-the-station", 2, 70_000));
    long heartbeats = Keyed.count(second, ServerCounter.CONTROL_PACKETS);
    until(
        "a later mark", () -> Keyed.count(second, ServerCounter.CONTROL_PACKETS) > heartbeats + 12);

    Client station = client.startClient();
    until("both streams", () -> station.snapshot().streams().size() == 2);
    deliver("new", 1);

    Listing.awaitCount(client, "delivered", 1);
    assertThat(states()).containsExactly(FileState.DELIVERED);
  }

  @ParameterizedTest
  @CsvSource({"signed", "restricted"})
  @Tag("lab")
  void theFirstServerIsBelievedAfterABriefSpare(String access) throws IOException {
    standIn(access, false);
  }

  @Tag("lab") // Waits until the station has given the first stream up.
  @ParameterizedTest
  @CsvSource({"open", "signed", "restricted"})
  void theFirstServerIsBelievedAfterALongSpare(String access) throws IOException {
    standIn(access, true);
  }

  private void standIn(String access, boolean forLong) throws IOException {
    serverSettings.add("rate = '4 Mb/s'");
    prepare(access, true);
    Tap tap = bed.keep(new Tap(group));
    Client station = client.startClient();
    Server first = startFor(station);
    deliver("before", 1);
    List<byte[]> recording = tap.heard();
    List<WorkloadFile> queued = server.submit("data", numbered("queued", 4, 2_000_000));
    until("the first of them", () -> Listing.count(client, "pending") > 0);
    first.close();
    server.set("state = 'spare'").set("rate = '100 Mb/s'");
    Server spare = startFor(station);
    deliver("spare", 1);
    if (forLong) {
      until("a loss", () -> states().contains(FileState.LOST));
    }
    spare.close();

    Server returned = server.set("state = 'state'").startServer();

    bed.awaitFiles(queued, client.incoming("data"));
    Listing.awaitCount(client, "delivered", 6);
    station.close();
    Client restarted = client.startClient();
    deliver("after", 1);
    assertThat(restarted.problems()).isEmpty();
    if (access.equals("signed") && forLong) {
      returned.close();
      restarted.close();
      assertThatItIsRefused(recording, tap);
    }
  }

  private void assertThatItIsRefused(List<byte[]> recording, Tap tap) throws IOException {
    Client station =
        client.withoutTables().subscribe("data", "address = '" + group + "'").startClient();
    until(
        "a loud refusal",
        () -> {
          tap.play(recording);
          return station.problems().toString().contains("a recording is being played");
        });
  }
}
