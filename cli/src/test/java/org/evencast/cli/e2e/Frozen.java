package org.evencast.cli.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.stream.Stream;

/** The fixtures of version 1, which their README describes. Tests work on copies. */
final class Frozen {
  static final Path V1 = Path.of("src/test/resources/v1");

  /** The modification time of every file that was sent. */
  static final long MODIFIED_S = 1_737_844_200;

  private Frozen() {}

  /** What every file that was sent holds: lines of its name and their own offset. */
  static byte[] content(String name, int size) {
    byte[] content = new byte[size];
    for (int at = 0; at < size; ) {
      byte[] line = (name + " " + at + "\n").getBytes(UTF_8);
      line = Arrays.copyOf(line, Math.min(line.length, size - at));
      System.arraycopy(line, 0, content, at, line.length);
      at += line.length;
    }
    return content;
  }

  /** Copies the keys into "keys" in a directory, private again after their stay in Git. */
  static Path keys(Path directory) throws IOException {
    Path keys = copy(V1.resolve("keys"), directory.resolve("keys"));
    for (String name : new String[] {"hub.key", "north.key"}) {
      Files.setPosixFilePermissions(
          keys.resolve(name), PosixFilePermissions.fromString("rw-------"));
    }
    return keys;
  }

  static void unzip(String archive, Path directory) throws IOException {
    try (FileSystem zip = FileSystems.newFileSystem(V1.resolve(archive))) {
      copy(zip.getPath("/"), directory);
    }
  }

  /** Like a careless backup, it keeps no times. */
  static Path copy(Path from, Path to) throws IOException {
    try (Stream<Path> tree = Files.walk(from)) {
      for (Path path : tree.toList()) {
        Path target = to.resolve(from.relativize(path).toString());
        if (Files.isDirectory(path)) {
          Files.createDirectories(target);
        } else {
          Files.write(target, Files.readAllBytes(path));
        }
      }
    }
    return to;
  }
}
