package org.evencast.cli.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.evencast.cli.e2e.Listing.awaitCount;
import static org.evencast.cli.e2e.Listing.names;
import static org.evencast.cli.e2e.Listing.numbered;

import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import org.evencast.client.daemon.Client;
import org.evencast.client.daemon.ClientOptions;
import org.evencast.client.ledger.FileState;
import org.evencast.client.ledger.LedgerRow;
import org.evencast.client.settings.ClientSettings;
import org.evencast.probe.workload.WorkloadFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The waits are far longer than a test may last, so nothing here is let go by its timer. */
class InOrderTest {
  private static final String IN_ORDER = "in-order = '1 h'";

  @RegisterExtension final Testbed bed = new Testbed();

  @Test
  void anEpilogueStaysBehindSegmentsThatGetLaterNumbers() throws IOException {
    Node server = bed.server("rate = '40 Mb/s'", "catch-up = '127.0.0.1:0'").channel("data");
    Node lossy = bed.client("lossy").subscribe("*", IN_ORDER, "exclude = 'skipped'");
    Node unordered = bed.client("unordered");
    server.startServer();
    Random random = new Random(1);
    lossy.startClient(new ClientOptions().induceLoss(() -> random.nextInt(10) == 0));
    unordered.startClient();
    List<WorkloadFile> cycle = new ArrayList<>(numbered("prologue", 1, 100));
    cycle.addAll(numbered("segment", 6, 1_600_000));
    for (int i = 0; i < 10; i++) {
      cycle.add(new WorkloadFile("short" + i, 70_000));
      cycle.add(new WorkloadFile("note" + i, 100));
    }
    cycle.add(new WorkloadFile("epilogue", 100));
    cycle.add(new WorkloadFile("skipped", 70_000));
    cycle.add(new WorkloadFile("end", 0));
    // Written first, so that the server finds many at one look.
    List<Draft> drafts = new ArrayList<>();
    for (WorkloadFile file : cycle) {
      drafts.add(Draft.write(file, server.inbox("data")));
    }
    for (Draft draft : drafts) {
      draft.release();
    }

    awaitCount(unordered, "delivered", cycle.size());
    List<String> byNumber = unordered.ledger().stream().map(LedgerRow::name).toList();
    assertThat(byNumber).containsSubsequence("epilogue", "segment5");
    assertThat(published(unordered)).containsSubsequence("epilogue", "segment5");
    awaitCount(lossy, "delivered", cycle.size() - 1);
    assertThat(published(lossy))
        .isEqualTo(names(cycle).stream().filter(name -> !name.equals("skipped")).toList());

    Node late = bed.client("late", "start = 'oldest'").subscribe("*", IN_ORDER);
    late.startClient();
    awaitCount(late, "delivered", cycle.size());
    assertThat(published(late)).as("by catch-up").isEqualTo(names(cycle));
  }

  @Test
  void whatWaitsOutlastsAKillAndAStopWithNoReturnPath() throws Exception {
    Node server = bed.server("rate = '2 Mb/s'").channel("data");
    Node client = bed.client("north", "nack = false").subscribe("*", IN_ORDER);
    server.startServer();
    Child first = client.spawn();
    first.awaitReady();
    server.submit("data", numbered("endless", 1, 30_000_000));
    List<WorkloadFile> sent = new ArrayList<>(server.submit("data", numbered("epilogue", 1, 1000)));
    Testbed.until("a checkpoint", () -> smallCheckpoints(client) == 1);
    sent.addAll(server.submit("data", numbered("marker", 1, 0)));
    Testbed.until("both checkpoints", () -> smallCheckpoints(client) == 2);
    first.kill();

    Client second = client.startClient();
    Testbed.until("the stream", () -> !second.snapshot().streams().isEmpty());
    second.close();
    assertThat(client.incoming("data")).isEmptyDirectory();

    client
        .startClient()
        .apply(
            ClientSettings.load(
                client.withoutTables().subscribe("*", "in-order = '1 s'").config()));
    bed.awaitFiles(sent, client.incoming("data"));
  }

  @Test
  void waitingFilesNeverTakeTheRoomOfOthers() throws IOException {
    Node server = bed.server("rate = '4 Mb/s'").channel("data");
    Node client =
        bed.client("north").subscribe("*", IN_ORDER).table("[limits]", "incomplete-files = 8");
    server.startServer();
    client.startClient();
    server.submit("data", numbered("endless", 1, 60_000_000));
    List<WorkloadFile> sent = server.submit("data", numbered("file", 10, 70_000));

    awaitCount(client, "delivered", 8);
    assertThat(published(client)).isEqualTo(names(sent.subList(0, 8)));
  }

  private static List<String> published(Node client) throws IOException {
    return client.ledger().stream()
        .filter(row -> row.state() == FileState.DELIVERED)
        .sorted(Comparator.comparingLong(LedgerRow::cursor))
        .map(LedgerRow::name)
        .toList();
  }

  private static long smallCheckpoints(Node client) throws IOException, SQLException {
    String url = "jdbc:sqlite:" + client.directory("state").resolve("ledger.db");
    try (Connection ledger = DriverManager.getConnection(url);
        Statement query = ledger.createStatement();
        ResultSet count = query.executeQuery("SELECT count(*) FROM partials WHERE size < 10000")) {
      return count.getLong(1);
    }
  }
}
