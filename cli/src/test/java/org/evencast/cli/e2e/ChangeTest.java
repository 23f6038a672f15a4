package org.evencast.cli.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.evencast.cli.e2e.DeliveryTest.file;
import static org.evencast.cli.e2e.Testbed.list;
import static org.evencast.cli.e2e.Testbed.until;

import java.io.IOException;
import java.util.List;
import org.evencast.client.daemon.Client;
import org.evencast.client.ledger.FileState;
import org.evencast.client.settings.ClientSettings;
import org.evencast.probe.workload.WorkloadFile;
import org.evencast.server.daemon.Server;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What changes under a running station. */
class ChangeTest {
  @RegisterExtension final Testbed bed = new Testbed();

  static void awaitReceived(Client station, long bytes) {
    until(
        bytes + " bytes",
        () -> station.snapshot().streams().stream().anyMatch(s -> s.receivedBytes() > bytes));
  }

  @Test
  @Tag("lab")
  void leavesNothingBehindWhenASubscriptionIsRemovedMidFile() throws IOException {
    Node server = bed.server("rate = '20 Mb/s'").channel("a").channel("b");
    server.startServer();
    Node client = bed.client("north").subscribe("a");
    Client station = client.startClient();
    server.submit("a", file("big", 100_000_000));
    awaitReceived(station, 500_000);

    client.withoutTables().subscribe("b");
    station.subscribe(ClientSettings.load(client.config()).subscriptions());

    bed.awaitFiles(server.submit("b", file("next", 1000)), client.incoming("b"));
    until("an empty staging", () -> list(client.directory("state/staging")).isEmpty());
    until("a closed account", () -> client.ledger().stream().allMatch(r -> r.state().isSettled()));
    assertThat(client.ledger().get(0).state()).isEqualTo(FileState.LOST);
    assertThat(client.incoming("a")).isEmptyDirectory();
    assertThat(station.snapshot().joined())
        .extracting(group -> group.channel())
        .containsExactly("b");
  }

  @Test
  void sendsLaterFilesToANewDirectory() throws IOException {
    Node server = bed.server().channel("a");
    server.startServer();
    Node client = bed.client("north");
    Client station = client.startClient();
    bed.awaitFiles(server.submit("a", file("before", 10)), client.incoming("a"));

    client.withoutTables().subscribe("a", "directory = 'elsewhere'");
    station.subscribe(ClientSettings.load(client.config()).subscriptions());

    bed.awaitFiles(server.submit("a", file("after", 10)), client.directory("elsewhere"));
    assertThat(list(client.directory("elsewhere"))).containsExactly("after");
  }

  @Test
  @Tag("lab")
  void followsAChannelToAnotherGroupMidFile() throws IOException {
    Node server = bed.server("rate = '40 Mb/s'").channel("a");
    Server sender = server.startServer();
    Node client = bed.client("north");
    Client station = client.startClient();
    List<WorkloadFile> files = server.submit("a", file("big", 10_000_000));
    awaitReceived(station, 2_000_000);
    sender.close();
    String moved = bed.newGroup();

    server.withoutTables().channel("a", "address = '" + moved + "'").startServer();

    bed.awaitFiles(files, client.incoming("a"));
    assertThat(station.snapshot().joined())
        .singleElement()
        .extracting(g -> g.address().toString())
        .isEqualTo(moved);
  }
}
