package org.evencast.cli.e2e;

import static java.util.Collections.nCopies;
import static org.assertj.core.api.Assertions.assertThat;
import static org.evencast.cli.e2e.Keyed.key;
import static org.evencast.cli.e2e.Keyed.keygen;
import static org.evencast.cli.e2e.Keyed.trust;
import static org.evencast.cli.e2e.Listing.numbered;
import static org.evencast.cli.e2e.Testbed.until;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.evencast.cli.status.StatusFinder;
import org.evencast.client.daemon.Client;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What a real server can say of its stations: their files, their month, and their absence. */
class ReceiptsTest {
  /** Each look reads the configuration and opens the database anew. */
  private static final Duration POLL = Duration.ofMillis(250);

  @RegisterExtension final Testbed bed = new Testbed();

  @Test
  void bothEndsGiveTheSameReportAfterLossAndKills() throws Exception {
    Node server =
        bed.server()
            .channel("data", "retain = '0 s'")
            .table("[[station]]", "name = '=dish<b>'", "expect = ['d*']");
    Node north = bed.client("north").subscribe("*", "exclude = ['noise*']");
    Child hub = server.spawn();
    Child station = north.spawn();
    hub.awaitReady();
    station.awaitReady();
    until("a report", () -> get(server, "stations.json?q=north").get("total").asInt() == 1);
    Instant before = Instant.now();
    bed.awaitFiles(server.submit("data", numbered("early", 20, 1000)), north.incoming("data"));
    until("a receipt", POLL, () -> states(server, "north", "early*").contains("delivered"));
    station.kill();
    server.submit("data", numbered("gone", 5, 100_000));
    Listing.awaitCount(server, "sent", 25);
    until(
        "retention",
        () ->
            Testbed.list(server.directory("state/store/data")).stream()
                .noneMatch(name -> name.contains("gone")));
    assertThat(states(server, "north", "gone*")).hasSize(5).containsOnly("unknown");
    north.spawn().awaitReady();
    Listing.awaitCount(north, "lost", 5);
    server.submit("data", numbered("noise", 2, 100_000));
    bed.awaitFiles(server.submit("data", numbered("late", 3, 100_000)), north.incoming("data"));
    Listing.awaitCount(server, "sent", 30);
    hub.kill();
    server.spawn().awaitReady();

    until(
        "equal reports",
        POLL,
        () -> {
          List<JsonNode> own = report(north);
          return own.get(0).get("sent").asLong() == 30
              && own.get(0).get("unknown").asLong() == 0
              && own.equals(report(server, "--station", "north"));
        });

    JsonNode row = report(north).get(0);
    assertThat(Stream.of("delivered", "lost", "filtered").map(field -> row.get(field).asLong()))
        .containsExactly(23L, 5L, 2L);
    assertThat(row.get("availability").asDouble()).isEqualTo(23.0 / 28);
    assertThat(row.get("losses").toString()).isEqualTo("{\"retention passed at the server\":5}");
    assertThat(row.get("outages").asLong()).isPositive();
    assertThat(row.get("latency_p50_ms").asLong())
        .isBetween(1L, row.get("latency_max_ms").asLong());
    assertThat(states(server, "north", "gone*")).hasSize(5).containsOnly("lost");
    assertThat(states(server, "north", "noise*")).containsExactly("filtered", "filtered");
    JsonNode early = Listing.files(server, "--station", "north", "--name", "early7").get(0);
    assertThat(early.get("state").asText()).isEqualTo("delivered");
    assertThat(Instant.parse(early.get("time").asText()))
        .isBetween(before.minusSeconds(1), Instant.now());
    assertThat(get(server, "files.json?station=north&state=lost").get("files")).hasSize(5);

    JsonNode dish = report(server, "--station", "=dish*").get(0);
    assertThat(dish.get("unknown").asLong()).isEqualTo(dish.get("sent").asLong()).isEqualTo(30);
    assertThat(dish.get("availability").isNull()).isTrue();
    Listing typo = Listing.run("files", server, "--station", "nroth", "--by-channel", "--csv");
    assertThat(typo.out()).contains("data,delivered,0,0", "data,unknown,30,");
    assertThat(typo.err()).contains("No station \"nroth\" has reported", "It knows north");
    assertThat(Listing.files(north, "--until", before.toString())).isEmpty();
    assertThat(Listing.files(north, "--until", Instant.now().toString(), "--state", "delivered"))
        .hasSize(23);
    assertThat(report(server, "--until", "2020-01-01"))
        .allMatch(old -> old.get("sent").asLong() == 0)
        .hasSize(2);
    assertThatEachFormatHasTheFigures(server);
  }

