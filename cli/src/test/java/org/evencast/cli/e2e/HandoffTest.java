package org.evencast.cli.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.evencast.cli.e2e.Testbed.list;
import static org.evencast.cli.e2e.Testbed.until;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.stream.Stream;
import org.evencast.client.ledger.FileState;
import org.evencast.client.ledger.LedgerRow;
import org.evencast.probe.workload.WorkloadFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class HandoffTest {
  @RegisterExtension final Testbed bed = new Testbed();

  private Node server;

  @BeforeEach
  void startServer() throws IOException {
    server = bed.server("settle = '20 ms'").channel("data");
    server.startServer();
  }

  private void submit(long size, String... names) throws IOException {
    server.submit("data", Stream.of(names).map(name -> new WorkloadFile(name, size)).toList());
  }

  private static void awaitSettled(Node client, int count) {
    until(
        count + " settled files",
        () -> client.ledger().stream().filter(row -> row.state().isSettled()).count() == count);
  }

  @Test
  void filtersLoneAndBundledFilesByName() throws IOException {
    Node client =
        bed.client("site").subscribe("*", "include = ['*.nc', 'keep/*']", "exclude = 'old-*'");
    client.startClient();
    submit(500, "a.nc", "b.txt", "sub/old-c.nc", "keep/d.txt");
    submit(2_000_000, "large.txt", "large.nc");
    awaitSettled(client, 6);

    assertThat(list(client.incoming("data"))).containsOnly("a.nc", "keep/d.txt", "large.nc");
    assertThat(client.ledger())
        .filteredOn(row -> row.state() == FileState.FILTERED)
        .extracting(LedgerRow::name)
        .containsOnly("b.txt", "sub/old-c.nc", "large.txt");
  }

  @Test
  void fillsDateFieldsFromTheQueueTime() throws IOException {
    Node client = bed.client("site").subscribe("*", "directory = 'in/{year}/{doy}-{channel}/'");
    client.startClient();
    submit(500, "a");
    awaitSettled(client, 1);

    Instant queued = Instant.ofEpochMilli(client.ledger().get(0).queuedUs() / 1000);
    String day = DateTimeFormatter.ofPattern("uuuu/DDD").format(queued.atOffset(ZoneOffset.UTC));
    assertThat(list(client.directory("in"))).containsExactly(day + "-data/a");
  }

  @Test
  void keepsOrNumbersWhenANameExists() throws IOException {
    Node keeping = bed.client("keeping").subscribe("*", "if-exists = 'keep'");
    Node numbering = bed.client("numbering").subscribe("*", "if-exists = 'number'");
    keeping.startClient();
    numbering.startClient();
    for (int version = 1; version <= 3; version++) {
      submit(version, "a.nc");
      awaitSettled(keeping, version);
      awaitSettled(numbering, version);
    }

    assertThat(keeping.incoming("data").resolve("a.nc")).hasSize(1);
    assertThat(list(numbering.incoming("data"))).containsOnly("a.nc", "a.1.nc", "a.2.nc");
    assertThat(numbering.incoming("data").resolve("a.2.nc")).hasSize(3);
  }

  @Test
  void retentionRemovesOnlyWhatItDeliveredAndNobodyChanged() throws IOException {
    Node sized = bed.client("sized").subscribe("*", "retain-size = '2500 B'");
    Node aged = bed.client("aged").subscribe("*", "retain = '1 s'", "directory = 'in/{day}'");
    sized.startClient();
    aged.startClient();
    Path directory = sized.incoming("data");
    submit(1000, "edited");
    awaitSettled(sized, 1);
    Files.writeString(directory.resolve("edited"), "by a user");
    Files.writeString(directory.resolve("foreign"), "by a user");
    for (int i = 1; i <= 3; i++) {
      submit(1000, "f" + i);
      awaitSettled(sized, i + 1);
    }
    awaitSettled(aged, 4);

    until("the oldest to go", () -> Files.notExists(directory.resolve("f1")));
    assertThat(list(directory)).containsOnly("edited", "foreign", "f2", "f3");
    until("the dated directory to go", () -> aged.directory("in").toFile().list().length == 0);
  }

  @Test
  @Tag("lab")
  void runsTheCommandWithoutAShellAndAgainAfterACrash() throws IOException {
    Path out = bed.directory("out");
    Path gate = out.resolve("gate");
    String script =
        "echo \"$1\" >>$0/begun; n=0; until [ -e $0/gate ] || [ $((n+=1)) -gt 900 ]; do sleep 0.1; done";
    Node client =
        bed.client("site")
            .subscribe(
                "*",
                "on-file = ['sh', '-c', '''" + script + "''', '" + out + "', '{size} {name}']",
                "on-file-concurrency = 1");
    Child first = client.spawn().awaitReady();
    submit(7, "$(touch x); {path} x");
    until("the command", () -> Files.exists(out.resolve("begun")));
    submit(8, "second");
    awaitSettled(client, 2);
    first.kill();
    Files.createFile(gate);
    client.spawn().awaitReady();

    until("both commands", () -> Files.readAllLines(out.resolve("begun")).size() == 3);
    assertThat(Files.readAllLines(out.resolve("begun")))
        .containsExactly("7 $(touch x); {path} x", "7 $(touch x); {path} x", "8 second");
  }

  @Test
  @Tag("lab")
  void killsACommandThatHangs() throws IOException {
    Node client =
        bed.client("site")
            .subscribe(
                "*", "on-file = ['sh', '-c', 'sleep 60', '{path}']", "on-file-timeout = '1s'");
    Child child = client.spawn().awaitReady();
    submit(1, "a");

    child.awaitOutput("on-file command for .*/a was killed");
  }

  @Test
  @Tag("lab")
  void reloadsFiltersAndRefusesWhatItCannotApply() throws IOException {
    Node client = bed.client("site").subscribe("*");
    Child child = client.spawn().awaitReady();
    Path config = client.withoutTables().subscribe("*", "exclude = '*.txt'").config();
    String good = Files.readString(config);
    bed.evencast("reload", "-c", config).awaitOutput("is applied");
    Files.writeString(config, good.replace("exclude", "exclud"));
    bed.evencast("reload", "-c", config).awaitOutput("Nothing was reloaded.*exclud");
    Files.writeString(config, "durable = false\n" + good.replace("*.txt", "*.nc"));
    bed.evencast("reload", "-c", config).awaitOutput("restart is needed to change durable$");
    submit(1, "a.txt", "b.nc");
    awaitSettled(client, 2);

    assertThat(list(client.incoming("data"))).isEqualTo(List.of("b.nc"));
    assertThat(child.output()).contains("restart is needed");
  }
}
