package org.evencast.probe.workload;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.evencast.common.units.Rate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WorkloadTest {
  @TempDir Path directory;

  @Test
  void everyHundredFilesHaveTheStatedMix() {
    List<WorkloadFile> files = StandardWorkload.first(1_000, 7);
    for (int start = 0; start < files.size(); start += 100) {
      List<WorkloadFile> deck = files.subList(start, start + 100);
      assertThat(
              Stream.of(1e3, 150e3, 2e6, 20e6)
                  .map(n -> deck.stream().filter(f -> Math.abs(f.size() / n - 1) < 0.21).count()))
          .containsExactly(70L, 25L, 4L, 1L);
    }
    assertThat(files).extracting(WorkloadFile::name).doesNotHaveDuplicates();
    assertThat(files).isEqualTo(StandardWorkload.first(1_000, 7));
  }

  @Test
  void contentShowsAChangedByteOrAnotherFilesBytes() throws Exception {
    WorkloadFile file = new WorkloadFile("a/b", 600_001);
    Path path = Generator.place(file, directory);
    assertThat(GeneratedContent.matches(file, path)).isTrue();
    assertThat(GeneratedContent.matches(new WorkloadFile("a/c", file.size()), path)).isFalse();
    byte[] bytes = Files.readAllBytes(path);
    bytes[600_000]++;
    assertThat(GeneratedContent.matches(file, Files.write(path, bytes))).isFalse();
  }

  @Test
  void generatorSharesWhatTheRateAllowsAmongInboxes() throws Exception {
    List<Path> inboxes = List.of(directory.resolve("a"), directory.resolve("b"));
    List<Path> placed = new ArrayList<>();
    new Generator(inboxes, Rate.parse("800 kb/s"))
        .run(
            Stream.iterate(0, i -> i + 1).map(i -> new WorkloadFile("f" + i, 1_000)).iterator(),
            Duration.ofMillis(55),
            (file, inbox) -> placed.add(inbox.resolve(file.name())));
    assertThat(placed).hasSize(6).allMatch(Files::exists);
    assertThat(inboxes.get(1).toFile().list()).containsExactlyInAnyOrder("f1", "f3", "f5");
  }
}
