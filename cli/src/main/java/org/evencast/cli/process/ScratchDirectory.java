package org.evencast.cli.process;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** A temporary directory that goes, with all that is in it, when it is closed. */
public record ScratchDirectory(Path path) implements AutoCloseable {
  public static ScratchDirectory create(String purpose) throws IOException {
    return new ScratchDirectory(Files.createTempDirectory("evencast-" + purpose + "-"));
  }

  @Override
  public void close() throws IOException {
    try (Stream<Path> tree = Files.walk(path)) {
      for (Path entry : tree.sorted(Comparator.reverseOrder()).toList()) {
        Files.deleteIfExists(entry);
      }
    }
  }
}
