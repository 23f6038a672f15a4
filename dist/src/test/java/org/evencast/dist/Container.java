package org.evencast.dist;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** A booted systemd that can change nothing on this host: see {@code container.sh}. */
final class Container implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private final Process script;
  private final ProcessHandle systemd;
  private final Shell shell;

  /** Inside, {@code file} is in /mnt. */
  Container(Path directory, Path file) throws IOException {
    Files.copy(
        file, Files.createDirectory(directory.resolve("shared")).resolve(file.getFileName()));
    Path log = directory.resolve("boot.log");
    script =
        new ProcessBuilder(
                "unshare", "--mount", "sh", "src/test/resources/container.sh", directory.toString())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    await().atMost(PATIENCE).until(() -> !script.isAlive() || findSystemd().isPresent());
    Optional<ProcessHandle> found = findSystemd();
    if (found.isEmpty()) {
      throw new IOException("The container did not boot: " + Files.readString(log));
    }
    systemd = found.get();
    shell = new Shell(directory, List.of("nsenter", "--all", "--target=" + systemd.pid()));
  }

  Shell shell() {
    return shell;
  }

  /** Waits until a script succeeds. */
  void until(String condition) {
    await()
        .atMost(PATIENCE)
        .pollInterval(Duration.ofMillis(200))
        .untilAsserted(
            () -> shell.run("(%s) || { journalctl -n 30; exit 1; }".formatted(condition)));
  }

  private Optional<ProcessHandle> findSystemd() {
    return script
        .descendants()
        .filter(process -> process.info().command().orElse("").endsWith("/systemd"))
        .findFirst();
  }

  /** The end of its first process ends all others, and the script then cleans up. */
  @Override
  public void close() {
    systemd.destroyForcibly();
    script.onExit().join();
  }
}
