package org.evencast.cli.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import org.evencast.cli.command.Main;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SubmitTest {
  @RegisterExtension final Testbed bed = new Testbed();
  private final StringWriter printed = new StringWriter();

  @Test
  void queuesCopiesAndNamesWhatAnInboxWouldPassOver() throws IOException {
    Node server = bed.server().channel("a").channel("b");
    String config = server.config().toString();
    Path tree = bed.directory("tree");
    Files.setLastModifiedTime(
        Files.writeString(tree.resolve("report"), "text"), FileTime.fromMillis(1000));
    Files.writeString(tree.resolve(".hidden"), "text");

    assertThat(run("submit", "-c", config, tree.toString())).isEqualTo(2);
    assertThat(run("submit", "-c", config, "--channel", "c", tree.toString())).isEqualTo(2);
    assertThat(run("submit", "-c", config, "--channel", "b", tree.toString())).isEqualTo(1);

    assertThat(printed.toString())
        .contains("--channel", "the channels are: a, b", "not queued: tree/.hidden");
    assertThat(Testbed.list(server.inbox("b"))).containsExactly("tree/report");
    assertThat(Files.getLastModifiedTime(server.inbox("b").resolve("tree/report")).toMillis())
        .isEqualTo(1000);
    assertThat(tree.resolve("report")).hasContent("text");
  }

  @Test
  void neverReplacesAFileThatStillWaits() throws IOException {
    Node server = bed.server().channel("a");
    Path waiting =
        Files.writeString(Files.createDirectories(server.inbox("a")).resolve("report"), "first");
    Path second = Files.writeString(bed.directory("source").resolve("report"), "second");

    assertThat(run("submit", "-c", server.config().toString(), second.toString())).isEqualTo(1);

    assertThat(printed.toString()).contains("still waits");
    assertThat(Testbed.list(server.inbox("a"))).containsExactly("report");
    assertThat(waiting).hasContent("first");
  }

  @ParameterizedTest
  @CsvSource({
    "--ttl,256,0 to 255",
    "--parity,lots,lots",
    "--survive-loss,90%,50%",
    "--segment-size,100,512"
  })
  void sendRefusesABadOption(String option, String value, String hint) {
    assertThat(
            run(
                "send",
                "pom.xml",
                "--to",
                bed.newGroup(),
                "-i",
                "lo",
                "--rate",
                "1Mb/s",
                option,
                value))
        .isEqualTo(2);
    assertThat(printed.toString()).contains(hint).doesNotContain("Exception");
  }

  private int run(String... arguments) {
    PrintWriter out = new PrintWriter(printed, true);
    return Main.commandLine(arguments).setOut(out).setErr(out).execute(arguments);
  }
}
