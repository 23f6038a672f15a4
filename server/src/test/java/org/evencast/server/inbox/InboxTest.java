package org.evencast.server.inbox;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.evencast.common.files.Utf8Paths;
import org.evencast.common.host.SystemHost;
import org.evencast.server.inbox.WatchSettings.Slow;
import org.evencast.server.settings.InboxRules;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@EnabledOnOs(OS.LINUX)
class InboxTest {
  private static final Duration SOON = Duration.ofMillis(20);

  /** With so long a settling time, only events and leases can pass a test. */
  private static final WatchSettings USUAL =
      new WatchSettings(SOON, Duration.ofDays(1), true, true, Slow.DEFAULT);

  /** These tests are about finding files. {@link CompletionTest} is about their rest. */
  private static final InboxRules EAGER =
      new InboxRules(InboxRules.Complete.AUTO, Duration.ZERO, List.of(), List.of());

  @TempDir Path outside;
  private Path top;
  private InboxWatcher watcher;
  private WatchedInbox inbox;
  private final Semaphore signals = new Semaphore(0);
  private final List<String> reports = new CopyOnWriteArrayList<>();
  private final InboxListener listener =
      new InboxListener() {
        @Override
        public void filesWaiting() {
          signals.release();
        }

        @Override
        public void refused(String name, String reason) {
          reports.add(name + ": " + reason);
        }

        @Override
        public void trouble(String description) {
          reports.add("trouble: " + description);
        }
      };

  @BeforeEach
  void makeInbox() throws IOException {
    top = Files.createDirectory(outside.resolve("inbox"));
  }

  @AfterEach
  void stop() {
    watcher.close();
  }

  private void watch(WatchSettings settings) throws IOException {
    watcher = new InboxWatcher(SystemHost.INSTANCE, settings, 2000);
    inbox = watcher.add(top, EAGER, listener);
  }

  private static ConditionFactory await() {
    return Awaitility.await().pollInterval(SOON).atMost(Duration.ofSeconds(30));
  }

  private static Path write(Path directory, String name) throws IOException {
    Path file = Utf8Paths.resolve(directory, name);
    Files.createDirectories(file.getParent());
    return Files.writeString(file, name);
  }

  /** Polls as a consumer does: only when told to, and then until there is no more. */
  private List<InboxFile> offers(int count, boolean remove) throws Exception {
    List<InboxFile> all = new ArrayList<>();
    while (all.size() < count) {
      assertThat(signals.tryAcquire(30, TimeUnit.SECONDS)).as("after %d", all.size()).isTrue();
      for (List<InboxFile> some = inbox.poll(100); !some.isEmpty(); some = inbox.poll(100)) {
        all.addAll(some);
        for (InboxFile file : remove ? some : List.<InboxFile>of()) {
          Files.delete(file.path());
        }
      }
    }
    return all;
  }

  private List<String> take(int count) throws Exception {
    return offers(count, true).stream().map(InboxFile::name).toList();
  }

  /** Events come in order, so what precedes a marker has been judged once that is offered. */
  private void assertNothingElseIsOffered() throws Exception {
    Files.move(write(outside, "marker"), top.resolve("marker"));
    assertThat(take(1)).containsExactly("marker");
  }

  /** Returns once the first scan is over, so that later files are known by their events. */
  private void watchWithoutLeases(Duration settlingTime) throws Exception {
    Files.createSymbolicLink(top.resolve("link"), outside);
    watch(new WatchSettings(SOON, settlingTime, true, false, Slow.DEFAULT));
    signals.acquire();
    assertThat(inbox.poll(1)).isEmpty();
  }

  @Test
  void offersWhatIsThereAtStartOldestFirst() throws Exception {
    List<String> names = IntStream.range(0, 3000).mapToObj(i -> i % 3 + "/f" + i).toList();
    for (int i = 0; i < names.size(); i++) {
      Files.setLastModifiedTime(write(top, names.get(i)), FileTime.from(i, TimeUnit.SECONDS));
    }
    watch(USUAL);
    assertThat(take(names.size())).isEqualTo(names);
  }

