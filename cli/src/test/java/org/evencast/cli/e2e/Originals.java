package org.evencast.cli.e2e;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** Files that a test offers, some of which compress, and what is to arrive of them. */
final class Originals {
  private final Map<String, byte[]> contents = new TreeMap<>();
  private final Random random = new Random(1);

  /** Writes files that shrink to a little over half. */
  void compressible(Path directory, String prefix, int count, int size) throws IOException {
    write(directory, prefix, count, size, 0x0f);
  }

  void noise(Path directory, String prefix, int count, int size) throws IOException {
    write(directory, prefix, count, size, 0xff);
  }

  /** Each file's name and size, in the form of {@link #namesAndSizes(List)}. */
  List<String> namesAndSizes() {
    return contents.entrySet().stream()
        .map(file -> file.getKey() + " " + file.getValue().length)
        .toList();
  }

  static List<String> namesAndSizes(List<JsonNode> listed) {
    return listed.stream().map(file -> file.get("name").asText() + " " + file.get("size")).toList();
  }

  byte[] content(String name) {
    return contents.get(name);
  }

  /** Waits until the directory holds all of them and nothing else, and checks every byte. */
  void awaitAll(Path directory) throws IOException {
    awaitOnly("", directory);
  }

  /** The same for those whose names begin with a prefix. */
  void awaitOnly(String prefix, Path directory) throws IOException {
    List<String> names =
        contents.keySet().stream().filter(name -> name.startsWith(prefix)).toList();
    Testbed.until("every file", () -> Testbed.list(directory).containsAll(names));
    assertThat(Testbed.list(directory)).isEqualTo(names);
    for (String name : names) {
      assertThat(Arrays.mismatch(Files.readAllBytes(directory.resolve(name)), contents.get(name)))
          .as("the first wrong byte of %s", name)
          .isNegative();
    }
  }

  private void write(Path directory, String prefix, int count, int size, int mask)
      throws IOException {
    for (int i = 0; i < count; i++) {
      byte[] content = new byte[size];
      random.nextBytes(content);
      for (int at = 0; at < size; at++) {
        content[at] &= (byte) mask;
      }
      contents.put(prefix + i, content);
      Files.move(
          Files.write(directory.resolve(".draft"), content),
          directory.resolve(prefix + i),
          ATOMIC_MOVE);
    }
  }
}
