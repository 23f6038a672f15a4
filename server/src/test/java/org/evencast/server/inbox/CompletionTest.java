package org.evencast.server.inbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import org.evencast.common.host.SystemHost;
import org.evencast.server.inbox.WatchSettings.Slow;
import org.evencast.server.settings.InboxRules;
import org.evencast.server.settings.InboxRules.Complete;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** When a file counts as complete, with timers that are shortened where a test waits for them. */
@EnabledOnOs(OS.LINUX)
class CompletionTest {
  private static final Duration NEVER = Duration.ofDays(1);
  private static final Duration SHORT = Duration.ofMillis(300);
  private static final Slow LATE = new Slow(NEVER, NEVER, NEVER);

  @TempDir Path top;

  private final List<String> refusals = new CopyOnWriteArrayList<>();
  private final List<String> taken = new ArrayList<>();
  private InboxWatcher watcher;
  private WatchedInbox inbox;

  @AfterEach
  void stop() {
    watcher.close();
  }

  private void watch(Complete complete, Duration quiet, Slow slow, String... ignore)
      throws IOException {
    watcher =
        new InboxWatcher(
            SystemHost.INSTANCE, new WatchSettings(Duration.ofMillis(20), NEVER, true, true, slow));
    InboxListener listener =
        new InboxListener() {
          @Override
          public void filesWaiting() {}

          @Override
          public void refused(String name, String reason) {
            refusals.add(name + ": " + reason);
          }
        };
    inbox =
        watcher.add(
            top, new InboxRules(complete, quiet, List.of(ignore), List.of("kept")), listener);
    if (complete != Complete.QUIET) {
      passMarker();
    }
  }

  private void take() throws IOException {
    for (InboxFile file : inbox.poll(100)) {
      taken.add(file.name() + "=" + Files.readString(file.path()));
      Files.delete(file.path());
      inbox.taken(file);
    }
  }

  private void takeUntil(Callable<Boolean> condition) {
    await()
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofSeconds(30))
        .until(
            () -> {
              take();
              return condition.call();
            });
  }

  /**
   * Events come in order, so all that precedes a renamed marker has been judged once that is taken.
   */
  private void passMarker() throws IOException {
    Path hidden = Files.writeString(top.resolve(".marker"), "");
    CompleteMark.set(hidden);
    Files.move(hidden, top.resolve("marker"));
    takeUntil(() -> taken.remove("marker="));
  }

  private void append(String name, String text) throws IOException {
    Files.writeString(
        top.resolve(name), text, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
  }

  private void rename(String from, String to) throws IOException {
    Files.move(top.resolve(from), top.resolve(to));
  }

  @Test
  void aRenamedFileGoesAtOnceWhileOneThatWasWrittenInPlaceRests() throws IOException {
    watch(Complete.AUTO, NEVER, LATE);
    append("in-place", "a");
    append(".hidden", "b");
    rename(".hidden", "renamed");

    passMarker();

    assertThat(taken).containsExactly("renamed=b");
  }

  @Test
  void eachChangeStartsTheRestAgain() throws IOException {
    watch(Complete.AUTO, Duration.ofSeconds(2), LATE);
    for (String line : List.of("head", "body", "more", "foot")) {
      append("a", line);
      long nextNs = System.nanoTime() + 800_000_000;
      takeUntil(() -> System.nanoTime() > nextNs);
    }

    takeUntil(() -> !taken.isEmpty());

    assertThat(taken).containsExactly("a=headbodymorefoot");
  }

  @Test
  void temporaryNamesWaitForTheirRename() throws IOException {
    watch(Complete.AUTO, Duration.ZERO, LATE);
    List<String> names =
        List.of("a.part", "b.PARTIAL", "c.filepart", "d.TMP", "e.1a2b3c4d.partial");
    for (String name : names) {
      append(name, "x");
    }
    passMarker();
    assertThat(taken).isEmpty();

    for (String name : names) {
      rename(name, name.substring(0, 1));
    }

    takeUntil(() -> taken.size() == names.size());
    assertThat(taken).containsOnly("a=x", "b=x", "c=x", "d=x", "e=x");
  }

  @Test
  void aTemporaryNameThatStaysIsSentAfterAllUnlessItIsIgnored() throws IOException {
    watch(
        Complete.AUTO,
        Duration.ZERO,
        new Slow(Duration.ofMillis(50), SHORT, NEVER),
        "*.filepart",
        "logs");
    append("ignored.filepart", "x");
    Files.createDirectory(top.resolve("logs"));
    append("logs/a", "x");
    append("stays.part", "x");

    takeUntil(() -> !taken.isEmpty());
    passMarker();

    assertThat(taken).containsExactly("stays.part=x");
  }

  @Test
  void withRenameAFileThatWasWrittenInPlaceStaysAndIsReported() throws IOException {
    watch(Complete.RENAME, Duration.ofSeconds(1), LATE);
    append("a", "x");
    takeUntil(() -> !refusals.isEmpty());
    assertThat(taken).isEmpty();
    assertThat(refusals).singleElement().asString().contains("a: ", "complete = \"rename\"");

    rename("a", "b");

    takeUntil(() -> taken.contains("b=x"));
  }

  @Test
  void withQuietARenamedFileRestsToo() throws IOException {
    watch(Complete.QUIET, SHORT, LATE);
    append(".hidden", "x");
    long startNs = System.nanoTime();
    rename(".hidden", "a");

    takeUntil(() -> taken.contains("a=x"));

    assertThat(Duration.ofNanos(System.nanoTime() - startNs)).isGreaterThan(SHORT.minusMillis(20));
  }

  @Test
  void emptiedDatedDirectoriesGoAndOthersStay() throws IOException {
    watch(Complete.AUTO, Duration.ZERO, new Slow(SHORT, NEVER, SHORT));
    String today = LocalDate.now(ZoneOffset.UTC).toString();
    List<String> directories =
        List.of("2019/01/05", "2019/01/06", "bulletins", "kept/20190105", today);
    for (String directory : directories) {
      Files.createDirectories(top.resolve(directory));
    }
    passMarker(); // A directory shows that it was used only by a later time than its birth's.
    for (String directory : directories) {
      append(directory + "/f", "x");
    }

    takeUntil(() -> taken.size() == directories.size() && Files.notExists(top.resolve("2019")));

    assertThat(top.toFile().list()).containsOnly("bulletins", "kept", today);
    assertThat(top.resolve("kept/20190105")).isDirectory();
  }

  @Test
  void warnsOfAnInboxThatIsExportedByNfs() throws IOException {
    watch(Complete.AUTO, NEVER, LATE);
    Path exports = top.resolve(".exports");

    Files.writeString(exports, top + " 192.0.2.0/24(ro)\n/elsewhere *(rw)\n");
    assertThat(SharedDisks.warning(top.resolve("in"), List.of(exports))).isEmpty();
    Files.writeString(exports, top + " 192.0.2.0/24(rw,sync) # producers\n");
    assertThat(SharedDisks.warning(top.resolve("in"), List.of(exports)))
        .get()
        .asString()
        .contains("exported by NFS", "complete = ");
  }
}
