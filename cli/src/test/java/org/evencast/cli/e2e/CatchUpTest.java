package org.evencast.cli.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.evencast.cli.e2e.Listing.awaitCount;
import static org.evencast.cli.e2e.Listing.field;
import static org.evencast.cli.e2e.Listing.files;
import static org.evencast.cli.e2e.Listing.numbered;
import static org.evencast.cli.e2e.Testbed.until;

import java.io.IOException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.evencast.cli.e2e.Middlebox.Mode;
import org.evencast.client.core.ClientCounter;
import org.evencast.client.daemon.Client;
import org.evencast.client.daemon.ClientOptions;
import org.evencast.client.ledger.CauseTexts;
import org.evencast.probe.workload.WorkloadFile;
import org.evencast.server.daemon.Server;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class CatchUpTest {
  private static final String SERVICE = "catch-up = '127.0.0.1:0'";

  @RegisterExtension final Testbed bed = new Testbed();

  private Node server;
  private Server sender;

  @Test
  void aStationThatWasDownEndsWithEveryFileOnce() throws IOException {
    start();
    Node client = bed.client("north");
    List<WorkloadFile> files = new ArrayList<>(numbered("small", 300, 100));
    files.addAll(numbered("large", 40, 300_000));
    files.addAll(numbered("empty", 1, 0));
    passWhileDown(client, files);
    bed.awaitStatus(files.size() + 1);

    Client station = client.startClient();

    bed.awaitFiles(files, client.incoming("data"));
    awaitCount(client, "delivered", files.size() + 1);
    assertThat(station.snapshot().deliveredFiles()).isEqualTo(files.size());
    assertThat(station.snapshot().total(ClientCounter.BYTES))
        .as("bytes by multicast")
        .isLessThan(2_000_000);
    until("staging to be free", () -> station.snapshot().stagingBytes() == 0);
  }

  @ParameterizedTest
  @EnumSource(names = {"FAITHFUL", "IGNORES_RANGES"})
  @Tag("lab")
  void fetchesOnlyTheBlocksThatItLacksWhereRangesWork(Mode mode) throws IOException {
    start("parity = '0%'");
    Middlebox box = middlebox(mode);
    Node client = bed.client("north", "nack = false", box.setting());
    AtomicInteger packets = new AtomicInteger();
    client.startClient(new ClientOptions().induceLoss(() -> packets.incrementAndGet() % 2000 == 0));

    bed.awaitFiles(server.submit("data", numbered("big", 1, 8_000_000)), client.incoming("data"));

    if (mode == Mode.FAITHFUL) {
      assertThat(box.bytes.get()).isBetween(1L, 4_000_000L);
    } else {
      assertThat(box.bytes).hasValue(8_000_000);
    }
  }

  @Test
  @Tag("lab")
  void recordsWhatRetentionTookWhileItWasAway() throws IOException {
    start("retain = '200 ms'");
    Node client = bed.client("north");
    passWhileDown(client, numbered("file", 30, 300_000));
    until("retention to pass", () -> Testbed.list(server.directory("state")).size() < 10);

    Child station = client.spawn().awaitOutput("missed");

    awaitCount(client, "lost", 30);
    assertThat(field(files(client, "--state", "lost"), "cause"))
        .containsOnly(CauseTexts.RETENTION_PASSED);
    assertThat(station.output().lines().filter(line -> line.contains("missed")))
        .allMatch(line -> line.endsWith(CauseTexts.RETENTION_PASSED));
    assertThat(Listing.run("refetch", client).err()).contains("no longer retains the 30 files");
  }

  @ParameterizedTest
  @EnumSource(names = {"REDIRECTS", "PADS"})
  @Tag("lab")
  void fallsBackOnNacksWhileTheServiceIsUnusable(Mode mode) throws IOException {
    start();
    Middlebox box = middlebox(mode);
    Node client = bed.client("north", box.setting());
    List<WorkloadFile> files = numbered("file", 20, 300_000);
    passWhileDown(client, files);

    Client station = client.startClient();

    until("the trouble", () -> station.snapshot().problems().toString().contains("catch-up"));
    bed.awaitFiles(files, client.incoming("data"));
    assertThat(station.snapshot().total(ClientCounter.NACKS)).isPositive();
    assertThat(box.followed).hasValue(0);
    box.mode = Mode.FAITHFUL;
    until("recovery", () -> station.snapshot().problems().isEmpty());
  }

  @Test
  @Tag("lab")
  void publishesNothingCorruptAndRefetchesOnceTheCacheIsMended() throws IOException {
    start();
    Middlebox box = middlebox(Mode.CORRUPTS);
    Node client = bed.client("north", "nack = false", box.setting());
    List<WorkloadFile> files = numbered("file", 1, 300_000);
    passWhileDown(client, files);

    client.startClient();
    awaitCount(client, "lost", 1);
    assertThat(field(files(client, "--state", "lost"), "cause"))
        .containsOnly(CauseTexts.HASH_MISMATCH);
    assertThat(client.incoming("data").resolve("file0")).doesNotExist();

    box.mode = Mode.FAITHFUL;
    assertThat(Listing.run("refetch", client).status()).isZero();
    bed.awaitFiles(files, client.incoming("data"));
  }

  @Test
  void aStationWithNoReturnPathLeavesTheAnnouncedServiceAlone() throws IOException {
    start();
    Node client = bed.client("north", "nack = false");
    passWhileDown(client, numbered("file", 2, 300_000));

    client.startClient();

    awaitCount(client, "lost", 2);
    assertThat(Testbed.list(client.incoming("data"))).containsExactly("first0");
  }

  @Test
  @Tag("lab")
  void aNewStationStartsFromTheOldestRetainedFileOnRequest() throws IOException {
    start();
    List<WorkloadFile> files = server.submit("data", numbered("file", 20, 300_000));
    awaitCount(server, "sent", 20);
    Node client = bed.client("north", "start = 'oldest'");

    client.startClient();

    bed.awaitFiles(files, client.incoming("data"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  @Tag("lab")
  void leavesABusyServiceAloneForAsLongAsItAsks(boolean byDate) throws IOException {
    start();
    Middlebox box = middlebox(Mode.BUSY);
    box.retryAfter =
        () ->
            byDate
                ? DateTimeFormatter.RFC_1123_DATE_TIME.format(
                    Instant.now().plusSeconds(7).atOffset(ZoneOffset.UTC))
                : "5";
    Node client = bed.client("north", "nack = false", box.setting());
    List<WorkloadFile> files = numbered("file", 1, 300_000);
    passWhileDown(client, files);
    client.startClient();
    bed.awaitFiles(files, client.incoming("data"));

    assertThat(box.asked.get(1).atNs() - box.asked.get(0).atNs()).isGreaterThan(5_000_000_000L);
  }

  private void start(String... channelSettings) throws IOException {
    server = bed.server(SERVICE).channel("data", channelSettings);
    sender = server.startServer();
  }

  private Middlebox middlebox(Mode mode) throws IOException {
    return bed.keep(new Middlebox(sender.catchUpAddress().orElseThrow().getPort(), mode));
  }

  private void passWhileDown(Node client, List<WorkloadFile> files) throws IOException {
    Client station = client.startClient();
    bed.awaitFiles(server.submit("data", numbered("first", 1, 100)), client.incoming("data"));
    station.close();
    server.submit("data", files);
    awaitCount(server, "sent", files.size() + 1);
  }
}
