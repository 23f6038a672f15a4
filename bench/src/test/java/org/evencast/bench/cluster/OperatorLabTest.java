package org.evencast.bench.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.evencast.bench.lab.Browser;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Job;
import org.evencast.bench.lab.Lab;
import org.evencast.common.keys.KeyFiles;
import org.evencast.common.keys.KeyType;
import org.evencast.common.keys.OwnKey;
import org.evencast.probe.workload.WorkloadFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * What an operator does with a cluster: moves into it, looks at it from each node, and moves out.
 */
@Tag("lab")
class OperatorLabTest {
  private static final String[] CHANNEL = {
    "compress = true", "duplicates = '1 h'", "stations = '../site/site.pub'"
  };

  private Lab lab;
  private Daemon station;
  private final List<WorkloadFile> offered = new ArrayList<>();

  @Test
  void aServerMovesIntoAClusterAndBackInTheSameStream() throws IOException {
    try (Lab opened = Lab.open();
        Centre centre = new Centre(opened, true)) {
      lab = opened;
      Host site = lab.host("site");
      Host first = lab.host("a");
      KeyFiles.create(first.directory().resolve("centre.key"), OwnKey.generate(KeyType.SERVER));
      KeyFiles.create(site.directory().resolve("site.key"), OwnKey.generate(KeyType.STATION));
      station = Daemon.client(site, "key = 'site.key'", "trust = ['../a/centre.pub']").launch();
      Daemon lone = server(first, "8 Mb/s").start();
      station.awaitReady();
      deliver(lone, files("before", 20, 1000));
      stopInMidFile(lone, "first-archive");

      Daemon a = centre.join(server(first, "100 Mb/s"));
      assertThat(a.launch().job().awaitExit()).isOne();
      assertThat(a.job().log()).contains("move-state");
      assertThat(a.command("move-state", "--to", "cluster").awaitSuccess())
          .contains("1 channel, with 22 files")
          .doesNotContain("new stream");
      a.start();
      centre.awaitSending(a);
      Daemon b = centre.join(server(lab.host("b"), "8 Mb/s")).start();
      lab.awaitFiles(offered, station.incoming("data"));

      bothNodesGetTheSameFilesAndEachGoesOnce(a, b);
      aStandbyShowsTheCluster(b, centre);
      Job refused = a.command("move-state", "--to", "cluster");
      assertThat(refused.awaitExit()).isOne();

      aStandbysOrdersAreFollowedAndOutlastTheSender(a, b, centre);

      stopInMidFile(b, "second-archive");
      assertThat(a.command("move-state", "--to", "alone").awaitSuccess())
          .doesNotContain("new stream");
      lone = server(first, "100 Mb/s").start();
      lone.submit("data", files("before", 1, 1000));
      deliver(lone, files("after", 1, 1000));

      Daemon last = lone;
      int deliveries = offered.size() + 1; // One was resent.
      String all = "delivered +" + deliveries + " files";
      lab.await(
          "the receipts from every stage",
          () ->
              Pattern.compile(all)
                  .matcher(last.command("files", "--station", "site", "--sums").awaitSuccess())
                  .find());
      assertThat(lone.command("report").awaitSuccess())
          .containsPattern("site +data +\\d+ +[1-9]\\d+ +0 ");
      List<JsonNode> ledger = new ArrayList<>();
      for (String line :
          station
              .command("files", "--json")
              .awaitSuccess()
              .lines()
              .filter(line -> line.startsWith("{"))
              .toList()) {
        ledger.add(new ObjectMapper().readTree(line));
      }
      assertThat(ledger)
          .filteredOn(row -> row.get("state").asText().equals("delivered"))
          .hasSize(deliveries);
      assertThat(ledger)
          .filteredOn(row -> !row.get("state").asText().equals("delivered"))
          .extracting(row -> row.get("name").asText() + " " + row.get("state").asText())
          .containsExactly("wrong-0 withdrawn");
      assertThat(ledger.stream().map(row -> row.get("epoch").asLong()).distinct()).hasSize(1);
      assertThat(a.job().log() + b.job().log())
          .doesNotContain(centre.database.primary().password(), centre.bucket.minio.secretKey());
    }
  }

