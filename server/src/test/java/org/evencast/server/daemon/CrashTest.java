package org.evencast.server.daemon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;
import org.evencast.common.files.CrashPoints;
import org.evencast.common.host.SystemHost;
import org.evencast.server.core.ServerCounter;
import org.evencast.server.settings.ServerConfig;
import org.evencast.server.store.ContentDirectory;
import org.evencast.wire.Description;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Ends a real server process between two steps, and lets another finish its work. */
@Tag("lab")
class CrashTest extends Site {
  private Path foreign;

  /** The child process. */
  public static void main(String[] args) throws Exception {
    Server server = Server.start(SystemHost.INSTANCE, ServerConfig.load(Path.of(args[0])));
    try (server) {
      System.in.read();
    }
  }

  @AfterEach
  void removeForeignInbox() throws IOException {
    stop();
    if (foreign != null) {
      ContentDirectory.deleteTree(foreign);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "taken",
        "written",
        "hashed",
        "flushed",
        "flushed:2",
        "unlinked",
        "recorded",
        "passed"
      })
  void losesNothingAndNumbersNothingTwice(String point) throws Exception {
    crashAndFinish(point);
  }

  @ParameterizedTest
  @ValueSource(strings = {"taken:2", "written:2", "flushed", "flushed:2"})
  void norWithAnInboxOnAnotherFilesystem(String point) throws Exception {
    Path memory = Path.of("/dev/shm");
    assumeTrue(
        Files.isWritable(memory)
            && !Files.getFileStore(memory).equals(Files.getFileStore(directory)));
    foreign = Files.createTempDirectory(memory, "evencast-inbox-");
    inbox = foreign;
    crashAndFinish(point);
    try (Stream<Path> left = Files.list(inbox)) {
      assertThat(left).allMatch(path -> path.endsWith("tree"));
    }
  }

  private void crashAndFinish(String point) throws Exception {
    offer("small", 5, 500);
    // Later also by name, which decides between equal times, so that it is flushed by itself.
    offer("tree/large", 2, 70_000);
    crash(point, "");
    start("", "");
    assertEachArrivesOnce();
    until(() -> filesIn(inbox).isEmpty() && stored().size() == tap.descriptions().size());
  }

  @Test
  void aNewerVersionInTheInboxSurvivesTheRecoveryOfTheOlder() throws Exception {
    offer("report", 100);
    ByteBuffer older = offered.get("report");
    crash("taken", "");
    offer("report", 200);
    start("", "");
    until(() -> tap.arrivals().size() == 2);
    assertThat(tap.arrivals())
        .extracting(Tap.Arrival::content)
        .containsExactlyInAnyOrder(older, offered.get("report"));
    assertThat(
            tap.descriptions().stream()
                .sorted(Comparator.comparingLong(Description::queuedUs))
                .map(Description::size))
        .containsExactly(100L, 200L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"expired", "removed"})
  void whatWasBeingRemovedIsNotQueuedAgain(String point) throws Exception {
    offer("f", 12, 70_000);
    String policy = "max-age = '100 ms'\nretain = '0 s'";
    crash(point, policy + "\nmax-rate = '2 Mb/s'");
    start("", policy);
    until(
        () ->
            view().queue().retained().file() >= 12
                && stored().isEmpty()
                && tap.arrivals().size() >= 12);
    assertThat(tap.arrivals())
        .extracting(Tap.Arrival::name)
        .containsExactlyInAnyOrderElementsOf(offered.keySet());
    assertThat(view().queue().next().file()).isEqualTo(12);
  }

  @Test
  void whatWasRemovedIsReleasedAlsoIfItIsNoLongerDue() throws Exception {
    offer("f", 3, 70_000);
    crash("removed", "retain = '0 s'");
    start("", "retain = '1 h'");
    until(() -> view().queue().passed().file() == 3 && view().queue().retained().file() > 0);
    assertThat(stored()).hasSize(3 - (int) view().queue().retained().object());
  }

  @Test
  void aPartlySentFileResumesAfterAKill() throws Exception {
    offer("large", 6_400_000);
    Process child = launch("", "max-rate = '4 Mb/s'");
    try {
      until(() -> tap.sourceSymbols > 1200);
      assertThatThrownBy(() -> start("", ""))
          .hasMessageContaining("in use by another daemon (process " + child.pid());
    } finally {
      child.destroyForcibly().waitFor();
    }
    start("rate = '40 Mb/s'", "");
    assertEachArrivesOnce();
    assertThat(view().count(ServerCounter.SOURCE_PACKETS)).isLessThan(5000 - 300);
  }

  private void crash(String point, String channel) throws Exception {
    Process child = launch("server." + point, channel);
    try {
      until(() -> !child.isAlive());
      assertThat(child.exitValue())
          .as(Files.readString(directory.resolve("log")))
          .isEqualTo(CrashPoints.EXIT_STATUS);
    } finally {
      child.destroyForcibly();
    }
  }

  private Process launch(String point, String channel) throws IOException {
    return new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            "-XX:CompileThresholdScaling=5",
            "-XX:+UseSerialGC",
            "-XX:-UsePerfData",
            "-Djava.io.tmpdir=" + directory,
            "-D" + CrashPoints.PROPERTY + "=" + point,
            "-cp",
            System.getProperty("java.class.path"),
            CrashTest.class.getName(),
            configure("", channel).toString())
        .redirectErrorStream(true)
        .redirectOutput(directory.resolve("log").toFile())
        .start();
  }
}
