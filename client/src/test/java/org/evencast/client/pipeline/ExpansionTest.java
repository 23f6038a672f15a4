package org.evencast.client.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.Zstd;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.evencast.client.ledger.FileState;
import org.evencast.client.ledger.LedgerRow;
import org.evencast.client.pipeline.DiskSide.Sent;
import org.evencast.client.publish.PublishOutcome;
import org.evencast.client.settings.Handling.IfExists;
import org.evencast.wire.Description;
import org.evencast.wire.Layout;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a station's disk side makes of compressed objects, honest or not. */
class ExpansionTest {
  @TempDir Path directory;

  private DiskSide station;
  private Path destination;

  @BeforeEach
  void start() throws IOException {
    destination = directory.resolve("files");
    station = new DiskSide(directory.resolve("state"), destination, IfExists.REPLACE);
  }

  @AfterEach
  void stop() throws IOException {
    station.close();
  }

  @Test
  void publishesTheOriginalUnderItsOwnSizeAndLeavesNoFrame() throws IOException {
    Sent file = station.file("image", 1_200_000);
    Sent bundle = station.bundle("of ", List.of("a", "b/c"));

    assertThat(receive(file, Zstd.compress(file.content()), 1_200_000))
        .isEqualTo(PublishOutcome.SETTLED);
    assertThat(receive(bundle, Zstd.compress(bundle.content()), bundle.content().length))
        .isEqualTo(PublishOutcome.SETTLED);

    assertThat(destination.resolve("image")).hasBinaryContent(file.content());
    assertThat(destination.resolve("b/c")).hasContent("of b/c");
    assertThat(station.rows(FileState.DELIVERED))
        .extracting(LedgerRow::size)
        .containsExactly(1_200_000L, 4L, 6L);
    assertThat(station.staged()).isEmpty();
  }

  @Test
  void publishesAndKeepsNothingOfAFrameThatIsNotWhatItsDescriptionSays() throws IOException {
    Sent file = station.file("image", 5000);
    Sent bundle = station.bundle("", List.of("a", "b"));
    byte[] frame = Zstd.compress(file.content());
    byte[] bomb = Zstd.compress(new byte[50_000_000]);

    assertThat(receive(file, bomb, 5000)).isEqualTo(PublishOutcome.BAD_FRAME);
    assertThat(receive(file, Arrays.copyOf(frame, 4000), 5000)).isEqualTo(PublishOutcome.BAD_FRAME);
    assertThat(receive(file, Zstd.compress(new byte[5000]), 5000))
        .isEqualTo(PublishOutcome.MISMATCH);
    assertThat(receive(bundle, bomb, 50_000_000)).isEqualTo(PublishOutcome.BAD_FRAME);
    assertThat(receive(file, frame, 0))
        .as("a frame that is not declared")
        .isEqualTo(PublishOutcome.MISMATCH);

    assertThat(destination).isEmptyDirectory();
    assertThat(station.staged()).isEmpty();
  }

  private PublishOutcome receive(Sent original, byte[] frame, long statedSize) {
    Description plain = original.description();
    Description description =
        new Description(
            plain.name(),
            frame.length,
            plain.hash(),
            plain.modifiedNs(),
            plain.queuedUs(),
            plain.channelId(),
            plain.epoch(),
            plain.position(),
            plain.files(),
            0,
            statedSize);
    return station
        .receive(new Sent(description, new Layout(frame.length, 1000, 100), frame))
        .join();
  }
}