  @Test
  void followsNewAndMovedDirectoriesAndLeavesUnfinishedNamesAlone() throws Exception {
    watch(USUAL);
    assertNothingElseIsOffered();
    for (String name : List.of(".dot", "a.tmp", ".hidden/a", "b.tmp/a", "new/deep/météo")) {
      write(top, name);
    }
    write(outside, "tree/sub/a");
    Files.move(outside.resolve("tree"), top.resolve("tree"));
    Files.createFile(top.resolve("empty"));
    Files.createLink(top.resolve("hard"), write(outside, "source"));
    assertThat(take(4)).containsExactlyInAnyOrder("new/deep/météo", "tree/sub/a", "empty", "hard");

    Files.move(top.resolve("tree"), top.resolve("renamed"));
    write(top, "renamed/sub/b");
    assertThat(take(1)).containsExactly("renamed/sub/b");
    assertNothingElseIsOffered();
    assertThat(reports).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void waitsForAPausedWriterPastTheSettlingTime(boolean leases) throws Exception {
    if (leases) {
      watch(new WatchSettings(SOON, SOON, true, true, Slow.DEFAULT));
    } else {
      watchWithoutLeases(Duration.ofMillis(300));
    }
    try (OutputStream out = Files.newOutputStream(top.resolve("slow"))) {
      out.write(1);
      await().during(Duration.ofMillis(1300)).until(() -> inbox.poll(1).isEmpty());
      out.write(2);
    }
    assertThat(offers(1, true)).extracting(InboxFile::size).containsExactly(2L);
  }

  @Test
  void waitsForAWriterThatEventsCannotSee() throws Exception {
    Path source = outside.resolve("source");
    try (OutputStream out = Files.newOutputStream(source)) {
      out.write(1);
      Files.createLink(top.resolve("linked"), source);
      watch(USUAL);
      assertNothingElseIsOffered();
      assertThat(inbox.isBeingWritten(source)).isTrue();
    }
    assertThat(take(1)).containsExactly("linked");
  }

  @Test
  void takesAHardLinkWithoutLeasesOnceItHasSettled() throws Exception {
    watchWithoutLeases(SOON);
    Files.createLink(top.resolve("hard"), write(outside, "source"));
    assertThat(take(1)).containsExactly("hard");
  }

  @Test
  void findsFilesByScanningAloneAfterTheSettlingTime() throws Exception {
    Duration settling = Duration.ofMillis(300);
    watch(new WatchSettings(SOON, settling, false, false, Slow.DEFAULT));
    for (int round = 0; round < 2; round++) {
      long startNs = System.nanoTime();
      write(top, "sub/a");
      assertThat(take(1)).containsExactly("sub/a");
      assertThat(Duration.ofNanos(System.nanoTime() - startNs)).isGreaterThan(settling);
    }
  }

  @Test
  void reportsLinksPipesAndBadNamesOnceAndLeavesThem() throws Exception {
    write(outside, "secret/a");
    Files.createSymbolicLink(top.resolve("link"), outside.resolve("secret"));
    new ProcessBuilder("mkfifo", top.resolve("pipe").toString()).start().waitFor();
    write(top, "two\nlines");
    Files.writeString(Utf8Paths.resolve(top, new byte[] {'x', (byte) 0xe9}), "Latin-1");
    watch(new WatchSettings(SOON, Duration.ofDays(1), false, true, Slow.DEFAULT));
    await()
        .during(Duration.ofMillis(300))
        .until(() -> inbox.poll(9).isEmpty() && reports.size() == 4);
    assertThat(String.join("\n", reports))
        .contains("link: it is a symbolic link", "pipe: it is a pipe", "not UTF-8")
        .contains("two\\x0alines: the name contains a control character");
    assertThat(top.toFile().list()).hasSize(4);
  }

  @Test
  void doesNotFollowADirectorySwappedForALink() throws Exception {
    write(top, "sub/a");
    write(outside, "secret/a");
    watch(USUAL);
    signals.acquire();
    Files.move(top.resolve("sub"), outside.resolve("away"));
    Files.createSymbolicLink(top.resolve("sub"), outside.resolve("secret"));
    assertNothingElseIsOffered();
    assertThat(outside.resolve("secret/a")).exists();
  }

  @Test
  void offersAgainOnlyWhatIsHandedBackOrChanged() throws Exception {
    write(top, "a");
    watch(USUAL);
    InboxFile first = offers(1, false).get(0);
    assertNothingElseIsOffered();
    inbox.retryLater(first);
    assertThat(offers(1, false)).containsExactly(first);

    inbox.refuse(first, "too big");
    await().during(Duration.ofMillis(1300)).until(() -> inbox.poll(1).isEmpty());
    assertThat(reports).containsExactly("a: too big");
    for (String content : List.of("second", "the third")) {
      Files.move(write(outside, content), top.resolve("a"), ATOMIC_MOVE);
      assertThat(offers(1, false).get(0).size()).isEqualTo(content.length());
    }
  }

  @Test
  @Tag("lab")
  void offersEachOfTwentyThousandOnceThoughEventsOverflow() throws Exception {
    watch(USUAL);
    assertNothingElseIsOffered();
    Semaphore stalled = new Semaphore(0);
    Semaphore resume = new Semaphore(0);
    Path other = write(outside, "other/a").getParent();
    WatchedInbox staller =
        watcher.add(
            other,
            EAGER,
            () -> {
              stalled.release();
              resume.acquireUninterruptibly();
            });
    stalled.acquire();
    Path source = write(outside, "source");
    for (int i = 0; i < 20_000; i++) {
      Files.createLink(top.resolve("f" + i), source);
    }
    staller.close();
    resume.release();
    assertThat(take(20_000)).hasSize(20_000).doesNotHaveDuplicates();
    assertThat(top).isEmptyDirectory();
  }

  @Test
  void resumesWhenTheInboxIsMadeAgain() throws Exception {
    watch(USUAL);
    assertNothingElseIsOffered();
    Files.delete(top);
    await().until(() -> !reports.isEmpty());
    write(top, "a");
    assertThat(take(1)).containsExactly("a");
    assertThat(reports).hasSize(2).last().isEqualTo("trouble: null");
    assertThat(reports.get(0)).contains("no such file or directory");
  }

  @Test
  void refusesOverlappingInboxesButTakesOneBackAfterItsRemoval() throws Exception {
    watch(USUAL);
    assertThatThrownBy(() -> watcher.add(outside, EAGER, listener)).hasMessageContaining("overlap");
    assertNothingElseIsOffered();
    inbox.close();
    inbox = watcher.add(top, EAGER, listener);
    assertNothingElseIsOffered();
    assertNothingElseIsOffered();
  }
}
