package org.evencast.cli.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.evencast.cli.e2e.Testbed.list;
import static org.evencast.cli.e2e.Testbed.until;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.evencast.client.daemon.Client;
import org.evencast.client.ledger.FileState;
import org.evencast.probe.workload.WorkloadFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What a station's retention removes, and what it must leave. */
class RetentionTest {
  @RegisterExtension final Testbed bed = new Testbed();

  private Node server;

  @BeforeEach
  void startServer() throws IOException {
    server = bed.server().channel("data");
    server.startServer();
  }

  @Test
  void keepsAFileWhoseCommandFailedUntilTheOperatorHasSeenToIt() throws IOException {
    String script = "case $0 in bad*) exit 1;; slow) sleep 60;; esac";
    Node client =
        bed.client("site")
            .subscribe(
                "*",
                "retain = '1 s'",
                "retain-size = '1 B'",
                "on-file = ['sh', '-c', '" + script + "', '{name}']",
                "on-file-timeout = '2 s'");
    Path incoming = client.incoming("data");
    Client first = client.startClient();
    deliver(client, List.of("slow", "bad1", "bad2"));
    deliver(client, List.of("good"));

    until("the good file to go", () -> Files.notExists(incoming.resolve("good")));
    assertThat(list(incoming)).containsOnly("slow", "bad1", "bad2");
    awaitAlarm(first, "3 files");
    first.close();
    Client second = client.startClient();
    awaitAlarm(second, "3 files");

    Files.delete(incoming.resolve("slow"));
    awaitAlarm(second, "2 files");
    assertThat(list(incoming)).containsOnly("bad1", "bad2");
    File links = client.directory("state/on-file-failed").toFile();
    until("its link to go", () -> links.list().length == 2);
    Files.delete(links.listFiles()[0].toPath());
    awaitAlarm(second, "1 file");
    second.close();
    Files.delete(links.listFiles()[0].toPath());
    Client third = client.startClient();
    deliver(client, List.of("later"));

    until("a later file to go", () -> Files.notExists(incoming.resolve("later")));
    until("the alarm to end", () -> third.snapshot().problems().isEmpty());
    assertThat(list(incoming)).containsOnly("bad1", "bad2");
  }

  @Test
  void endsTheAlarmWhenALaterVersionIsHandedOn() throws IOException {
    Node client = bed.client("site").subscribe("*", "on-file = ['test', '{size}', '=', '2']");
    Client station = client.startClient();
    server.submit("data", List.of(new WorkloadFile("a", 1)));
    awaitAlarm(station, "exited with status 1");

    server.submit("data", List.of(new WorkloadFile("a", 2)));

    until("the alarm to end", () -> station.snapshot().problems().isEmpty());
    assertThat(client.directory("state/on-file-failed")).isEmptyDirectory();
  }

  @Test
  void removesTheDirectoriesThatItEmptiesWhileMoreArrive() throws IOException {
    Node removing = bed.client("removing").subscribe("*", "retain-size = '1 B'");
    Node consumed =
        bed.client("consumed")
            .subscribe(
                "*",
                "directory = 'incoming/data/{year}/{doy}'",
                "retain-size = '1 B'",
                "on-file = ['rm']");
    Client station = removing.startClient();
    consumed.startClient();

    for (int round = 0; round < 5; round++) {
      String name = "/f" + round;
      deliver(removing, IntStream.range(0, 20).mapToObj(i -> "2026/" + i + name).toList());
    }

    assertThat(station.snapshot().problems()).isEmpty();
    until("every delivery", () -> delivered(consumed) == 100);
    for (Path top : List.of(removing.incoming("data"), consumed.incoming("data"))) {
      until("an empty " + top, () -> top.toFile().list().length == 0);
    }
  }

  private void deliver(Node client, List<String> names) throws IOException {
    long expected = delivered(client) + names.size();
    server.submit("data", names.stream().map(name -> new WorkloadFile(name, 10)).toList());
    until("the deliveries", () -> delivered(client) == expected);
  }

  private static long delivered(Node client) throws IOException {
    return client.ledger().stream().filter(row -> row.state() == FileState.DELIVERED).count();
  }

  private static void awaitAlarm(Client station, String text) {
    until(text, () -> station.snapshot().problems().toString().contains(text));
  }
}
