package org.evencast.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.evencast.cli.command.Main;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;

/** Keeps the manual's links and command lines in step with the manual and the command. */
class ManualTest {
  private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)#]*)(?:#([^)]+))?\\)");
  private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.*)");
  private static final Pattern SHELL_BLOCK = Pattern.compile("(?s)```(?:sh|console)\n(.*?)```");
  private static final Pattern COMMAND =
      Pattern.compile("(?m)^(?:\\$ |\\./|sudo (?:-u \\S+ )?)?evencast ([^#&>\n]*)");
  private static final Pattern WORD = Pattern.compile("'([^']*)'|(\\S+)");

  static List<Path> pages() throws IOException {
    try (Stream<Path> docs = Files.walk(Path.of("../docs"))) {
      return Stream.concat(Stream.of(Path.of("../README.md"), Path.of("../CONTRIBUTING.md")), docs)
          .filter(file -> file.toString().endsWith(".md"))
          .toList();
    }
  }

  @ParameterizedTest
  @MethodSource("pages")
  void everyLinkLeadsSomewhere(Path page) throws IOException {
    assertThat(LINK.matcher(Files.readString(page)).results())
        .allSatisfy(
            link -> {
              Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
              assertThat(target).exists();
              if (link.group(2) != null) {
                assertThat(anchors(target)).as(link.group()).contains(link.group(2));
              }
            });
  }

  @Test
  void theCommandTakesEveryCommandLine() throws IOException {
    List<String> lines = new ArrayList<>();
    for (Path page : pages()) {
      SHELL_BLOCK
          .matcher(Files.readString(page))
          .results()
          .flatMap(block -> COMMAND.matcher(block.group(1)).results())
          .forEach(command -> lines.add(command.group(1)));
    }
    CommandLine evencast = Main.commandLine();
    assertThat(lines)
        .hasSizeGreaterThan(40)
        .allSatisfy(
            line ->
                assertThatCode(() -> evencast.parseArgs(words(line))).doesNotThrowAnyException());
  }

  private static String[] words(String line) {
    return WORD.matcher(line)
        .results()
        .map(word -> word.group(word.group(1) != null ? 1 : 2))
        .toArray(String[]::new);
  }

  private static List<String> anchors(Path page) throws IOException {
    return HEADING
        .matcher(Files.readString(page))
        .results()
        .map(
            heading ->
                heading
                    .group(1)
                    .toLowerCase(Locale.ROOT)
                    .replaceAll("[^\\w -]", "")
                    .replace(' ', '-'))
        .toList();
  }
}
