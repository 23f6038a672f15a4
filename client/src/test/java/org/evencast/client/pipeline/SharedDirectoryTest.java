package org.evencast.client.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.evencast.client.ledger.CauseTexts;
import org.evencast.client.ledger.FileState;
import org.evencast.client.ledger.LedgerRow;
import org.evencast.client.pipeline.DiskSide.Sent;
import org.evencast.client.settings.Handling.IfExists;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Two stations publish the same names in one directory at the same moment. */
@Timeout(60)
class SharedDirectoryTest {
  private static final List<String> NAMES =
      IntStream.range(0, 200).mapToObj(i -> "f" + i + ".nc").toList();

  @TempDir Path root;

  @Test
  void withKeepEachFileIsDeliveredByOneOfThem() throws IOException {
    try (DiskSide north = station("north", IfExists.KEEP);
        DiskSide south = station("south", IfExists.KEEP)) {
      race(north, south);

      assertThat(ownFiles(north, "north") + ownFiles(south, "south")).isEqualTo(NAMES.size());
      assertThat(north.rows(FileState.FILTERED))
          .hasSize(south.rows(FileState.DELIVERED).size())
          .allMatch(row -> CauseTexts.EXISTS.equals(row.cause()));
    }
  }

  @Test
  void withNumberNeitherReplacesAFileOfTheOther() throws IOException {
    try (DiskSide north = station("north", IfExists.NUMBER);
        DiskSide south = station("south", IfExists.NUMBER)) {
      race(north, south);

      assertThat(root.resolve("in").toFile().list())
          .hasSize(2 * NAMES.size())
          .allMatch(name -> name.matches("f\\d+(\\.1)?\\.nc"));
      assertThat(ownFiles(north, "north")).isEqualTo(NAMES.size());
      assertThat(ownFiles(south, "south")).isEqualTo(NAMES.size());
    }
  }

  private DiskSide station(String name, IfExists ifExists) throws IOException {
    return new DiskSide(root.resolve(name), root.resolve("in"), ifExists);
  }

  private static void race(DiskSide north, DiskSide south) throws IOException {
    Sent ofNorth = north.bundle("north", NAMES);
    Sent ofSouth = south.bundle("south", NAMES);
    Incoming first = north.stage(ofNorth);
    Incoming second = south.stage(ofSouth);
    CompletableFuture.allOf(
            first.finish(ofNorth.description()), second.finish(ofSouth.description()))
        .join();
    assertThat(north.staged()).isEmpty();
    assertThat(south.staged()).isEmpty();
  }

  /** Counts the station's deliveries, each of which must be there with that station's content. */
  private int ownFiles(DiskSide station, String prefix) throws IOException {
    List<LedgerRow> rows = station.rows(FileState.DELIVERED);
    for (LedgerRow row : rows) {
      assertThat(root.resolve("in").resolve(row.name())).content().startsWith(prefix);
    }
    return rows.size();
  }
}
