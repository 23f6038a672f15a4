package org.evencast.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.evencast.api.Site.PATIENCE;
import static org.evencast.api.Site.until;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class EmbeddingTest {
  private static final byte[] TEXT = "text".getBytes(UTF_8);

  private final Heard heard = new Heard();
  private Site site;

  private static class Heard implements Listener {
    final List<Delivery> deliveries = new CopyOnWriteArrayList<>();
    final List<Loss> losses = new CopyOnWriteArrayList<>();
    volatile boolean overflowed;

    @Override
    public void delivered(Delivery delivery) throws Exception {
      deliveries.add(delivery);
    }

    @Override
    public void lost(Loss loss) {
      losses.add(loss);
    }

    @Override
    public void overflowed() {
      overflowed = true;
    }

    List<String> names() {
      return deliveries.stream().map(Delivery::name).toList();
    }
  }

  @BeforeEach
  void makeSite(@TempDir Path root) throws IOException {
    site = Site.in(root);
  }

  @Test
  void deliversBytesAndFilesBetweenTheEndsOfOneUri() throws Exception {
    Settings settings = site.uri("rate=100Mb/s&ttl=0&parity=10%25&compress=true");
    Path source = Files.write(site.root().resolve("source"), new byte[300_000]);
    Files.setLastModifiedTime(source, FileTime.fromMillis(1000));
    try (Receiver receiver = Receiver.start(settings, heard);
        Sender sender = Sender.start(settings)) {
      sender.inbox("news").queue("a/bulletin", TEXT);
      sender.inbox("news").queue("image", source);
      assertThat(sender.awaitSent(Duration.ZERO, PATIENCE)).isTrue();
      until(() -> heard.deliveries.size() == 2);
      assertThat(sender.problems()).isEmpty();
      assertThat(receiver.problems()).isEmpty();
    }

    assertThat(heard.deliveries)
        .extracting(Delivery::channel, Delivery::name, Delivery::path, Delivery::size)
        .containsExactlyInAnyOrder(
            tuple("news", "a/bulletin", site.incoming("a/bulletin"), 4L),
            tuple("news", "image", site.incoming("image"), 300_000L));
    assertThat(site.incoming("a/bulletin")).hasBinaryContent(TEXT);
    assertThat(site.incoming("image")).hasSameBinaryContentAs(source);
    assertThat(Files.getLastModifiedTime(site.incoming("image")).toMillis()).isEqualTo(1000);
  }

  @Test
  void tellsOfALostFileWithItsCause() throws Exception {
    Files.createSymbolicLink(
        Files.createDirectories(site.incoming("link").getParent()).resolve("link"), Path.of("."));
    try (Receiver unused = Receiver.start(site.client(), heard);
        Sender sender = Sender.start(site.server())) {
      sender.inbox("news").queue("link/blocked", TEXT);
      until(() -> !heard.losses.isEmpty());
    }

    assertThat(heard.losses)
        .extracting(Loss::server, Loss::channel, Loss::number, Loss::count)
        .containsExactly(tuple("hub", "news", 0L, 1L));
    assertThat(heard.losses.get(0).name()).contains("link/blocked");
    assertThat(heard.losses.get(0).cause()).contains("symbolic link");
    assertThat(heard.deliveries).isEmpty();
  }

  @Test
  void receivesWhileTheListenerHangsAndGoesOnWhenItThrows() throws Exception {
    CountDownLatch release = new CountDownLatch(1);
    Listener bad =
        delivery -> {
          release.await();
          heard.delivered(delivery);
          Thread.currentThread().interrupt();
          throw new AssertionError("on purpose");
        };
    try (Receiver unused = Receiver.start(site.client(), bad);
        Sender sender = Sender.start(site.server())) {
      for (String name : List.of("a", "b", "c")) {
        sender.inbox("news").queue(name, TEXT);
        until(() -> Files.exists(site.incoming(name)));
      }
      assertThat(heard.deliveries).isEmpty();
      release.countDown();
      until(() -> heard.deliveries.size() == 3);
    }

    assertThat(heard.names()).containsExactly("a", "b", "c");
  }

  @Test
  @Tag("lab")
  void tellsAtTheNextStartWhatAnInterruptedListenerMissed() throws Exception {
    Listener hangsAtB = delivery -> new CountDownLatch(delivery.name().equals("b") ? 1 : 0).await();
    try (Receiver unused = Receiver.start(site.client(), hangsAtB);
        Sender sender = Sender.start(site.server())) {
      for (String name : List.of("a", "b", "c")) {
        sender.inbox("news").queue(name, TEXT);
        until(() -> Files.exists(site.incoming(name)));
      }
    }

    Receiver.start(site.client(), heard).close();
    Receiver.start(site.client(), heard).close();

    assertThat(heard.names()).containsExactly("b", "c");
    assertThat(heard.overflowed).isFalse();
  }

  @Test
  void saysSoWhenTheLedgerOutrunsTheListener() throws Exception {
    Settings small = site.client("limits.database = '1 MB'", "");
    Receiver.start(small, heard).close();
    Path inbox = Files.createDirectories(site.root().resolve("outgoing"));
    Path incoming = Files.createDirectories(site.incoming(""));
    int files = 1500;
    try (Receiver unused = Receiver.start(small);
        Sender alsoUnused = Sender.start(site.server())) {
      for (int i = 1; i <= files; i++) {
        Files.move(
            Files.createFile(site.root().resolve("draft")), inbox.resolve("n".repeat(240) + i));
        int queued = i;
        if (queued % 100 == 0) { // More at once would overfill so small a ledger, and be lost.
          until(() -> count(incoming) == queued);
        }
      }
    }

    Receiver.start(small, heard).close();

    assertThat(heard.overflowed).isTrue();
    assertThat(heard.names()).doesNotHaveDuplicates().hasSizeBetween(1, files - 1);
  }

  @Test
  void letsTheListenerCloseItsReceiver() throws Exception {
    CompletableFuture<Receiver> receiver = new CompletableFuture<>();
    Listener closes =
        delivery -> {
          receiver.join().close();
          heard.delivered(delivery);
        };
    try (Receiver started = Receiver.start(site.client(), closes);
        Sender sender = Sender.start(site.server())) {
      receiver.complete(started);
      sender.inbox("news").queue("a", TEXT);
      until(() -> !heard.deliveries.isEmpty());
      assertThatThrownBy(() -> started.reload(site.client()))
          .isInstanceOf(IllegalStateException.class);
    }
  }

  @Test
  void queuesForASenderThatStartsLaterAndReplacesNoWaitingFile() throws Exception {
    Inbox inbox = Inbox.of(site.server(), "news");
    inbox.queue("a", TEXT);
    assertThatThrownBy(() -> inbox.queue("a", new byte[1]))
        .isInstanceOf(FileAlreadyExistsException.class);

    try (Receiver unused = Receiver.start(site.client(), heard);
        Sender sender = Sender.start(site.server())) {
      until(() -> !heard.deliveries.isEmpty());
      assertThat(site.incoming("a")).hasBinaryContent(TEXT);
      for (int size = 1; size <= 20; size++) {
        sender.inbox("news").queue("a", new byte[size]);
      }
      until(() -> Files.size(site.incoming("a")) == 20);
    }
  }

  @Test
  void queuesAPrivateFileWithThePermissionsOfANewOne() throws Exception {
    Path source = Files.write(site.root().resolve("source"), TEXT);
    Files.setPosixFilePermissions(source, PosixFilePermissions.fromString("r--------"));

    Inbox.of(site.server(), "news").queue("copy", source);

    Path usual = Files.createFile(site.root().resolve("outgoing/usual"));
    assertThat(Files.getPosixFilePermissions(usual.resolveSibling("copy")))
        .isEqualTo(Files.getPosixFilePermissions(usual));
  }

  @Test
  void awaitsNoLongerThanItsTimeoutWhileAFileIsOnItsWay() throws Exception {
    try (Sender sender = Sender.start(site.server("", "max-rate = '64 kb/s'"))) {
      sender.inbox("news").queue("slow", new byte[2_000_000]);
      assertThat(sender.awaitSent(Duration.ZERO, Duration.ofMillis(300))).isFalse();

      sender.reload(site.server());

      assertThat(sender.awaitSent(Duration.ofMillis(50), PATIENCE)).isTrue();
      assertThatThrownBy(() -> sender.reload(site.server("offload = false", "")))
          .isInstanceOf(SettingsException.class)
          .hasMessage("a restart is needed to change offload");
    }
  }

  private static long count(Path directory) throws IOException {
    try (Stream<Path> files = Files.list(directory)) {
      return files.count();
    }
  }
}
