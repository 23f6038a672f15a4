package org.evencast.bench.status;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Lab;
import org.evencast.common.units.Durations;
import org.evencast.probe.workload.WorkloadFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Asks a real Prometheus each of the dashboard's queries, as Grafana would. */
@Tag("lab")
class DashboardTest {
  private static final Path DASHBOARD = Path.of("../config/grafana-dashboard.json");
  private static final ObjectMapper JSON = new ObjectMapper();

  /** Prometheus's default. */
  private static final long SCRAPE_SECONDS = 60;

  /** What Grafana assumes of a data source, unless a query has a minimum step. */
  private static final long ASSUMED_SCRAPE_SECONDS = 15;

  private static final int SCRAPES = 10;
  private static final long LAST_SCRAPE = Instant.parse("2026-01-01T00:30:00Z").getEpochSecond();
  private static final String API = "http://127.0.0.1:9090";

  @Test
  void everyPanelHasDataAtTheDefaultScrapeInterval() throws IOException {
    try (Lab lab = Lab.open()) {
      Host host = lab.host("monitor");
      Daemon server = Daemon.server(lab.host("hub"), "rate = '10 Mb/s'").channel("data").launch();
      Daemon client = Daemon.client(lab.host("site")).start();
      server.awaitReady();
      startPrometheus(host, scrape(server, client));

      List<JsonNode> targets = JSON.readTree(DASHBOARD.toFile()).findParents("expr");
      assertThat(targets).isNotEmpty();
      assertThat(targets)
          .allSatisfy(
              target -> {
                String query = URLEncoder.encode(expand(target), UTF_8);
                JsonNode answer =
                    JSON.readTree(
                        host.get(
                            "%s/api/v1/query?time=%d&query=%s"
                                .formatted(API, LAST_SCRAPE + 20, query)));
                assertThat(answer.at("/data/result/0/value/1").asText())
                    .as("%s", answer)
                    .matches("[0-9.e+-]+");
              });
    }
  }

  /** The daemons' real metrics, with a file between two scrapes, dated a minute apart. */
  private static String scrape(Daemon server, Daemon client) {
    Map<String, StringBuilder> series = new TreeMap<>();
    for (int n = 1; n <= SCRAPES; n++) {
      server
          .host()
          .lab()
          .awaitFiles(
              server.submit("data", List.of(new WorkloadFile("file-" + n, 10_000))),
              client.incoming("data"));
      long time = LAST_SCRAPE - SCRAPE_SECONDS * (SCRAPES - n);
      for (Daemon daemon : List.of(server, client)) {
        for (String sample :
            daemon.get("/metrics").lines().filter(line -> line.startsWith("evencast_")).toList()) {
          String label = "instance=\"" + daemon.host().name() + "\"";
          String labelled =
              sample.contains("{")
                  ? sample.replace("{", "{" + label + ",")
                  : sample.replace(" ", "{" + label + "} ");
          String name = labelled.substring(0, labelled.lastIndexOf(' '));
          series
              .computeIfAbsent(name, unused -> new StringBuilder())
              .append(labelled + " " + time + "\n");
        }
      }
    }
    return String.join("", series.values()) + "# EOF\n";
  }

  private static void startPrometheus(Host host, String samples) throws IOException {
    Files.writeString(host.directory().resolve("samples"), samples);
    host.run("promtool tsdb create-blocks-from openmetrics samples data; touch prometheus.yml");
    host.start(
            "prometheus",
            "--config.file=prometheus.yml",
            "--storage.tsdb.path=data",
            "--web.listen-address=127.0.0.1:9090")
        .awaitLine("Server is ready");
  }

  /** Grafana's rate interval is four scrapes, when the graph is narrow enough. */
  private static String expand(JsonNode target) {
    long scrapeSeconds =
        target.has("interval")
            ? Durations.parse(target.get("interval").asText()).toSeconds()
            : ASSUMED_SCRAPE_SECONDS;
    return target
        .get("expr")
        .asText()
        .replace("$__rate_interval", 4 * scrapeSeconds + "s")
        .replace("$__range", "6h")
        .replace("$instance", ".*")
        .replace("$channel", ".*");
  }
}
