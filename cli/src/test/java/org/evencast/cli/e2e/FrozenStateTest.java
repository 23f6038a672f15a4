package org.evencast.cli.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.evencast.cli.e2e.FrozenWireTest.assertArrived;
import static org.evencast.cli.e2e.Testbed.until;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.evencast.api.Receiver;
import org.evencast.api.Sender;
import org.evencast.api.Settings;
import org.evencast.cli.command.Main;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every later version must finish what version 1 began. Never change the fixtures to suit it. */
class FrozenStateTest {
  private static final String OPEN = "open 1798190360432 ";
  private static final String CLOSED = "closed 1798190360456 ";

  @RegisterExtension final Testbed bed = new Testbed();

  private Path root;

  /** Only the groups and the rate change. The testbed's root is its children's /proc/self/cwd. */
  @BeforeEach
  void restore() throws IOException {
    root = bed.directory("");
    Frozen.unzip("state.zip", root);
    Frozen.keys(root);
    for (Path file : List.of(root.resolve("server.toml"), root.resolve("client.toml"))) {
      Files.writeString(
          file,
          Files.readString(file)
              .replace("239.255.77.1:4700", bed.announce())
              .replace("239.255.77.2:4701", bed.newGroup())
              .replace("239.255.77.3:4702", bed.newGroup())
              .replace("100 kb/s", "2 Mb/s"));
    }
  }

  @Test
  @Tag("lab")
  void bothDaemonsFinishTheirWork() throws Exception {
    Path onFile = Files.writeString(root.resolve("on-file"), "#!/bin/sh\necho $1/$2 >>handed\n");
    assertThat(onFile.toFile().setExecutable(true)).isTrue();

    // With no server, the intent is carried out and the commands that waited are run.
    Child client = bed.evencast("client", "-c", "client.toml").awaitReady();
    until("the commands", () -> handed().size() == 3);
    assertThat(handed())
        .containsExactlyInAnyOrder("open/news/a.txt", "open/news/b.txt", "closed/secret.txt");
    assertThat(files("client"))
        .containsExactlyInAnyOrder(
            OPEN + "0 blocked.txt lost",
            OPEN + "1 news/a.txt delivered",
            OPEN + "2 news/b.txt delivered",
            OPEN + "3 unwanted.skip filtered",
            OPEN + "4 image-0.bin pending",
            OPEN + "5 null pending",
            CLOSED + "0 secret.txt delivered");
    assertThat(Keyed.metrics(client)).contains("evencast_client_staging_bytes 66000");

    try (Sender sender = Sender.start(Settings.fromFile(root.resolve("server.toml")))) {
      until("all the files", () -> handed().size() >= 9);
      assertThat(sender.awaitSent(Duration.ZERO, Testbed.PATIENCE)).isTrue();
      assertThat(sender.problems()).isEmpty();
    }
    assertThat(client.stop()).isZero();

    // What had a number keeps it, and nothing is published twice. The state is a copy, as after a
    // restore, so the later numbers are given in a new stream.
    assertThat(files("client"))
        .filteredOn(line -> line.endsWith("delivered"))
        .contains(OPEN + "4 image-0.bin delivered", OPEN + "5 image-1.bin delivered")
        .anyMatch(line -> !line.startsWith(OPEN) && line.endsWith(" 6 queued.txt delivered"))
        .hasSize(9);
    assertThat(files("server")).allMatch(line -> line.endsWith(" sent")).hasSize(11);
    assertThat(handed()).doesNotHaveDuplicates().hasSize(9);
    assertThat(root.resolve("incoming/closed/secret.txt"))
        .hasBinaryContent(Frozen.content("secret.txt", 2000));
    Path open = root.resolve("incoming/open");
    assertArrived(open, "image-0.bin", 66_000);
    assertArrived(open, "image-1.bin", 66_001);
    assertArrived(open, "queued.txt", 3000);
    assertArrived(open, "more/c.txt", 10);
    assertThat(open.resolve("d/e.txt")).hasBinaryContent(Frozen.content("e.txt", 20));
    assertThat(open.resolve("d/f.txt")).hasBinaryContent(Frozen.content("f.txt", 30));
  }

  @Test
  @Tag("lab")
  void aListenerGoesOnFromItsKeptPlace() throws Exception {
    Files.copy(Frozen.V1.resolve("listener"), root.resolve("client/listener"));
    // The intent's destination is below the working directory, so a child must carry it out.
    Child client = bed.evencast("client", "-c", "client.toml").awaitReady();
    until("the intent", () -> files("client").contains(CLOSED + "0 secret.txt delivered"));
    assertThat(client.stop()).isZero();
    String toml =
        Files.readString(root.resolve("client.toml"))
            .replace("/proc/self/cwd/", "")
            .replaceFirst("on-file.*", "");
    List<String> heard = new CopyOnWriteArrayList<>();

    Receiver.start(Settings.fromText(toml, root), file -> heard.add(file.name())).close();

    assertThat(heard).containsExactly("news/b.txt", "secret.txt");
  }

  @ParameterizedTest
  @ValueSource(strings = {"server/server.db", "client/ledger.db", "client/handoff.db"})
  void refusesADatabaseOfANewerVersionAndLeavesItAlone(String name) throws Exception {
    Path file = root.resolve(name);
    try (Connection database = DriverManager.getConnection("jdbc:sqlite:" + file);
        Statement sql = database.createStatement()) {
      sql.execute("PRAGMA user_version = 1000");
    }
    byte[] before = Files.readAllBytes(file);
    String role = name.substring(0, name.indexOf('/'));
    Settings settings = Settings.fromFile(root.resolve(role + ".toml"));

    assertThatThrownBy(
            () ->
                (role.equals("server") ? Sender.start(settings) : Receiver.start(settings)).close())
        .isInstanceOf(IOException.class)
        .hasMessageContaining("is from a newer version of Evencast");
    assertThat(file).hasBinaryContent(before);
  }

  private List<String> handed() throws IOException {
    Path log = root.resolve("handed");
    return Files.exists(log) ? Files.readAllLines(log) : List.of();
  }

  private List<String> files(String role) throws IOException {
    StringWriter out = new StringWriter();
    Main.commandLine()
        .setOut(new PrintWriter(out))
        .execute("files", "--json", "-c", root.resolve(role + ".toml").toString());
    return Listing.parse(out.toString()).stream()
        .map(
            line ->
                String.join(
                    " ",
                    Stream.of("channel", "epoch", "number", "name", "state")
                        .map(field -> line.path(field).asText())
                        .toList()))
        .toList();
  }
}
