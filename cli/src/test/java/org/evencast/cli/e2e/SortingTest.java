package org.evencast.cli.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.evencast.cli.e2e.Listing.awaitCount;
import static org.evencast.cli.e2e.Listing.numbered;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import org.evencast.cli.status.StatusFinder;
import org.evencast.client.daemon.Client;
import org.evencast.client.settings.ClientSettings;
import org.evencast.probe.workload.WorkloadFile;
import org.evencast.server.daemon.Server;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Routes, {@code except}, {@code mtime} and {@code expect-every}, between real daemons. */
class SortingTest {
  private static final String ROUTE = "[[subscribe.route]]";
  private static final String HRIT =
      "H-000-MSG3__-MSG3________-IR_039___-000005___-202501252345-C_";
  private static final String[] BY_DAY = {
    "match = 'H-000-{platform:_<6s}-{*}-{time:%Y%m%d%H%M}-{*}'",
    "directory = 'hrit/{platform}/{time:%Y/%m/%d}'"
  };

  @RegisterExtension final Testbed bed = new Testbed();

  @Test
  void filesAProductUnderItsOwnDayAsCheckSaysAndLetsNoNameOut() throws IOException {
    Node server = bed.server().channel("data").channel("test-1");
    Node client = bed.client("north").subscribe("*", "except = 'test-*'").table(ROUTE, BY_DAY);
    Path outside = bed.directory("outside");
    Files.createSymbolicLink(client.directory("hrit").resolve("LINK"), outside);
    server.startServer();
    Client station = client.startClient();
    String dots = HRIT.replaceFirst("MSG3__", "..____");

    List<WorkloadFile> routed = server.submit("data", List.of(new WorkloadFile(HRIT, 100_000)));
    List<WorkloadFile> others =
        server.submit("data", List.of(new WorkloadFile("a", 9), new WorkloadFile(dots, 9)));
    server.submit("data", List.of(new WorkloadFile(HRIT.replaceFirst("MSG3", "LINK"), 9)));

    Path day = client.directory("").resolve("hrit/MSG3/2025/01/25");
    bed.awaitFiles(routed, day);
    bed.awaitFiles(others, client.incoming("data"));
    awaitCount(client, "lost", 1);
    assertThat(outside).isEmptyDirectory();
    assertThat(Listing.run("check", client, "--name", HRIT).out())
        .contains("-> " + day.resolve(HRIT));
    assertThat(Listing.run("check", server, "--name", HRIT).status()).isEqualTo(2);
    assertThat(station.snapshot().joined())
        .extracting(group -> group.channel())
        .containsExactly("data");
  }

  @Test
  void followsAReloadAndHandsOnAndRemovesRoutedFiles() throws IOException {
    Node server = bed.server().channel("data");
    Node client = bed.client("north");
    server.startServer();
    Client station = client.startClient();
    Path copies = client.directory("copies");
    client
        .withoutTables()
        .subscribe(
            "*",
            "mtime = 'arrival'",
            "retain = '1 s'",
            "on-file = ['cp', '-p', '{path}', '" + copies + "']")
        .table(ROUTE, BY_DAY);
    station.apply(ClientSettings.load(client.config()));

    Path old = Files.writeString(server.directory("").resolve(HRIT), "image");
    Files.setLastModifiedTime(old, FileTime.from(Instant.parse("2001-01-01T00:00:00Z")));
    Files.move(old, server.inbox("data").resolve(HRIT));

    Path platform = client.directory("hrit").resolve("MSG3");
    Testbed.until("the copy", () -> Files.exists(copies.resolve(HRIT)));
    Testbed.until("retention", () -> Files.notExists(platform.resolve("2025")));
    assertThat(platform).isEmptyDirectory();
    assertThat(Files.getLastModifiedTime(copies.resolve(HRIT)).toInstant())
        .isAfter("2002-01-01T00:00:00Z");
  }

  @Test
  void refetchBringsFilteredFilesOnceTheyAreWanted() throws IOException {
    Node server = bed.server("catch-up = '127.0.0.1:0'").channel("data");
    Node plain = bed.namedServer("plain").channel("news");
    Node client = bed.client("north").subscribe("*", "include = '*0'");
    server.startServer();
    plain.startServer();
    Client station = client.startClient();
    List<WorkloadFile> sent =
        List.of(
            new WorkloadFile("large", 200_000),
            new WorkloadFile("b0", 9),
            new WorkloadFile("b1", 9));
    server.submit("data", sent);
    plain.submit("news", sent);
    awaitCount(client, "filtered", 4);
    assertThat(Listing.run("refetch", client, "large").err())
        .contains("still leaves out the 2 files");

    station.apply(ClientSettings.load(client.withoutTables().config()));
    assertThat(Listing.run("refetch", client).out()).contains("for 0 files");
    assertThat(Listing.run("refetch", client, "--state", "filtered").out()).contains("for 4 files");

    bed.awaitFiles(sent, client.incoming("data"));
    bed.awaitFiles(sent, client.incoming("news"));
    awaitCount(client, "delivered", 6);
  }

  @Test
  void raisesAnAlarmForEachProductThatStopsAlsoAfterARestartWithoutTheServer() throws IOException {
    Node server = bed.server().channel("data").channel("idle");
    Node client =
        bed.client("north")
            .subscribe("*", "expect-every = '1 s'")
            .table(ROUTE, "match = 'image{*}'", "directory = 'images'", "expect-every = '1 s'");
    Server hub = server.startServer();
    Client station = client.startClient();
    String route = "route image{*} of channel *: no file";
    Testbed.until("three alarms", () -> station.problems().size() == 3);

    Testbed.until(
        "other files to end only their channel's alarm",
        () -> {
          server.submit("data", numbered("text", 1, 9));
          return station.problems().size() == 2;
        });
    assertThat(station.problems().toString()).contains(route, "channel idle: no file");
    Testbed.until(
        "the route's alarm to end",
        () -> {
          server.submit("data", numbered("image", 1, 9));
          return !station.problems().toString().contains(route);
        });
    assertThat(scrape(client))
        .contains(
            "overdue{channel=\"idle\",route=\"\"} 1",
            "channel_files_total{channel=\"idle\",state=\"delivered\"} 0")
        .containsPattern("channel_files_total\\{channel=\"data\",state=\"delivered\"} [1-9]");

    hub.close();
    station.close();
    Client next = client.startClient();
    Testbed.until("the alarm", () -> next.problems().toString().contains("channel idle: no file"));
    assertThat(scrape(client))
        .contains("last_delivery_timestamp_seconds{channel=\"idle\"} NaN")
        .containsPattern("last_delivery_timestamp_seconds\\{channel=\"data\"} [1-9]");
  }

  private static String scrape(Node node) throws IOException {
    try (InputStream in =
        StatusFinder.ask(node.config()).page().resolve("metrics").toURL().openStream()) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }
}
