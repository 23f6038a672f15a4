package org.evencast.cli.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.evencast.cli.e2e.Testbed.until;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.evencast.client.core.ClientCounter;
import org.evencast.client.daemon.Client;
import org.evencast.probe.workload.Generator;
import org.evencast.probe.workload.WorkloadFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** {@code send} succeeds only if every receiver that it has heard from has everything. */
class SendResultsTest {
  @RegisterExtension final Testbed bed = new Testbed();

  @Test
  @Tag("lab")
  void namesEachReceiversResultAndFailsIfAnyLacksAFile() throws IOException {
    String group = bed.newGroup();
    Path tree = bed.directory("tree");
    Generator.place(new WorkloadFile("sub/large", 4_000_000), tree);
    Node whole = receiver("whole", group);
    whole.startClient();
    Node blocked = receiver("blocked", group);
    Files.createSymbolicLink(blocked.incoming("send").resolve("tree"), Path.of("."));
    blocked.startClient();
    Client stopped = receiver("stopped", group).startClient();

    Child send =
        bed.evencast(
            "send", tree, "--to", group, "-i", "lo", "--rate", "10Mb/s", "--linger", "500ms");
    until("part of the file", () -> Keyed.count(stopped, ClientCounter.REPORTS) > 0);
    stopped.close();

    assertThat(send.awaitExit()).isEqualTo(1);
    assertThat(send.output())
        .containsPattern("whole at \\S+: complete")
        .containsPattern("blocked at \\S+: incomplete.*gave up 1")
        .containsPattern("stopped at \\S+: incomplete.*fell silent");
  }

  @Test
  void findsItsOwnRateAndWaitsForAReceiverThatStartsLater() throws IOException {
    String group = bed.newGroup();
    Path tree = bed.directory("tree");
    Generator.place(new WorkloadFile("large", 4_000_000), tree);
    Child send =
        bed.evencast("send", tree, "--to", group, "-i", "lo", "--receivers", "1", "--linger", "0s");
    until("the wait", () -> send.output().contains("Waiting for 1 receiver"));
    Node late = receiver("late", group);
    late.startClient();

    assertThat(send.awaitExit()).isZero();
    assertThat(send.output())
        .containsPattern("late at \\S+: complete")
        .doesNotContain("fixed --rate");
    assertThat(late.incoming("send").resolve("tree/large"))
        .hasSameBinaryContentAs(tree.resolve("large"));
  }

  @Test
  void failsIfAnExpectedReceiverNeverComesAndServesTheOthers() throws IOException {
    String group = bed.newGroup();
    Path tree = bed.directory("tree");
    Generator.place(new WorkloadFile("small", 1000), tree);
    receiver("only", group).startClient();

    Child send =
        bed.evencast(
            "send",
            tree,
            "--to",
            group,
            "-i",
            "lo",
            "--receivers",
            "2",
            "--wait",
            "1s",
            "--linger",
            "0s");

    assertThat(send.awaitExit()).isEqualTo(1);
    assertThat(send.output())
        .containsPattern("only at \\S+: complete")
        .contains("1 of the 2 expected: never heard from");
  }

  private Node receiver(String name, String group) {
    return bed.client(name, "announce = []").subscribe("send", "address = '" + group + "'");
  }
}
