package org.evencast.client.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.evencast.client.pipeline.DiskSide.Sent;
import org.evencast.client.publish.PublishOutcome;
import org.evencast.client.settings.Handling.IfExists;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What is published is what was hashed. */
@Timeout(60)
class HashedBytesTest {
  @TempDir Path root;

  private Path destination;
  private DiskSide station;

  @BeforeEach
  void start() throws IOException {
    destination = root.resolve("in");
    station = new DiskSide(root.resolve("state"), destination, IfExists.REPLACE);
  }

  @AfterEach
  void stop() throws IOException {
    station.close();
  }

  /** A cache that ignores a range sends the blocks that the station has once more. */
  @Test
  void aSecondCopyOfABlockChangesNothing() {
    Sent sent = station.file("a", 40_000);
    Incoming incoming = station.stage(sent);

    assertThat(incoming.writeWhole(1, changed(sent.block(1))).join()).isTrue();

    assertThat(incoming.finish(sent.description()).join()).isEqualTo(PublishOutcome.SETTLED);
    assertThat(destination.resolve("a")).hasBinaryContent(sent.content());
  }

  /** Multicast takes up an object again while catch-up is still fetching it. */
  @Test
  void anEarlierWriterOfAnObjectCannotTouchItAgain() {
    Sent sent = station.file("a", 40_000);
    Incoming earlier = station.open(sent);
    assertThat(earlier.writeWhole(0, sent.block(0)).join()).isTrue();
    Incoming later = station.stage(sent);

    earlier.writeWhole(1, changed(sent.block(1))).join();
    assertThat(later.finish(sent.description()).join()).isEqualTo(PublishOutcome.SETTLED);
    earlier.writeWhole(2, changed(sent.block(2))).join();

    assertThat(destination.resolve("a")).hasBinaryContent(sent.content());
  }

  private static byte[] changed(byte[] block) {
    block[7] ^= 1;
    return block;
  }
}
