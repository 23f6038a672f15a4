package org.evencast.common.zstd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import org.evencast.wire.Sha256;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FrameReaderTest {
  private static final int SIZE = 700_000;

  @TempDir Path directory;

  private final ByteArrayOutputStream expanded = new ByteArrayOutputStream();

  @ParameterizedTest
  @ValueSource(ints = {1, 4096, 131_071, 131_072, 131_073, 262_144, 5_000_000})
  void givesBackWhatWasWritten(int size) throws Exception {
    byte[] content = content(size);

    Sha256 hash = expand(frame(content), size);

    assertThat(expanded.toByteArray()).isEqualTo(content);
    assertThat(hash).isEqualTo(Sha256.of(Sha256.newDigest().digest(content)));
  }

  @Test
  void stopsABombAtTheStatedSize() {
    // Each block of 4 bytes stands for 128 KiB, so these are 32 GiB.
    ByteBuffer bomb =
        ByteBuffer.allocate(6 + (1 << 20)).putInt(0x28b52ffd).putShort((short) 0x0058);
    while (bomb.hasRemaining()) {
      bomb.putInt(0x02001000);
    }

    assertRefused(bomb.array(), SIZE, "more than the stated");
    assertThat(expanded.size()).isBetween(1, SIZE);
  }

  @ParameterizedTest
  @ValueSource(ints = {24, 27, 31, 41})
  void refusesALargeWindowBeforeItExpandsAnything(int windowLog) {
    assertRefused(oneByteWithWindow(windowLog), 1, "too much memory");
    assertThat(expanded.size()).isZero();
  }

  @Test
  void acceptsTheWindowThatEveryDecoderShould() throws Exception {
    expand(oneByteWithWindow(23), 1);

    assertThat(expanded.toByteArray()).containsExactly(7);
  }

  @Test
  void refusesAFrameThatIsCutShortAnywhere() throws IOException {
    byte[] frame = frame(content(SIZE));
    for (int length : new int[] {4, 5, 12, 1000, 131_072, frame.length - 1}) {
      assertRefused(Arrays.copyOf(frame, length), SIZE, "cut short");
    }
    assertRefused(new byte[0], SIZE, "not a zstd frame");
  }

  @Test
  void refusesAnythingButOneFrameOfTheStatedSize() throws IOException {
    byte[] frame = frame(content(SIZE));
    byte[] earlyFormat = frame.clone();
    earlyFormat[0]--;

    assertRefused(frame, SIZE + 1, "less than the stated");
    assertRefused(frame, SIZE - 1, "more than the stated");
    assertRefused(Arrays.copyOf(frame, frame.length + 1), SIZE, "bytes follow");
    assertRefused(earlyFormat, SIZE, "not a zstd frame");
  }

  @Test
  void damageIsRefusedOrShowsInTheHash() throws Exception {
    byte[] content = content(20_000);
    byte[] frame = frame(content);
    Sha256 right = expand(frame, content.length);
    Random random = new Random(1);
    int refused = 0;
    for (int i = 0; i < 500; i++) {
      byte[] damaged = frame.clone();
      damaged[i < 100 ? i : random.nextInt(frame.length)] ^= (byte) (1 + random.nextInt(255));
      try {
        boolean believed = expand(damaged, content.length).equals(right);
        assertThat(Arrays.equals(expanded.toByteArray(), content)).isEqualTo(believed);
      } catch (BadFrameException e) {
        refused++;
      }
      assertThat(expanded.size()).isLessThanOrEqualTo(content.length);
    }
    assertThat(refused).isPositive();
  }

  @Test
  void aWriterFailsIfItGetsAnotherSizeThanItWasPromised() {
    assertThatThrownBy(() -> frame(content(SIZE), SIZE + 1)).isInstanceOf(IOException.class);
    assertThatThrownBy(() -> frame(content(SIZE), SIZE - 1)).isInstanceOf(IOException.class);
  }

  private void assertRefused(byte[] frame, long size, String reason) {
    assertThatThrownBy(() -> expand(frame, size))
        .isInstanceOf(BadFrameException.class)
        .hasMessageContaining(reason);
  }

  private Sha256 expand(byte[] frame, long size) throws IOException, BadFrameException {
    expanded.reset();
    try (FileChannel file = FileChannel.open(Files.write(directory.resolve("frame"), frame))) {
      return FrameReader.expand(file, frame.length, size, Channels.newChannel(expanded));
    }
  }

  /** The magic, a header that gives only the window, and a last block that holds the byte 7. */
  private static byte[] oneByteWithWindow(int log) {
    return ByteBuffer.allocate(10)
        .putInt(0x28b52ffd)
        .putShort((short) ((log - 10) << 3))
        .putInt(0x09000007)
        .array();
  }

  private static byte[] frame(byte[] content) throws IOException {
    return frame(content, content.length);
  }

  private static byte[] frame(byte[] content, long promised) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (FrameWriter writer = new FrameWriter(Channels.newChannel(out), promised)) {
      writer.write(ByteBuffer.wrap(content));
      assertThat(writer.finish()).isEqualTo(out.size());
    }
    return out.toByteArray();
  }

  private static byte[] content(int size) {
    byte[] content = new byte[size];
    Random random = new Random(size);
    for (int i = 0; i < size; i++) {
      content[i] = (byte) random.nextInt(16);
    }
    return content;
  }
}
