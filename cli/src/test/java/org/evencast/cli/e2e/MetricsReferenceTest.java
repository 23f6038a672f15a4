package org.evencast.cli.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.evencast.cli.status.StatusFinder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Keeps docs/metrics.md, the alert rules and the dashboard in step with what the daemons export.
 */
class MetricsReferenceTest {
  private static final Path REFERENCE = Path.of("../docs/metrics.md");
  private static final String FIRST_TABLE = "## Server\n";
  private static final Pattern METRIC =
      Pattern.compile(
          "# HELP evencast_(?:server|client)_(\\w+) (.*)\n# TYPE \\w+ (\\w+)\n\\w+(\\{.*})?");
  private static final Pattern LABEL = Pattern.compile("(\\w+)=\"");

  @RegisterExtension final Testbed bed = new Testbed();

  @Test
  void theReferenceListsEveryMetricAndTheRulesUseNoOther() throws IOException {
    Node server =
        bed.server("catch-up = '127.0.0.1:0'")
            .channel("data", "expect-every = '1 h'")
            .table("[[station]]", "name = 'north'", "expect = ['*']");
    Node client = bed.client("north").subscribe("*", "expect-every = '1 h'", "on-file = 'true'");
    server.startServer();
    client.startClient();
    Testbed.until(
        "the channel's metrics",
        () ->
            Stream.of("late_files", "channel_files", "outbox_target_down")
                .allMatch(scrape(client)::contains));
    Testbed.until("the station's metric", () -> scrape(server).contains("station_absent"));
    String scraped = scrape(server) + scrape(client);
    String written = Files.readString(REFERENCE);
    String head = written.substring(0, written.indexOf(FIRST_TABLE));
    String wanted =
        head
            + FIRST_TABLE
            + table("server", scrape(server))
            + "\n## Station\n"
            + table("client", scrape(client));
    if (Boolean.getBoolean("evencast.rewrite")) {
      Files.writeString(REFERENCE, wanted);
    }
    assertThat(Files.readString(REFERENCE).lines())
        .as("docs/metrics.md, which this test rewrites if given -Devencast.rewrite")
        .containsExactlyElementsOf(wanted.lines().toList());

    for (String file : List.of("alerts.yml", "grafana-dashboard.json")) {
      assertThat(
              Pattern.compile("evencast_\\w+")
                  .matcher(Files.readString(Path.of("../config", file)))
                  .results())
          .isNotEmpty()
          .allMatch(
              name ->
                  scraped.contains("# TYPE " + name.group() + " ")
                      || head.contains("`" + name.group() + "`"),
              "is exported");
    }
  }

  private static String table(String role, String scraped) {
    return "\nEach name begins with `evencast_"
        + role
        + "_`.\n\n| Metric | Type | Labels | Meaning |\n|---|---|---|---|\n"
        + METRIC
            .matcher(scraped)
            .results()
            .map(
                metric ->
                    "| `%s` | %s | %s | %s |\n"
                        .formatted(
                            metric.group(1),
                            metric.group(3),
                            LABEL
                                .matcher(requireNonNullElse(metric.group(4), ""))
                                .results()
                                .map(label -> label.group(1))
                                .collect(Collectors.joining(", ")),
                            metric.group(2)))
            .sorted()
            .collect(Collectors.joining());
  }

  private static String scrape(Node node) throws IOException {
    try (InputStream in =
        StatusFinder.ask(node.config()).page().resolve("metrics").toURL().openStream()) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }
}
