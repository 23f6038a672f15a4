package org.evencast.server.daemon;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.evencast.common.files.Utf8Paths;
import org.evencast.common.host.SystemHost;
import org.evencast.common.net.GroupAddress;
import org.evencast.server.settings.ServerConfig;
import org.evencast.server.store.FileListing;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A server with one channel, "data", on loopback groups of its own, and a {@link Tap} on them. */
abstract class Site {
  @TempDir Path directory;

  Tap tap;
  Server server;
  Path inbox;
  GroupAddress group;
  GroupAddress announce;

  /** What was put into the inbox, by name. */
  final Map<String, ByteBuffer> offered = new HashMap<>();

  private final Random random = new Random(1);

  @BeforeEach
  void listen() throws IOException {
    inbox = Files.createDirectories(directory.resolve("inbox"));
    group = freshGroup();
    announce = freshGroup();
    tap = new Tap(group, announce);
  }

  @AfterEach
  void stopAll() {
    stop();
    tap.close();
  }

  static GroupAddress freshGroup() {
    Random any = new Random();
    return GroupAddress.parse(
        "239.254.%d.%d:%d"
            .formatted(any.nextInt(256), 1 + any.nextInt(254), 10_000 + any.nextInt(20_000)));
  }

  /**
   * Writes the configuration. {@code top} may set the rate, and {@code channel} may add sections.
   */
  Path configure(String top, String channel) throws IOException {
    return Files.writeString(
        directory.resolve("server.toml"),
        """
        interface = "lo"
        announce = "%s"
        http = "127.0.0.1:0"
        settle = "20 ms"
        %s
        %s
        [[channel]]
        name = "data"
        address = "%s"
        inbox = "%s"
        %s
        """
            .formatted(
                announce,
                top.matches("(?ms).*^rate.*") ? "" : "rate = '20 Mb/s'",
                top,
                group,
                inbox,
                channel));
  }

  void start(String top, String channel) throws IOException {
    server = Server.start(SystemHost.INSTANCE, ServerConfig.load(configure(top, channel)));
  }

  void stop() {
    if (server != null) {
      server.close();
      server = null;
    }
  }

  Path state() {
    return directory.resolve("state");
  }

  ServerSnapshot.ChannelView view() {
    return server.snapshot().channel("data");
  }

  void offer(String name, int size) throws IOException {
    byte[] content = new byte[size];
    random.nextBytes(content);
    Path target = Utf8Paths.resolve(inbox, name);
    Files.createDirectories(target.getParent());
    Files.move(Files.write(inbox.resolve(".writing"), content), target, ATOMIC_MOVE);
    offered.put(name, ByteBuffer.wrap(content));
  }

  void offer(String prefix, int count, int size) throws IOException {
    for (int i = 0; i < count; i++) {
      offer(prefix + i, size);
    }
  }

  static void until(Callable<Boolean> condition) {
    await()
        .atMost(Duration.ofSeconds(60))
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(20))
        .until(condition);
  }

  /**
   * Waits until all is sent, and checks that each file travelled once, under a number of its own.
   */
  void assertEachArrivesOnce() throws Exception {
    until(() -> tap.arrivals().size() >= offered.size() && view().queue().queued().objects() == 0);
    List<Tap.Arrival> arrivals = tap.arrivals();
    assertThat(arrivals).extracting(Tap.Arrival::name).doesNotHaveDuplicates();
    assertThat(arrivals)
        .allSatisfy(
            file -> assertThat(file.content()).as(file.name()).isEqualTo(offered.get(file.name())));
    assertThat(arrivals.stream().map(file -> (int) file.number()).sorted())
        .containsExactlyElementsOf(IntStream.range(0, offered.size()).boxed().toList());
    assertThat(view().queue().next().file()).isEqualTo(offered.size());
  }

  List<FileListing.File> listing() throws IOException {
    List<FileListing.File> files = new ArrayList<>();
    FileListing.forEach(state(), channel -> true, files::add);
    return files;
  }

  /** The regular files below a directory, which may be changing. */
  static List<Path> filesIn(Path top) throws IOException {
    try (Stream<Path> tree = Files.walk(top)) {
      return tree.filter(Files::isRegularFile).toList();
    } catch (UncheckedIOException e) {
      return filesIn(top);
    }
  }

  /** The files and bundles in the channel's store. */
  List<Path> stored() throws IOException {
    return filesIn(state().resolve("store/data")).stream()
        .filter(file -> !file.getFileName().toString().matches("epoch|watermark.*"))
        .toList();
  }
}
