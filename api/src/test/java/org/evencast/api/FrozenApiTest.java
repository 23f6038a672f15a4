package org.evencast.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FrozenApiTest {
  /** Programs are compiled against these lines. Add to them; never change or remove one. */
  private static final Path SIGNATURES = Path.of("src/test/resources/signatures.txt");

  @Test
  void hasExactlyThePublishedSignatures() throws Exception {
    List<String> found = new ArrayList<>();
    try (Stream<Path> sources = Files.list(Path.of("src/main/java/org/evencast/api"))) {
      for (Path source : sources.filter(path -> !path.endsWith("package-info.java")).toList()) {
        String name = source.getFileName().toString().replace(".java", "");
        describe(Class.forName("org.evencast.api." + name), found);
      }
    }

    assertThat(found).containsExactlyInAnyOrderElementsOf(Files.readAllLines(SIGNATURES));
  }

  @Test
  void theManualShowsTheExampleAsItIsBuilt() throws IOException {
    String manual = Files.readString(Path.of("../docs/embedding.md"));
    String source = Files.readString(Path.of("../examples/embed/src/main/java/Example.java"));
    String pom = Files.readString(Path.of("../examples/embed/pom.xml"));

    assertThat(block(manual, "java")).isEqualTo(source);
    assertThat(pom).containsIgnoringWhitespaces(block(manual, "xml"));
  }

  private static String block(String manual, String language) {
    assertThat(manual).contains("```" + language + "\n");
    return manual.split("```" + language + "\n", -1)[1].split("```", -1)[0];
  }

  private static void describe(Class<?> type, List<String> lines) {
    if (!Modifier.isPublic(type.getModifiers())) {
      return;
    }
    Stream<String> head =
        Stream.of(
            type.toGenericString()
                + (type.isInterface() ? "" : " extends " + type.getSuperclass().getName())
                + Stream.of(type.getInterfaces())
                    .map(parent -> " implements " + parent.getName())
                    .reduce("", String::concat));
    Stream<String> methods =
        Stream.of(type.getDeclaredMethods())
            .filter(method -> Modifier.isPublic(method.getModifiers()))
            .map(Method::toGenericString);
    Stream<String> others =
        Stream.of(type.getConstructors(), type.getFields(), type.getClasses())
            .flatMap(Stream::of)
            .map(Object::toString);
    Stream.of(head, methods, others)
        .flatMap(part -> part)
        .map(line -> line.replaceAll("\\b([a-z]+\\.)+|public |synchronized ", ""))
        .forEach(lines::add);
    Stream.of(type.getClasses()).forEach(nested -> describe(nested, lines));
  }
}
