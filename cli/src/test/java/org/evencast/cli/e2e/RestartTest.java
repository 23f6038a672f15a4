package org.evencast.cli.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.evencast.cli.e2e.DeliveryTest.file;
import static org.evencast.cli.e2e.Testbed.list;
import static org.evencast.cli.e2e.Testbed.until;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.evencast.client.daemon.Client;
import org.evencast.client.ledger.FileState;
import org.evencast.client.ledger.Ledger;
import org.evencast.client.ledger.LedgerRow;
import org.evencast.common.files.CrashPoints;
import org.evencast.common.host.SystemHost;
import org.evencast.common.metrics.Health;
import org.evencast.probe.workload.GeneratedContent;
import org.evencast.probe.workload.WorkloadFile;
import org.evencast.server.core.ServerCounter;
import org.evencast.server.daemon.Server;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RestartTest {
  private static final int SEGMENT = 1280;

  @RegisterExtension final Testbed bed = new Testbed();

  @ParameterizedTest
  @CsvSource({
    "staged, false",
    "verified, false",
    "flushed, true",
    "intended, false",
    "intended, true",
    "renamed, false",
    "renamed, true",
    "recorded, true"
  })
  @Tag("lab")
  void publishesEachFileOnceAfterACrashAtAnyStep(String step, boolean bundled) throws IOException {
    Node server = bed.server().channel("data");
    Node client = bed.client("north", "start = 'oldest'");
    Child doomed = client.spawn("-D" + CrashPoints.PROPERTY + "=client." + step);
    // Files that wait for the server's start are sure to share a bundle.
    List<WorkloadFile> files = server.submit("data", bundled ? small() : file("big", 1_500_000));
    server.startServer();
    assertThat(doomed.awaitExit()).isEqualTo(CrashPoints.EXIT_STATUS);
    List<String> taken = new ArrayList<>();
    consume(client.incoming("data"), files, taken);

    Client station = client.startClient();
    until("every file", () -> delivered(client) == files.size());
    station.close();

    consume(client.incoming("data"), files, taken);
    assertThat(taken)
        .containsExactlyInAnyOrderElementsOf(files.stream().map(WorkloadFile::name).toList());
    assertThat(client.directory("state/staging")).isEmptyDirectory();
  }

  @Test
  @Tag("lab")
  void resumesAfterAKillWithoutWhatItHadRecorded() throws IOException {
    Node server = bed.server("rate = '40 Mb/s'").channel("data", "parity = '0%'");
    Server sender = server.startServer();
    Node client = bed.client("north");
    Child station = client.spawn().awaitReady();
    List<WorkloadFile> files = server.submit("data", file("big", 20_000_000));
    until("most of the file", () -> sent(sender, ServerCounter.SOURCE_PACKETS) * SEGMENT > 14e6);
    station.kill();
    long recorded;
    try (Ledger ledger =
        Ledger.open(
            SystemHost.INSTANCE, client.directory("state"), 64_000_000, true, new Health())) {
      recorded =
          ledger.streams().get(0).partials().stream()
              .mapToLong(p -> p.blocks().count() * p.layout().blockLength(p.layout().blocks() - 1))
              .sum();
    }
    long repairsBefore = sent(sender, ServerCounter.REPAIR_PACKETS);

    client.startClient();

    bed.awaitFiles(files, client.incoming("data"));
    assertThat(recorded).isPositive();
    assertThat(sent(sender, ServerCounter.REPAIR_PACKETS) - repairsBefore)
        .isLessThan(20_000_000 / SEGMENT - recorded * 9 / 10);
  }

  @Test
  @Tag("lab")
  void addsTwoDamagedPassesUpAcrossARestart() throws IOException {
    Node server =
        bed.server("rate = '100 Mb/s'")
            .channel("data", "parity = '20%'", "repeat = 1", "repeat-after = '5 s'");
    Server sender = server.startServer();
    Node client = bed.client("north", "nack = false");
    Client first = client.startClient(DeliveryTest.losing(0.3));
    until("the stream", () -> !first.snapshot().streams().isEmpty());
    List<WorkloadFile> files = server.submit("data", file("big", 1_000_001));
    until("the first pass", () -> sent(sender, ServerCounter.SOURCE_PACKETS) > 1_000_000 / SEGMENT);
    until("its end", () -> first.snapshot().streams().get(0).idleNs() > 3e8);
    first.close();
    assertThat(client.incoming("data")).isEmptyDirectory();
    assertThat(list(client.directory("state/staging"))).anyMatch(name -> name.endsWith(".parity"));

    client.startClient(DeliveryTest.losing(0.2));

    bed.awaitFiles(files, client.incoming("data"));
  }

  @Test
  @Tag("lab")
  void refusesASecondDaemonOnTheSameState() throws IOException {
    Node client =
        bed.client("north", "announce = []").subscribe("a", "address = '" + bed.newGroup() + "'");
    client.startClient();

    Child second = client.spawn();

    assertThat(second.awaitExit()).isEqualTo(1);
    assertThat(second.output()).contains("in use by another daemon");
  }

  private static List<WorkloadFile> small() {
    List<WorkloadFile> files = new ArrayList<>();
    for (int i = 0; i < 30; i++) {
      files.add(new WorkloadFile("sub/small-" + i, 100L * i));
    }
    return files;
  }

  /** Takes away whatever has appeared, which must be whole. */
  private static void consume(Path directory, List<WorkloadFile> files, List<String> taken)
      throws IOException {
    for (String name : list(directory)) {
      WorkloadFile file = files.stream().filter(f -> f.name().equals(name)).findAny().orElseThrow();
      assertThat(GeneratedContent.matches(file, directory.resolve(name))).as(name).isTrue();
      Files.delete(directory.resolve(name));
      taken.add(name);
    }
  }

  private static long delivered(Node client) throws IOException {
    return client.ledger().stream()
        .filter(r -> r.state() == FileState.DELIVERED)
        .mapToLong(LedgerRow::count)
        .sum();
  }

  private static long sent(Server server, ServerCounter kind) {
    return server.snapshot().channel("data").count(kind);
  }
}
