package org.evencast.client.staging;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.evencast.common.files.Durability;

/**
 * A set of paths, kept as a directory of symbolic links, which an operator can see and delete.
 * Thread-safe.
 */
final class LinkRegister {
  private final Path directory;
  private final Set<Path> targets = ConcurrentHashMap.newKeySet();

  LinkRegister(Path directory) throws IOException {
    this.directory = directory;
    try (DirectoryStream<Path> links = Files.newDirectoryStream(directory, Files::isSymbolicLink)) {
      for (Path link : links) {
        targets.add(Files.readSymbolicLink(link));
      }
    }
  }

  Set<Path> targets() {
    return Collections.unmodifiableSet(targets);
  }

  synchronized void add(Path target) throws IOException {
    if (!targets.contains(target)) {
      Files.deleteIfExists(linkTo(target));
      Files.createSymbolicLink(linkTo(target), target);
      Durability.flushDirectory(directory);
      targets.add(target);
    }
  }

  synchronized void remove(Path target) throws IOException {
    Files.deleteIfExists(linkTo(target));
    targets.remove(target);
  }

  /** Returns whether the path's link is still there, and forgets the path if not. */
  synchronized boolean confirm(Path target) {
    if (Files.notExists(linkTo(target), NOFOLLOW_LINKS)) {
      targets.remove(target);
    }
    return targets.contains(target);
  }

  Path linkTo(Path target) {
    return directory.resolve(UUID.nameUUIDFromBytes(target.toString().getBytes(UTF_8)).toString());
  }
}
