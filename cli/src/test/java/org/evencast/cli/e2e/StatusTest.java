package org.evencast.cli.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.evencast.cli.e2e.Testbed.until;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.HttpURLConnection;
import java.net.URI;
import java.util.List;
import java.util.stream.IntStream;
import org.evencast.cli.command.Main;
import org.evencast.cli.status.StatusFinder;
import org.evencast.client.daemon.Client;
import org.evencast.probe.workload.WorkloadFile;
import org.evencast.server.daemon.Server;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class StatusTest {
  @RegisterExtension final Testbed bed = new Testbed();

  @Test
  @Tag("lab")
  void searchesThousandsOfFilesOnBothSidesAndCountsTheLateOnes() throws IOException {
    Node server = bed.server().channel("data").channel("spare");
    Node client = bed.client("north", "durable = false").subscribe("data", "deadline = '1 ms'");
    server.startServer();
    Client running = client.startClient();
    assertThat(status(client).at("/channels/0/state").asText()).isEqualTo("idle");
    bed.awaitFiles(
        server.submit("data", List.of(new WorkloadFile("first Été", 100_000))),
        client.incoming("data"));
    server.submit(
        "data", IntStream.range(0, 2100).mapToObj(i -> new WorkloadFile("f" + i, 10)).toList());
    until("all late", () -> status(client).at("/channels/0/timeliness/lateFiles").asInt() == 2101);

    for (Node node : List.of(server, client)) {
      until(
          "the oldest file",
          () ->
              get(node, "files.json?q=%C3%A9T%C3%89")
                  .at("/files/0/name")
                  .asText()
                  .equals("first Été"));
      JsonNode few = get(node, "files.json?limit=3");
      assertThat(few.get("files")).hasSize(3);
      assertThat(few.get("more").asBoolean()).isTrue();
      // A search has a time limit, which a busy host may reach.
      until(
          "a whole search",
          () -> get(node, "files.json?q=f10&limit=1000").get("files").size() == 111);
      assertThat(get(node, "files.json?q=%25").get("files")).isEmpty();
      assertThat(get(node, "files.json?channel=spare").get("files")).isEmpty();
      assertThat(get(node, "files.json?state=expired").get("files")).isEmpty();
      HttpURLConnection bad =
          (HttpURLConnection) page(node, "files.json?limit=1001").toURL().openConnection();
      assertThat(bad.getResponseCode()).isEqualTo(400);
    }
    assertThat(command(client, 0))
        .contains(
            "Station north is healthy", "Nothing lost", "clocks agree", "NOT SUBSCRIBED", "spare");
    until("the station's report", () -> command(server, 0).contains("north"));
    running.close();
    assertThat(command(client, 1)).contains("is not running");
  }

  @Test
  @Tag("lab")
  void namesTheCauseOfLostFilesAndAlertsOnSustainedLoss() throws IOException {
    Node server =
        bed.server("rate = '4 Mb/s'", "loss-alert-after = '1 s'").channel("data", "parity = '0%'");
    Node oneWay = bed.client("dish", "nack = false");
    Server running = server.startServer();
    oneWay.startClient(DeliveryTest.losing(0.2));
    server.submit("data", List.of(new WorkloadFile("doomed", 200_000)));
    until("a lost file", () -> status(oneWay).at("/lost/causes/0/files").asInt() == 1);
    assertThat(command(oneWay, 0)).contains("1 file lost", "packet loss");
    assertThat(get(oneWay, "files.json?state=lost").get("files")).hasSize(1);

    // Only now, because its repairs would have mended the other station's file too.
    bed.client("north").startClient(DeliveryTest.losing(0.2));
    server.submit("data", List.of(new WorkloadFile("long", 40_000_000)));
    until("the alert", () -> status(server).at("/channels/0/lossAlert").asBoolean());
    assertThat(command(server, 0))
        .contains("warning: channel data: 1 of 1 station", "The shared path");
    assertThat(running.problems()).isEmpty();
    until("the verdict", () -> command(oneWay, 0).contains("The network"));
  }

  private static JsonNode status(Node node) throws IOException {
    return StatusFinder.ask(node.config()).status();
  }

  private static URI page(Node node, String path) throws IOException {
    return StatusFinder.ask(node.config()).page().resolve(path);
  }

  private static JsonNode get(Node node, String path) throws IOException {
    try (InputStream in = page(node, path).toURL().openStream()) {
      return new ObjectMapper().readTree(in);
    }
  }

  private static String command(Node node, int exit) throws IOException {
    StringWriter text = new StringWriter();
    PrintWriter out = new PrintWriter(text);
    int status =
        Main.commandLine()
            .setOut(out)
            .setErr(out)
            .execute("status", "-c", node.config().toString());
    assertThat(status).as(text.toString()).isEqualTo(exit);
    return text.toString();
  }
}
