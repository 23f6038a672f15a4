package org.evencast.server.daemon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.evencast.server.core.LinkSettings;
import org.evencast.server.core.Protection;
import org.evencast.server.intake.FileArguments;
import org.evencast.server.oneoff.OneOff;
import org.evencast.server.settings.Coding;
import org.evencast.server.settings.Destination;
import org.evencast.server.settings.LinkConfig;
import org.junit.jupiter.api.Test;

class OneOffTest extends Site {
  private OneOff open() throws IOException {
    return OneOff.open(
        directory.resolve("scratch"),
        LinkConfig.of("lo", LinkSettings.oneOff(20_000_000, false), true),
        new Destination(group, 0, 0, false),
        new Coding(1280, 128, Protection.AUTO, false));
  }

  @Test
  void sendsATreeFromWhereItLiesAndSaysThatItHasEnded() throws Exception {
    offer(".hidden", 10);
    offer("a/empty", 0);
    offer("a/large.tmp", 200_000);
    Files.createSymbolicLink(inbox.resolve("link"), inbox.resolve(".hidden"));
    FileArguments sources = FileArguments.find(List.of(inbox.resolve(".")));
    assertThat(sources.skipped()).singleElement().asString().contains("link", "symbolic");
    try (OneOff sender = open()) {
      OneOff.Outcome outcome = sender.send(sources.files(), Duration.ofMillis(50), () -> false);
      assertThat(outcome.files()).isEqualTo(3);
      assertThat(outcome.failures()).isEmpty();
      assertThat(filesIn(directory.resolve("scratch/store")))
          .allMatch(file -> file.toFile().length() < 1000);
    }
    until(() -> tap.status != null && tap.status.finished() && tap.status.retained().file() == 3);
    assertThat(
            tap.arrivals().stream()
                .collect(Collectors.toMap(Tap.Arrival::name, Tap.Arrival::content)))
        .isEqualTo(offered);
    assertThat(Files.readAllBytes(inbox.resolve("a/large.tmp")))
        .isEqualTo(offered.get("a/large.tmp").array());
  }

  @Test
  void namesFilesThatVanishOrChange() throws Exception {
    offer("gone", 10);
    offer("changed", 200_000);
    FileArguments sources = FileArguments.find(List.of(inbox));
    assertThat(sources.files())
        .extracting(FileArguments.File::name)
        .containsExactly("inbox/changed", "inbox/gone");
    Files.delete(inbox.resolve("gone"));
    try (OneOff sender = open()) {
      BooleanSupplier touchOnceSent =
          () ->
              sender.bytesPassed() > 0 && !inbox.resolve("changed").toFile().setLastModified(1000);
      assertThat(sender.send(sources.files(), Duration.ofMillis(50), touchOnceSent).failures())
          .satisfiesExactly(
              line -> assertThat(line).contains("gone: no such file"),
              line -> assertThat(line).contains("changed while it was sent"));
    }
  }

  @Test
  void refusesTwoFilesUnderOneName() throws Exception {
    offer("a/x", 1);
    offer("b/x", 1);
    assertThatThrownBy(
            () -> FileArguments.find(List.of(inbox.resolve("a/x"), inbox.resolve("b/x"))))
        .hasMessageContaining("would both arrive as x");
  }
}
