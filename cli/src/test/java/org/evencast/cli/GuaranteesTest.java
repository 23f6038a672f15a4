package org.evencast.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Keeps docs/internals/promises.md from naming a test that has been renamed or removed. */
class GuaranteesTest {
  private static final Pattern NAMED = Pattern.compile("`(\\w+Test\\.\\w+)`");
  private static final Pattern METHOD = Pattern.compile("\\bvoid (\\w+)\\(");

  @Test
  void eachPromiseNamesTestsThatExist() throws IOException {
    Set<String> tests = testMethods();
    List<String> promises =
        Files.readAllLines(Path.of("../docs/internals/promises.md")).stream()
            .filter(line -> line.startsWith("| **"))
            .toList();
    assertThat(promises).isNotEmpty();
    for (String promise : promises) {
      assertThat(NAMED.matcher(promise).results().map(name -> name.group(1)))
          .as(promise)
          .isNotEmpty()
          .allMatch(tests::contains, "exists");
    }
  }

  private static Set<String> testMethods() throws IOException {
    Set<String> names = new HashSet<>();
    try (DirectoryStream<Path> modules =
        Files.newDirectoryStream(
            Path.of(".."), module -> Files.isDirectory(module.resolve("src/test/java")))) {
      for (Path module : modules) {
        try (Stream<Path> files = Files.walk(module.resolve("src/test/java"))) {
          for (Path file : files.filter(Files::isRegularFile).toList()) {
            String type = file.getFileName().toString().replace(".java", "");
            METHOD
                .matcher(Files.readString(file))
                .results()
                .forEach(method -> names.add(type + "." + method.group(1)));
          }
        }
      }
    }
    return names;
  }
}