  private void bothNodesGetTheSameFilesAndEachGoesOnce(Daemon a, Daemon b) {
    for (WorkloadFile file :
        Stream.concat(files("small", 30, 1000).stream(), files("large", 5, 200_000).stream())
            .toList()) {
      offered.add(file);
      a.submit("data", List.of(file));
      b.submit("data", List.of(file));
    }
    lab.await(
        "the duplicates",
        () -> a.metric("files_duplicate_total") + b.metric("files_duplicate_total") == 35);
    lab.awaitFiles(offered, station.incoming("data"));
  }

  private void aStandbyShowsTheCluster(Daemon standby, Centre centre) throws IOException {
    Job files = standby.command("files", "--sums");
    Job status = standby.command("status");
    Job report = standby.command("report");
    assertThat(files.awaitSuccess())
        .containsPattern("duplicate +35")
        .contains("a sending, b standby");
    assertThat(status.awaitSuccess())
        .containsPattern("a +sending")
        .containsPattern("b \\(this one\\) +standby")
        .contains("Node a sends", "the settings of node a differ from this one's: rate");
    assertThat(report.awaitSuccess()).containsPattern("site +data +\\d+ +[1-9]\\d+ +0 ");
    assertThat(standby.job().log()).contains("the settings of node a differ");
    assertThat(standby.metric("nodes_differing")).isOne();
    assertThat(standby.metric("standbys")).isOne();
    try (Browser browser = new Browser(standby.host())) {
      browser.open("http://127.0.0.1:8470/");
      browser.awaitText("#nodes", "sending");
      browser.type("#files input", "large-0"); // It may not be among the latest.
      browser.awaitText("#files", "large-0");
      assertThat(browser.text("#answers")).contains("Standing by");
      browser.emulate(1280, 900, "light");
      browser.screenshot(Path.of("target/pages/standby.png"));
      assertThat(browser.complaints()).isEmpty();
      assertThat(browser.text("body")).doesNotContain(centre.database.primary().password());
    }
  }

  private void aStandbysOrdersAreFollowedAndOutlastTheSender(
      Daemon sender, Daemon standby, Centre centre) throws IOException {
    assertThat(order(standby, "pause").awaitSuccess()).contains("Paused.");
    standby.submit("data", files("wrong", 1, 1000));
    offered.addAll(standby.submit("data", files("held", 2, 1000)));
    lab.await("a backlog", () -> sender.metric("queue_files") == 3);
    Files.delete(station.incoming("data").resolve("large-0"));
    Job withdrawal = order(standby, "withdraw", "wrong-*");
    Job resending = order(standby, "resend", "large-0");
    assertThat(withdrawal.awaitSuccess()).contains("Withdrew 1 file.");
    assertThat(resending.awaitSuccess()).contains("Queued 1 file again.");

    sender.job().kill();
    centre.awaitSending(standby);
    lab.await("the dead node to be missed", () -> standby.metric("standbys") == 0);
    assertThat(standby.metric("paused")).isOne();
    assertThat(standby.metric("queue_files")).isEqualTo(4);
    assertThat(station.incoming("data").resolve("held-0")).doesNotExist();
    assertThat(order(standby, "resume").awaitSuccess()).contains("Resumed.");
    lab.awaitFiles(offered, station.incoming("data"));
  }

  private static Job order(Daemon node, String order, String... patterns) {
    return node.command(
        "queue " + order,
        Stream.concat(Stream.of("--channel", "data"), Stream.of(patterns)).toArray());
  }

  /** Leaves one file partly sent, and another in the queue. */
  private void stopInMidFile(Daemon sender, String name) throws IOException {
    double before = sender.metric("source_packets_total");
    offered.addAll(sender.submit("data", files(name, 1, 12_000_000)));
    lab.await("the archive to begin", () -> sender.metric("source_packets_total") > before + 500);
    WorkloadFile last = new WorkloadFile(name + "-companion", 2_000_000);
    offered.addAll(sender.submit("data", List.of(last)));
    lab.await("its companion to be queued", () -> sender.metric("queue_files") == 2);
    assertThat(sender.job().stop()).isZero();
  }

  private void deliver(Daemon fed, List<WorkloadFile> files) {
    offered.addAll(fed.submit("data", files));
    lab.awaitFiles(offered, station.incoming("data"));
  }

  private static List<WorkloadFile> files(String prefix, int count, long size) {
    return IntStream.range(0, count)
        .mapToObj(i -> new WorkloadFile(prefix + "-" + i, size))
        .toList();
  }

  private static Daemon server(Host host, String rate) {
    return Daemon.server(host, Centre.NAME, "rate = '" + rate + "'", "key = '../a/centre.key'")
        .channel("data", CHANNEL);
  }
}
