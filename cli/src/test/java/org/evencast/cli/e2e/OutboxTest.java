package org.evencast.cli.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.evencast.cli.e2e.Testbed.list;
import static org.evencast.cli.e2e.Testbed.until;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.evencast.cli.command.Main;
import org.evencast.client.daemon.Client;
import org.evencast.client.settings.ClientSettings;
import org.evencast.probe.workload.WorkloadFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The outbox of a real station, with commands and with a broker that never answers. */
class OutboxTest {
  @RegisterExtension final Testbed bed = new Testbed();
  private Node server;
  private Path out;

  @BeforeEach
  void startServer() throws IOException {
    server = bed.server().channel("data");
    server.startServer();
    out = bed.directory("out");
  }

  @Test
  void repeatsACommandThatFailsAndOnlyThenLetsRetentionHaveItsFile() throws IOException {
    Node client =
        bed.client("site")
            .subscribe(
                "*",
                onFile("[ -e $0/failed ] || { touch $0/failed; exit 1; }; cp $1 $0/copy"),
                "on-file-retry = '1 h'",
                "retain-size = '1 B'");
    Client station = client.startClient();

    submit("a");

    awaitAlarm(station, "1 file will be tried again (the last failure: exited with status 1)");
    until("the second try", () -> Files.exists(out.resolve("copy")));
    until("retention", () -> list(client.incoming("data")).isEmpty());
    until("health", () -> station.problems().isEmpty());
  }

  @Test
  void theOperatorListsRetriesAndForgetsFailures() throws IOException {
    Node client =
        bed.client("site")
            .subscribe("*", onFile("[ -e $0/mended ] && cp $1 $0"), "retain-size = '1 B'");
    Client station = client.startClient();
    submit("a", "b", "c");
    awaitAlarm(station, "failed for 3 files");

    assertThat(evencast(client, "status")).containsPattern("on-file +\\* +ok +0 +- +3");
    assertThat(evencast(client, "outbox", "list", "--json", "--failed", "b"))
        .hasLineCount(1)
        .contains("\"state\":\"failed\",\"cause\":\"exited with status 1\"");
    assertThat(evencast(client, "outbox", "retry", "--target", "s3*")).contains("has on-file");
    assertThat(evencast(client, "outbox", "retry", "z")).contains("No file to retry matches");

    Files.createFile(out.resolve("mended"));
    assertThat(evencast(client, "outbox", "retry", "a", "b")).contains("retry 2 files");
    assertThat(evencast(client, "outbox", "forget", "c")).contains("forget 1 file");

    until("health", () -> station.problems().isEmpty());
    until("retention", () -> list(client.incoming("data")).equals(List.of("c")));
    assertThat(list(out)).containsExactly("a", "b", "mended");
    assertThat(client.directory("state/on-file-failed")).isEmptyDirectory();
  }

  @Test
  void aHungBrokerHoldsUpNoCommandAndKeepsItsFilesPastItsLimitAndItsRemoval() throws IOException {
    ServerSocket hung = bed.keep(new ServerSocket(0, 50, InetAddress.getLoopbackAddress()));
    String[] settings = {onFile("cp $1 $0"), "retain-size = '1 B'", "outbox-limit = 2"};
    Node client =
        bed.client("site")
            .subscribe("*", settings)
            .table(
                "[[subscribe.forward]]", "to = 'mqtt://127.0.0.1:" + hung.getLocalPort() + "/t'");
    Client station = client.startClient();
    for (String name : List.of("a", "b", "c")) {
      submit(name);
      until("the command", () -> Files.exists(out.resolve(name)));
    }
    awaitAlarm(station, "1 file came while its outbox was full");

    station.apply(ClientSettings.load(client.withoutTables().subscribe("*", settings).config()));
    awaitAlarm(station, "the settings no longer have it, and it is still owed 2 files");
    assertThat(evencast(client, "outbox", "forget")).contains("forget 3 files");
    until("health", () -> station.problems().isEmpty());
    submit("d");

    until("the command", () -> Files.exists(out.resolve("d")));
    until("retention", () -> Files.notExists(client.incoming("data").resolve("d")));
    assertThat(list(client.incoming("data"))).containsExactly("a", "b", "c");
  }

  @Test
  @Tag("lab")
  void stillOwesTheFilesThatTheLedgerHasPruned() throws IOException {
    int files = 1600;
    Node client =
        bed.client("site")
            .table("[limits]", "database = '1 MB'")
            .subscribe("*", "on-file = '/nowhere/decode'");
    Client station = client.startClient();

    // In waves, since the names of all of them would not fit in the ledger as pending files.
    for (int wave = 1; wave <= files / 200; wave++) {
      int sent = wave * 200;
      submit(
          IntStream.range(sent - 200, sent).mapToObj("%0200d"::formatted).toArray(String[]::new));
      until("the deliveries", () -> station.snapshot().deliveredFiles() == sent);
    }

    until("the outbox", () -> evencast(client, "status").matches("(?s).* down +" + files + " .*"));
    assertThat(client.ledger()).hasSizeLessThan(files);
  }

  /** The script gets the directory {@code out} and the file's path. */
  private String onFile(String script) {
    return "on-file = ['sh', '-c', '" + script + "', '" + out + "', '{path}']";
  }

  private void submit(String... names) throws IOException {
    server.submit("data", Stream.of(names).map(name -> new WorkloadFile(name, 10)).toList());
  }

  private static String evencast(Node client, String... words) throws IOException {
    StringWriter text = new StringWriter();
    PrintWriter both = new PrintWriter(text);
    Stream<String> config = Stream.of("-c", client.directory("").resolve("client.toml").toString());
    Main.commandLine(words)
        .setOut(both)
        .setErr(both)
        .execute(Stream.concat(Stream.of(words), config).toArray(String[]::new));
    return text.toString();
  }

  private static void awaitAlarm(Client station, String text) {
    until(text, () -> station.problems().toString().contains(text));
  }
}
