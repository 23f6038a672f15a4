package org.evencast.cli.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.evencast.cli.e2e.FrozenWireTest.assertArrived;
import static org.evencast.cli.e2e.Testbed.until;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.stream.LongStream;
import org.evencast.api.Sender;
import org.evencast.api.Settings;
import org.evencast.cli.command.Main;
import org.evencast.common.files.PermissionLine;
import org.evencast.probe.capture.CaptureReader;
import org.evencast.wire.Nack;
import org.evencast.wire.Report;
import org.evencast.wire.WireException;
import org.evencast.wire.receipts.FileOutcome;
import org.evencast.wire.receipts.JournalReader;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Every later version must read what release 2 wrote. Never change the fixtures to suit it. */
class FrozenReleaseTwoTest {
  private static final Path V2 = Path.of("src/test/resources/v2");
  private static final int CHANNEL_PORT = 4701;

  @RegisterExtension final Testbed bed = new Testbed();

  @Test
  void readsTheSamplesAndEveryNewKey() {
    assertThat(check("server.toml")).contains("Channel seviri");
    assertThat(check("client.toml")).contains("incoming/{channel}");
    assertThat(check("relay.toml")).contains("serves 239.255.77.0/24");
    assertThat(check("new-keys-server.toml"))
        .contains("s3://products/evencast/", "go once in 1 h", "at most 46 kb/s");
    assertThat(check("new-keys-client.toml"))
        .contains(
            "a loss waits 2 min",
            "uploaded to s3://archive/{channel}",
            "WIS2",
            "except test-*",
            "up to 10 s",
            "hrit/{platform!l}");
  }

  @Test
  void readsAListOfPermissions() throws IOException {
    assertThat(Files.readAllLines(V2.resolve("permissions")))
        .map(PermissionLine::parse)
        .containsExactly(
            new PermissionLine("tree", true, PosixFilePermissions.fromString("rwxr-x---")),
            new PermissionLine(
                "tree/empty dir", true, PosixFilePermissions.fromString("rwx------")),
            new PermissionLine("tree/run.sh", false, PosixFilePermissions.fromString("rwxr-xr-x")));
  }

  @Test
  void readsTheReceiptsInAStationsReports() throws IOException, WireException {
    Map<Long, FileOutcome> outcomes = new TreeMap<>();
    JournalReader journal = new JournalReader();
    for (byte[] datagram : captured(port -> true)) {
      Report report =
          Nack.isNack(datagram, 0, datagram.length)
              ? Nack.decode(datagram, 0, datagram.length).report()
              : null;
      if (report != null && report.receipts() != null) {
        journal.read(
            report.receipts().entries(),
            new JournalReader.Visitor() {
              @Override
              public void settled(
                  long epoch, FileOutcome outcome, long timeMs, long from, long to) {
                LongStream.range(from, to).forEach(file -> outcomes.put(file, outcome));
              }
            });
      }
    }
    assertThat(outcomes)
        .containsOnlyKeys(0L, 1L, 2L, 3L, 4L, 5L)
        .containsEntry(2L, FileOutcome.DELIVERED)
        .containsEntry(3L, FileOutcome.WITHDRAWN);
  }

  @Test
  void aStationFollowsTheRecordingThroughBothStreams() throws IOException {
    String group = bed.newGroup();
    Node north =
        bed.client("north", "nack = false", "start = 'oldest'")
            .subscribe("*", "address = '" + group + "'");
    Tap tap = bed.keep(new Tap(group));
    north.startClient();
    List<byte[]> recording = captured(port -> port == CHANNEL_PORT);

    // A replay gives the station no time to open a stream before its first files.
    until(
        "every file",
        Duration.ofMillis(500),
        () -> {
          tap.play(recording);
          return Listing.count(north, "delivered") == 5 && Listing.count(north, "withdrawn") == 1;
        });
    assertArrived(north.incoming("open"), "news/b.txt", 200);
    assertArrived(north.incoming("open"), "text.bin", 100_000);
    assertArrived(north.incoming("open"), "after.txt", 300);
  }

  @Test
  @Tag("lab")
  void bothDaemonsKeepTheirRecordsAndFinishTheirWork() throws Exception {
    Path root = restore();
    String server = root.resolve("server.toml").toString();
    String client = root.resolve("client.toml").toString();
    assertThat(run("files", "-c", server))
        .containsPattern("duplicate .* text.bin")
        .containsPattern("queued .* waiting.bin");
    assertThat(run("files", "-c", server, "--station", "north"))
        .containsPattern("delivered .* after.txt");
    for (String end : List.of(server, client)) {
      assertThat(
              run("report", "-c", end, "--since", "2027-01-01", "--until", "2027-01-02", "--json"))
          .contains("\"sent\":6,\"delivered\":5,", "\"withdrawn\":1");
    }
    assertThat(run("outbox", "list", "-c", client, "--target", "mqtt*", "--json")).hasLineCount(5);

    run("outbox", "retry", "-c", client, "--target", "on-file");
    bed.evencast("client", "-c", "client.toml").awaitReady();
    try (Sender sender = Sender.start(Settings.fromFile(Path.of(server)))) {
      assertThat(sender.queue("open").resume().message()).isEqualTo("Resumed.");
      Path handed = root.resolve("handed");
      until("the commands", () -> Files.exists(handed) && Files.readAllLines(handed).size() == 2);
      assertThat(Files.readAllLines(handed)).containsExactlyInAnyOrder("news/b.txt", "waiting.bin");
    }
    assertArrived(root.resolve("incoming/open"), "waiting.bin", 100_001);
  }

  /** Only the groups change, and the broker's port stays one at which nothing listens. */
  private Path restore() throws IOException, InterruptedException {
    Path root = bed.directory("");
    Process tar =
        new ProcessBuilder(
                "tar", "-xzf", V2.resolve("state.tar.gz").toString(), "-C", root.toString())
            .start();
    assertThat(tar.waitFor()).isZero();
    Frozen.keys(root);
    String group = bed.newGroup();
    for (Path file : List.of(root.resolve("server.toml"), root.resolve("client.toml"))) {
      Files.writeString(
          file,
          Files.readString(file)
              .replace("239.255.77.1:4700", bed.announce())
              .replace("239.255.77.2:4701", group));
    }
    Path onFile = Files.writeString(root.resolve("on-file"), "#!/bin/sh\necho $1 >>handed\n");
    assertThat(onFile.toFile().setExecutable(true)).isTrue();
    return root;
  }

  private static List<byte[]> captured(IntPredicate port) throws IOException {
    List<byte[]> datagrams = new ArrayList<>();
    CaptureReader.read(
        V2.resolve("wire.pcap"),
        datagram -> {
          if (port.test(datagram.destination().getPort())) {
            byte[] bytes = new byte[datagram.payload().remaining()];
            datagram.payload().get(bytes);
            datagrams.add(bytes);
          }
        });
    return datagrams;
  }

  private static String check(String name) {
    return run("check", "-c", V2.resolve("config/" + name).toString());
  }

  private static String run(String... arguments) {
    StringWriter out = new StringWriter();
    int status =
        Main.commandLine(arguments)
            .setOut(new PrintWriter(out))
            .setErr(new PrintWriter(out))
            .execute(arguments);
    assertThat(status).as("%s", out).isZero();
    return out.toString();
  }
}