  private void assertThatEachFormatHasTheFigures(Node server) throws IOException {
    assertThat(Listing.run("report", server).out())
        .containsPattern("north +data +30 +23 +5 +0 +2 +82.142%")
        .containsPattern("=dish<b> +data +30 +0 +0 +30 +0 +unknown");
    List<String> csv = Listing.run("report", server, "--csv").out().lines().toList();
    assertThat(csv.get(0))
        .startsWith("station,channel,server,since,until,sent,delivered,lost,unknown,");
    assertThat(csv.get(1)).startsWith("'=dish<b>,data,hub,");
    assertThat(csv.get(2)).contains(",30,23,5,0,");
    Path page = Files.createDirectories(Path.of("target/pages")).resolve("report.html");
    assertThat(Listing.run("report", server, "--html", page.toString()).status()).isZero();
    assertThat(Files.readString(page))
        .contains("=dish&lt;b&gt;", "82.142%", "<rect class='bad'")
        .doesNotContain("<b>", "<script", "src=", "http:", "https:");
    assertThat(
            Listing.run("report", server, "--since", "2025-02-01", "--until", "2025-02-01").err())
        .contains("--since must be before --until");
  }

  @Test
  void onARestrictedChannelNoStationCanAnswerForAnother() throws Exception {
    String hub = keygen(bed, "hub");
    Path roster = bed.directory("roster");
    String berlin = keygen(bed, "berlin", "--station");
    for (String stem : List.of(berlin, keygen(bed, "prague", "--station"))) {
      Path key = Path.of(stem + ".pub");
      Files.copy(key, roster.resolve(key.getFileName()));
    }
    Node server =
        bed.server(key(hub)).channel("data", "stations = '" + roster + "'", "key-notice = '1 s'");
    Node liar = bed.client("prague", trust(hub), key(berlin), "start = 'oldest'");
    server.startServer();
    liar.startClient();
    bed.awaitFiles(server.submit("data", numbered("f", 3, 1000)), liar.incoming("data"));

    until("receipts", POLL, () -> states(server, "berlin", "*").equals(nCopies(3, "delivered")));

    assertThat(states(server, "prague", "*")).isEqualTo(nCopies(3, "unknown"));
    assertThat(report(server, "--station", "prague").get(0).get("unknown").asLong()).isEqualTo(3);
  }

  @Test
  void anExpectedStationAndARegularProductAreMissedWhenTheyStop() throws Exception {
    Node server =
        bed.server()
            .channel("data", "expect-every = '2 s'")
            .table("[[station]]", "name = 'north'", "expect = ['*']")
            .table("[[station]]", "name = 'never'", "expect = ['data']");
    Node north = bed.client("north", "start = 'oldest'");
    Child hub = server.spawn();
    Client station = north.startClient();
    hub.awaitReady();
    until("a report", () -> get(server, "stations.json?state=ok").get("total").asInt() == 1);
    assertThat(Keyed.metrics(hub))
        .contains(
            "station_absent{channel=\"data\",station=\"north\"} 0",
            "last_sent_timestamp_seconds{channel=\"data\"} 0");
    station.close();

    hub.awaitOutput("files of channel data: no file for over 3 s")
        .awaitOutput("station north at \\S+ has stopped reporting")
        .awaitOutput("station north is expected, and absent");
    hub.awaitOutput("station never is expected, and absent");
    assertThat(Keyed.metrics(hub))
        .contains(
            "station=\"north\"} 1",
            "station=\"never\"} 1",
            "overdue{channel=\"data\",route=\"\"} 1");
    until(
        "both in the list",
        () ->
            get(server, "stations.json?state=absent")
                .get("stations")
                .findValuesAsText("name")
                .equals(List.of("never", "north")));

    north.startClient();
    server.submit("data", numbered("f", 1, 10));
    hub.awaitOutput("station north at \\S+ is reporting again")
        .awaitOutput("files of channel data: recovered");
    until("its return", () -> Keyed.metrics(hub).contains("station=\"north\"} 0"));
    assertThat(Keyed.metrics(hub))
        .doesNotContain("last_sent_timestamp_seconds{channel=\"data\"} 0");
  }

  private static List<String> states(Node server, String station, String names) throws IOException {
    return Listing.field(Listing.files(server, "--station", station, "--name", names), "state");
  }

  static List<JsonNode> report(Node node, String... options) throws IOException {
    Listing listing =
        Listing.run(
            "report",
            node,
            Stream.concat(Stream.of("--json"), Stream.of(options)).toArray(String[]::new));
    assertThat(listing.status()).as(listing.err()).isZero();
    return Listing.parse(listing.out());
  }

  private static JsonNode get(Node node, String path) throws IOException {
    try (InputStream in =
        StatusFinder.ask(node.config()).page().resolve(path).toURL().openStream()) {
      return new ObjectMapper().readTree(in);
    }
  }
}
