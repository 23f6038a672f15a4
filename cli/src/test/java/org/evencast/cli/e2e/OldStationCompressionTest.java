package org.evencast.cli.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.evencast.cli.e2e.Testbed.until;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.evencast.client.ledger.CauseTexts;
import org.evencast.server.core.ServerCounter;
import org.evencast.server.daemon.Server;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The real release 1 on a channel that compresses, which it cannot follow. */
@Tag("lab")
class OldStationCompressionTest {
  enum Way {
    NO_RETURN_PATH,
    NACKS,
    /** It starts when all has been sent, and so leaves everything to catch-up. */
    CATCH_UP
  }

  private static final int LARGE_FILES = 18;
  private static final int SMALL_FILES = 30;
  private static final int LARGE_BYTES = 100_000;

  @RegisterExtension final Testbed bed = new Testbed();

  private final Originals files = new Originals();

  @ParameterizedTest
  @EnumSource
  void recordsCompressedFilesAsLostStopsAskingAndGetsTheOthers(Way way) throws IOException {
    Node server =
        (way == Way.CATCH_UP ? bed.server("catch-up = '127.0.0.1:0'") : bed.server())
            .set("settle = '1 s'")
            .channel("data", "compress = true");
    files.compressible(server.inbox("data"), "large", LARGE_FILES, LARGE_BYTES);
    files.compressible(server.inbox("data"), "small", SMALL_FILES, 5000);
    files.noise(server.inbox("data"), "noise-before", 2, LARGE_BYTES);
    Node client = bed.client("north", "start = 'oldest'", "nack = " + (way != Way.NO_RETURN_PATH));
    Child station = way == Way.CATCH_UP ? null : client.spawn(Release.ONE).awaitReady();
    Server sender = server.startServer();
    if (station == null) {
      Listing.awaitCount(server, "sent", LARGE_FILES + SMALL_FILES + 2);
      station = client.spawn(Release.ONE).awaitReady();
    }

    until(
        "the losses",
        Duration.ofSeconds(1),
        () -> count(lost(client)) == LARGE_FILES + SMALL_FILES);

    assertThat(Listing.field(lost(client), "cause")).containsOnly(CauseTexts.HASH_MISMATCH);
    assertThat(station.output()).contains("missed");
    long repairs = Keyed.count(sender, ServerCounter.REPAIR_PACKETS);
    String fetched = fetchedBytes(station);
    assertThat(repairs > 0).as("it asked by NACK").isEqualTo(way == Way.NACKS);
    assertThat(fetched.endsWith(" 0.0")).as(fetched).isEqualTo(way != Way.CATCH_UP);

    // Each heartbeat is an occasion to ask again.
    long heartbeats = Keyed.count(sender, ServerCounter.CONTROL_PACKETS);
    until(
        "ten more heartbeats",
        () -> Keyed.count(sender, ServerCounter.CONTROL_PACKETS) > heartbeats + 10);
    assertThat(Keyed.count(sender, ServerCounter.REPAIR_PACKETS)).isEqualTo(repairs);
    assertThat(fetchedBytes(station)).isEqualTo(fetched);

    files.noise(server.inbox("data"), "noise-after", 2, LARGE_BYTES);
    files.awaitOnly("noise", client.incoming("data"));
  }

  @Test
  void receiveNamesWhatItLacksAndBothCommandsFail() throws IOException {
    Path tree = bed.directory("tree");
    files.compressible(tree, "large", 1, LARGE_BYTES);
    files.noise(tree, "noise", 1, LARGE_BYTES);
    String group = bed.newGroup();
    Child receive =
        bed.evencast(
                Release.ONE, List.of("receive", bed.directory("out"), "--from", group, "-i", "lo"))
            .awaitReady();

    Child send =
        bed.evencast("send", tree, "--to", group, "-i", "lo", "--rate", "50Mb/s", "--compress");

    assertThat(receive.awaitExit()).isEqualTo(1);
    assertThat(receive.output()).contains("Missing: tree/large0");
    assertThat(send.awaitExit()).isEqualTo(1);
    files.awaitOnly("noise", bed.directory("out/tree"));
  }

  private List<JsonNode> lost(Node client) throws IOException {
    Child listing =
        bed.evencast(
            Release.ONE, List.of("files", "-c", client.config(), "--state", "lost", "--json"));
    assertThat(listing.awaitExit()).as(listing::toString).isZero();
    return Listing.parse(listing.output());
  }

  private static long count(List<JsonNode> rows) {
    return rows.stream().mapToLong(row -> row.path("count").asLong(1)).sum();
  }

  private static String fetchedBytes(Child station) throws IOException {
    return Keyed.metrics(station)
        .lines()
        .filter(line -> line.startsWith("evencast_client_catch_up_bytes_total"))
        .findFirst()
        .orElseThrow();
  }
}
