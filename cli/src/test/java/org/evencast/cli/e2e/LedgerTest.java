package org.evencast.cli.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.evencast.cli.e2e.Listing.awaitCount;
import static org.evencast.cli.e2e.Listing.field;
import static org.evencast.cli.e2e.Listing.files;
import static org.evencast.cli.e2e.Listing.names;
import static org.evencast.cli.e2e.Listing.numbered;
import static org.evencast.cli.e2e.Testbed.until;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.evencast.client.daemon.Client;
import org.evencast.client.daemon.ClientOptions;
import org.evencast.client.ledger.CauseTexts;
import org.evencast.probe.workload.WorkloadFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What {@code files} and {@code refetch} make of real daemons. */
class LedgerTest {
  @RegisterExtension final Testbed bed = new Testbed();

  @Test
  @Tag("lab")
  void namesFilesWhoseEveryPacketWasLostWithNoReturnPath() throws IOException {
    Node server = bed.server().channel("data");
    server.startServer();
    Node client = bed.client("north", "nack = false");
    AtomicBoolean outage = new AtomicBoolean();
    client.startClient(new ClientOptions().induceLoss(outage::get));
    bed.awaitFiles(server.submit("data", numbered("before", 1, 100)), client.incoming("data"));

    outage.set(true);
    List<WorkloadFile> lost = new ArrayList<>(server.submit("data", numbered("small", 20, 100)));
    lost.addAll(server.submit("data", numbered("large", 2, 500_000)));
    awaitCount(server, "sent", 23);
    outage.set(false);

    until("their names", () -> files(client, "--state", "lost", "--name", "*").size() == 22);
    List<JsonNode> listed = files(client, "--state", "lost");
    assertThat(field(listed, "name")).containsExactlyInAnyOrderElementsOf(names(lost));
    assertThat(field(listed, "cause")).containsOnly(CauseTexts.PACKET_LOSS);
    assertThat(field(files(client, "--name", "large?", "--since", "1h"), "size"))
        .containsExactly("500000", "500000");
    assertThat(Listing.run("files", client).out()).containsPattern("total +23 files");
    assertThat(Listing.run("refetch", client).err()).contains("no way to ask");
  }

  @Test
  @Tag("lab")
  void theFeedResumesAfterItsCursor() throws IOException {
    Node server = bed.server().channel("data");
    server.startServer();
    Node client = bed.client("north");
    Client station = client.startClient();
    server.submit("data", numbered("early", 3, 100));
    awaitCount(client, "delivered", 3);
    station.close();
    List<JsonNode> early = files(client, "--after", "0");
    String cursor = early.get(1).get("cursor").asText();

    Child feed =
        bed.evencast("files", "-c", client.config(), "--json", "--follow", "--after", cursor);
    feed.awaitOutput("early");
    client.startClient();
    server.submit("data", numbered("laté", 1, 100));

    List<JsonNode> events = Listing.parse(feed.awaitOutput("laté0.*\n").output());
    assertThat(field(events, "name")).containsExactly(early.get(2).get("name").asText(), "laté0");
    assertThat(events.get(1).get("path").asText()).endsWith("incoming/data/laté0");
    assertThat(Listing.run("files", client, "--after", "99").err())
        .contains("not from this ledger");
  }

  @Test
  @Tag("lab")
  void prunedFilesStayInTheSumsAndTheFeedSaysSo() throws IOException {
    Node server = bed.server().channel("data");
    server.startServer();
    Node client = bed.client("north", "durable = false").table("[limits]", "database = '1 MB'");
    client.startClient();

    server.submit("data", numbered("n".repeat(200), 1500, 10));

    awaitCount(client, "delivered", 1500);
    assertThat(Listing.run("files", client, "--csv").err()).contains("only in the sums");
    Listing late = Listing.run("files", client, "--json", "--after", "1");
    assertThat(late.status()).isOne();
    assertThat(late.err()).contains("have been pruned");
    int pruned = Integer.parseInt(late.err().strip().replaceAll(".*up to (\\d+).*", "$1"));
    assertThat(files(client, "--after", "0")).hasSize(1500 - pruned);
  }

  @Test
  void bothEndsNameWhatMaxAgeExpired() throws IOException {
    Node server = bed.server("rate = '8 Mb/s'").channel("data", "max-age = '300 ms'");
    server.startServer();
    Node client = bed.client("north");
    client.startClient();

    server.submit("data", numbered("file", 40, 300_000));

    until("all to settle", () -> files(client, "--state", "delivered,expired").size() == 40);
    assertThat(field(files(client, "--state", "expired"), "name"))
        .isNotEmpty()
        .containsExactlyInAnyOrderElementsOf(field(files(server, "--state", "expired"), "name"));
  }

  @Test
  void refetchBringsANamedFileAgainByNackThoughTheDaemonWasDown() throws IOException {
    Node server = bed.server().channel("data");
    server.startServer();
    Node client = bed.client("north");
    Client station = client.startClient();
    List<WorkloadFile> sent = server.submit("data", numbered("file", 3, 100));
    awaitCount(client, "delivered", 3);
    station.close();
    for (String name : names(sent)) {
      Files.delete(client.incoming("data").resolve(name));
    }

    assertThat(Listing.run("refetch", client, "absent").status()).isOne();
    assertThat(Listing.run("refetch", client, "file1").out()).contains("Asked again for 1 file.");
    client.startClient();

    bed.awaitFiles(sent.subList(1, 2), client.incoming("data"));
    awaitCount(client, "delivered", 3);
    assertThat(Testbed.list(client.incoming("data"))).containsExactly("file1");
    assertThat(client.directory("state/refetch")).isEmptyDirectory();
  }

  @Test
  void refusesOptionsThatCannotWork() throws IOException {
    Node client = bed.client("north");
    Node server = bed.server().channel("data");

    assertThat(Listing.run("files", client, "--state", "sent").err())
        .contains("pending, delivered");
    assertThat(Listing.run("files", client, "--since", "soon").status()).isEqualTo(2);
    assertThat(Listing.run("files", server, "--follow").status()).isEqualTo(2);
    assertThat(Listing.run("refetch", server).status()).isEqualTo(2);
    assertThat(Listing.run("files", client).err()).contains("has the daemon run yet?");
  }
}
