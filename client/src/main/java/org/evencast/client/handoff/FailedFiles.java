package org.evencast.client.handoff;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.UUID;
import org.evencast.client.ledger.PathText;
import org.evencast.client.staging.Mounts;
import org.evencast.common.files.FileNames;
import org.evencast.common.host.HostClock;
import org.evencast.common.metrics.Health;

/**
 * The files whose on-file command has failed, as links in the state directory. Each keeps the
 * station unhealthy until the file or its link is removed, or a later version is handed on.
 */
final class FailedFiles {
  private static final String SUBJECT = "on-file";
  private static final long REVIEW_NS = Duration.ofSeconds(1).toNanos();

  /** With very many links, a review rests this many times as long as it works. */
  private static final int REST_FACTOR = 20;

  private final HostClock clock;
  private final Path directory;
  private final Mounts mounts;
  private final Health health;
  private String latest = "";
  private boolean mayHaveAny = true;
  private long reviewNs;

  FailedFiles(HostClock clock, Path state, Mounts mounts, Health health) {
    this.clock = clock;
    reviewNs = clock.nanos();
    directory = state.resolve("on-file-failed");
    this.mounts = mounts;
    this.health = health;
  }

  void add(String path, String how) throws IOException {
    Files.createDirectories(directory);
    Files.deleteIfExists(linkTo(path));
    Files.createSymbolicLink(linkTo(path), PathText.toPath(directory.getFileSystem(), path));
    latest = " (the last, for %s, %s)".formatted(FileNames.printable(path), how);
    mayHaveAny = true;
  }

  void remove(String path) throws IOException {
    if (mayHaveAny) {
      Files.deleteIfExists(linkTo(path));
    }
  }

  /** Brings the health up to date, if that is due. */
  void review() throws IOException {
    long startNs = clock.nanos();
    if (!mayHaveAny || startNs - reviewNs < 0) {
      return;
    }
    int files = Files.isDirectory(directory) ? countAndTidy() : 0;
    mayHaveAny = files > 0;
    if (mayHaveAny) {
      health.report(
          SUBJECT,
          "the command has failed for %s%s; retention keeps them. Hand them on, then remove them or their links in %s"
              .formatted(files == 1 ? "1 file" : files + " files", latest, directory));
    } else {
      health.clear(SUBJECT);
    }
    reviewNs = startNs + Math.max(REVIEW_NS, REST_FACTOR * (clock.nanos() - startNs));
  }

  private int countAndTidy() throws IOException {
    int files = 0;
    try (DirectoryStream<Path> links = Files.newDirectoryStream(directory, Files::isSymbolicLink)) {
      for (Path link : links) {
        if (Files.notExists(link) && mounts.areMounted(Files.readSymbolicLink(link))) {
          Files.deleteIfExists(link);
        } else {
          files++;
        }
      }
    }
    return files;
  }

  private Path linkTo(String path) {
    return directory.resolve(UUID.nameUUIDFromBytes(path.getBytes(UTF_8)).toString());
  }
}
