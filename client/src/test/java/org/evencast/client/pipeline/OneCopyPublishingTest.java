package org.evencast.client.pipeline;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.evencast.client.ledger.CauseTexts;
import org.evencast.client.ledger.FileState;
import org.evencast.client.pipeline.DiskSide.Sent;
import org.evencast.client.settings.Handling.IfExists;
import org.evencast.client.settings.OneCopySettings;
import org.evencast.wire.StreamId;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Copies from two feeds, on real files, under each policy for a name that exists. */
@Timeout(60)
class OneCopyPublishingTest {
  private static final OneCopySettings HOUR =
      new OneCopySettings(Duration.ofHours(1), Duration.ZERO);

  @TempDir Path root;

  @ParameterizedTest
  @EnumSource
  void copiesThatArriveTogetherInOtherBundlesArePublishedOnce(IfExists ifExists)
      throws IOException {
    List<String> names = IntStream.range(0, 40).mapToObj(i -> "f" + i).toList();
    try (DiskSide station = station(ifExists)) {
      Sent whole = station.bundle("A", names);
      Incoming first = station.stage(whole);
      station.hear(new StreamId("spare", "news", 1));
      Sent most = station.bundle("A", names.subList(1, 40));
      Sent lone = station.file("f0", "Af0".getBytes(UTF_8));
      Incoming second = station.stage(most);
      Incoming third = station.stage(lone);

      CompletableFuture.allOf(
              first.finish(whole.description()),
              second.finish(most.description()),
              third.finish(lone.description()))
          .join();

      assertThat(root.resolve("in").toFile().list()).containsExactlyInAnyOrderElementsOf(names);
      assertThat(station.rows(FileState.DELIVERED)).hasSize(40);
      assertThat(station.rows(FileState.FILTERED))
          .hasSize(40)
          .allMatch(row -> CauseTexts.DUPLICATE.equals(row.cause()));
      assertThat(station.staged()).isEmpty();
    }
  }

  @ParameterizedTest
  @EnumSource
  void aDuplicateOfATakenFileLeavesItsNameToTheNextVersion(IfExists ifExists) throws IOException {
    try (DiskSide station = station(ifExists)) {
      station.receive(station.file("f", "A".getBytes(UTF_8))).join();
      Files.delete(root.resolve("in/f"));
      station.hear(new StreamId("spare", "news", 1));

      station.receive(station.bundle(List.of("f", "f"), List.of("A", "B"))).join();

      assertThat(root.resolve("in").toFile().list()).containsExactly("f");
      assertThat(root.resolve("in/f")).hasContent("B");
      assertThat(station.rows(FileState.DELIVERED)).hasSize(2);
    }
  }

  private DiskSide station(IfExists ifExists) throws IOException {
    return new DiskSide(root.resolve("state"), root.resolve("in"), ifExists, HOUR);
  }
}
