package org.evencast.cli.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.evencast.cli.e2e.Testbed.list;
import static org.evencast.cli.e2e.Testbed.until;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.evencast.cli.command.Main;
import org.evencast.cli.demo.DemoFiles;
import org.evencast.probe.workload.GeneratedContent;
import org.evencast.probe.workload.Generator;
import org.evencast.probe.workload.WorkloadFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CommandsTest {
  @RegisterExtension final Testbed bed = new Testbed();

  private final StringWriter printed = new StringWriter();

  @Test
  @Tag("lab")
  void movesATreeThroughSendAndReceive() throws IOException {
    Path tree = bed.directory("tree");
    for (WorkloadFile file : Listing.numbered("a/b/small", 100, 3000)) {
      Generator.place(file, tree);
    }
    Generator.place(new WorkloadFile("a/large", 5_000_001), tree);

    sendAndReceive(tree);
  }

  @Test
  @Tag("lab") // Hundreds of megabytes.
  void movesAJdksTreeThroughSendAndReceive() throws IOException {
    sendAndReceive(Path.of(System.getProperty("java.home")).toRealPath());
  }

  private void sendAndReceive(Path tree) throws IOException {
    Path extras = bed.directory("extras");
    Files.createFile(extras.resolve(".empty"));
    String group = bed.newGroup();
    Path out = bed.directory("out");
    Child receiver =
        bed.evencast("receive", out, "--from", group, "--interface", "lo").awaitReady();

    Child sender =
        bed.evencast(
            "send",
            tree,
            extras,
            "--to",
            group,
            "--interface",
            "lo",
            "--rate",
            "600Mb/s",
            "--linger",
            "3s");

    assertThat(receiver.awaitExit()).isZero();
    assertThat(sender.awaitExit()).isZero();
    Path copy = out.resolve(tree.getFileName());
    assertThat(list(copy)).isEqualTo(list(tree));
    for (String name : list(tree)) {
      assertThat(Files.mismatch(tree.resolve(name), copy.resolve(name))).as(name).isEqualTo(-1);
    }
    assertThat(out.resolve("extras/.empty")).isEmptyFile();
    assertThat(out.toFile().list()).hasSize(2);
  }

  @Test
  @Tag("lab")
  void receiveNamesWhatIsMissingWhenTheSenderDies() throws IOException {
    Path big = bed.directory("in").resolve("big.bin");
    GeneratedContent.write(new WorkloadFile("big.bin", 50_000_000), big);
    String group = bed.newGroup();
    Path out = bed.directory("out");
    Child receiver =
        bed.evencast("receive", out, "--from", group, "-i", "lo", "--timeout", "3s").awaitReady();
    Child sender = bed.evencast("send", big, "--to", group, "-i", "lo", "--rate", "8Mb/s");
    until("the first blocks", () -> stagedBytes() > 1_000_000);

    sender.kill();

    assertThat(receiver.awaitExit()).isEqualTo(1);
    assertThat(receiver.output()).contains("Missing: big.bin", "had not finished");
    assertThat(out).isEmptyDirectory();
    assertThat(stagedBytes()).isZero();
  }

  @Test
  @Tag("lab")
  void demoDeliversCopiesOfTheUsersFiles() throws IOException {
    Path mine = bed.directory("mine");
    GeneratedContent.write(new WorkloadFile("a", 6_000_000), mine.resolve("a"));
    GeneratedContent.write(new WorkloadFile("b", 60_000), bed.directory("mine/sub").resolve("b"));
    Files.createFile(mine.resolve("empty"));
    Files.createFile(mine.resolve(".hidden"));

    Child demo = bed.evencast("demo", mine);

    assertThat(demo.awaitExit()).isZero();
    assertThat(demo.output())
        .contains("All 3 files", "Left out, as an inbox would: 1")
        .containsPattern("south +5% +[1-9][\\d,]* +[\\d,]+ +[1-9][\\d,]* +[1-9]\\d* +3 of 3");
    assertThat(list(mine)).hasSize(4);
  }

  @Test
  void demoLeavesOutOnlyWhatAnInboxWould() throws IOException {
    Path mine = bed.directory("mine");
    Files.createFile(mine.resolve("half.tmp"));
    Files.createFile(mine.resolve("WHOLE.TMP"));

    assertThat(DemoFiles.copiesOf(mine).files()).containsExactly(new WorkloadFile("WHOLE.TMP", 0));
  }

  @Test
  void checkExplainsBothKindsOfFile() throws IOException {
    assertThat(run("check", "-c", "../config/client.toml")).isZero();
    assertThat(run("check", "-c", bed.server().channel("a").config().toString())).isZero();

    assertThat(printed.toString()).contains("incoming/{channel}", "overhead:");
  }

  @Test
  void checkNamesAWrongKeyWithItsLine() throws IOException {
    Path config = bed.client("north", "nak = false").config();

    assertThat(run("check", "-c", config.toString())).isEqualTo(2);
    assertThat(printed.toString()).contains("client.toml:6", "nack").doesNotContain("Exception");
  }

  @Test
  @Tag("lab")
  void aPathThatTheLocaleCannotSpellIsRefusedWithTheCure() throws IOException {
    Path config = bed.directory("accent").resolve("client.toml");
    String sample = Files.readString(Path.of("../config/client.toml"));
    Files.writeString(config, sample.replace("incoming/", "re\u00e7u/").replace("eth0", "lo"));

    Child check = bed.evencast("check", "-c", config);

    assertThat(check.awaitExit()).isEqualTo(2);
    assertThat(check.output()).contains("directory", "LC_ALL=C.UTF-8");
  }

  @ParameterizedTest
  @CsvSource({"server, LO", "client, lo.", "relay, \uff4c\uff4f"})
  void checkWarnsOfAMistypedInterface(String daemon, String name) throws IOException {
    String sample = Files.readString(Path.of("../config", daemon + ".toml"));
    Path config = bed.directory("typed").resolve("any.toml");
    Files.writeString(config, sample.replace("eth0", name).replace("\n", "\r\n"));

    assertThat(run("check", "-c", config.toString())).isZero();
    assertThat(printed.toString()).contains("warning: interface " + name + " does not exist");
  }

  @Test
  void receiveRefusesAnInterfaceThatDoesNotExist() {
    assertThat(run("receive", "out", "--from", bed.newGroup(), "-i", "nowhere0")).isEqualTo(2);
    assertThat(printed.toString()).contains("nowhere0 does not exist");
  }

  @Test
  @Tag("lab")
  void serverAndClientReloadOnSighup() throws IOException {
    Child server = bed.server().channel("a").spawn();
    Child client = bed.client("north").spawn();

    for (Child daemon : List.of(server, client)) {
      daemon.awaitReady().hangUp().awaitOutput("configuration is applied");
      assertThat(daemon.stop()).isZero();
    }
  }

  @Test
  @Tag("lab")
  void relayReloadsAndSurvivesWhatItCannotApply() throws IOException {
    String settings =
        """
        interface = 'lo'
        listen = '127.0.0.1:%s'
        gateways = ['127.0.0.1']
        groups = ['239.254.0.1:4700']
        http = 'off'
        state = 'state'
        """
            .formatted(bed.announce().replaceFirst(".*:", ""));
    Path config = Files.writeString(bed.directory("relay").resolve("relay.toml"), settings);
    Child relay = bed.evencast("relay", "-c", config).awaitReady();

    Files.writeString(config, settings + "rate = ");
    relay.hangUp().awaitOutput("Nothing was reloaded: .*relay.toml:7");
    Files.writeString(config, settings.replace("'lo'", "'lo1'"));
    assertThat(run("reload", "-c", config.toString())).isEqualTo(2);
    assertThat(printed.toString()).contains("a restart is needed to change interface");
    Files.writeString(config, settings.replace("['127.0.0.1']", "['127.0.0.0/8']"));
    assertThat(run("reload", "-c", config.toString())).isZero();
    assertThat(printed.toString()).contains("is applied", "gateways");

    assertThat(relay.output()).doesNotContain("Relay stopped");
    assertThat(relay.stop()).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"status", "files", "doctor"})
  void saysThatACommandIsNotForARelay(String command) {
    assertThat(run(command, "-c", "../config/relay.toml")).isEqualTo(2);
    assertThat(printed.toString()).contains("relay.toml is a relay's file");
  }

  @Test
  void saysThatARelayWithoutStateTakesOnlySighup() throws IOException {
    Path config =
        Files.writeString(bed.directory("relay").resolve("relay.toml"), "listen = '127.0.0.1'");
    assertThat(run("reload", "-c", config.toString())).isEqualTo(2);
    assertThat(printed.toString()).contains("only SIGHUP reaches that relay");
  }

  private int run(String... arguments) {
    PrintWriter out = new PrintWriter(printed, true);
    return Main.commandLine(arguments).setOut(out).setErr(out).execute(arguments);
  }

  private long stagedBytes() throws IOException {
    Path temporary = bed.directory("tmp");
    long bytes = 0;
    for (String name : temporary.toFile().list((parent, n) -> n.startsWith("evencast-receive"))) {
      for (String staged : list(temporary.resolve(name).resolve("staging"))) {
        bytes += temporary.resolve(name).resolve("staging").resolve(staged).toFile().length();
      }
    }
    return bytes;
  }
}
