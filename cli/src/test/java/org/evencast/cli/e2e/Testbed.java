package org.evencast.cli.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.evencast.cli.process.ScratchDirectory;
import org.evencast.client.core.StreamView;
import org.evencast.client.daemon.Client;
import org.evencast.common.files.Utf8Paths;
import org.evencast.probe.workload.GeneratedContent;
import org.evencast.probe.workload.WorkloadFile;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Servers and clients on {@code lo}, with groups of their own, in this process or as children.
 *
 * <pre>{@code
 * @RegisterExtension final Testbed bed = new Testbed();
 *
 * Node server = bed.server().channel("data");
 * Node client = bed.client("north");
 * server.startServer();
 * client.startClient();
 * bed.awaitFiles(server.submit("data", files), client.incoming("data"));
 * }</pre>
 */
final class Testbed implements BeforeEachCallback, AfterEachCallback {
  static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("evencast.patience", 90));

  private final Deque<AutoCloseable> opened = new ArrayDeque<>();
  private final List<Child> children = new ArrayList<>();
  private final String prefix = "239.254." + ThreadLocalRandom.current().nextInt(256) + ".";
  private Path root;
  private int port;
  private int groups;
  private String announce;

  @Override
  public void beforeEach(ExtensionContext context) throws IOException {
    root = keep(ScratchDirectory.create("test")).path();
    try (DatagramSocket free = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    announce = newGroup();
  }

  @Override
  public void afterEach(ExtensionContext context) throws Exception {
    if (context.getExecutionException().isPresent()) {
      children.forEach(System.err::println);
    }
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
  }

  /** A server at 400 Mb/s, unless the lines of TOML say otherwise. */
  Node server(String... settings) {
    return namedServer("hub", settings);
  }

  Node namedServer(String name, String... settings) {
    return new Node(
        this, "server", name, settings, "rate = '400 Mb/s'", "ttl = 1", "settle = '20 ms'");
  }

  /** A client. Unless told to subscribe, it takes every channel. */
  Node client(String name, String... settings) {
    return new Node(this, "client", name, settings);
  }

  String announce() {
    return announce;
  }

  /** A group that nothing else here uses. They all share one port. */
  String newGroup() {
    return prefix + ++groups + ":" + port;
  }

  Path directory(String name) throws IOException {
    return Files.createDirectories(root.resolve(name));
  }

  /** Starts the command in a JVM of its own. Arguments that begin with -D or -X are the JVM's. */
  Child evencast(Object... arguments) throws IOException {
    return evencast(Release.CURRENT, List.of(arguments));
  }

  Child evencast(Release release, List<?> arguments) throws IOException {
    Path log = directory("logs").resolve(children.size() + ".log");
    Child child =
        keep(
            new Child(
                release.program(), root, log, arguments.stream().map(String::valueOf).toList()));
    children.add(child);
    return child;
  }

  /** Closes something when the test ends. */
  <T extends AutoCloseable> T keep(T resource) {
    opened.push(resource);
    return resource;
  }

  /**
   * Waits until the status on the air counts so many files. It lags the queue, and a station that
   * starts meanwhile takes the last files for new ones, not for its backlog.
   */
  void awaitStatus(long files, String... keys) throws IOException {
    try (Client witness = client("witness", keys).set("nack = false").startClient()) {
      until(
          "a status that counts " + files + " files",
          () ->
              witness.snapshot().streams().stream()
                  .map(StreamView::status)
                  .anyMatch(status -> status != null && status.next().file() == files));
    }
  }

  /** Waits for generated files, and checks every byte. */
  void awaitFiles(List<WorkloadFile> files, Path directory) throws IOException {
    for (WorkloadFile file : files) {
      Path path = Utf8Paths.resolve(directory, file.name());
      if (!Files.exists(path)) {
        until(path.toString(), () -> Files.exists(path));
      }
      assertThat(GeneratedContent.matches(file, path)).as("the content of %s", path).isTrue();
    }
  }

  static void until(String what, Callable<Boolean> condition) {
    until(what, Duration.ofMillis(30), condition);
  }

  static void until(String what, Duration interval, Callable<Boolean> condition) {
    await(what).atMost(PATIENCE).pollDelay(Duration.ZERO).pollInterval(interval).until(condition);
  }

  /** Copies a tree, as a backup would. */
  static void copy(Path from, Path to) throws IOException {
    try (Stream<Path> tree = Files.walk(from)) {
      for (Path path : tree.toList()) {
        Files.copy(
            path, to.resolve(from.relativize(path).toString()), StandardCopyOption.COPY_ATTRIBUTES);
      }
    }
  }

  /** The relative names of the regular files below a directory, hidden ones too. */
  static List<String> list(Path directory) throws IOException {
    try (Stream<Path> tree = Files.walk(directory)) {
      return tree.filter(path -> Files.isRegularFile(path, LinkOption.NOFOLLOW_LINKS))
          .map(file -> Utf8Paths.relativeName(directory, file))
          .sorted()
          .toList();
    } catch (UncheckedIOException e) {
      if (e.getCause() instanceof NoSuchFileException) {
        return list(directory); // A daemon removed it during the walk.
      }
      throw e;
    }
  }
}
