package org.evencast.server.intake;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import com.github.luben.zstd.ZstdInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import org.evencast.common.db.DatabaseOptions;
import org.evencast.common.host.Host;
import org.evencast.common.host.SystemHost;
import org.evencast.server.queue.SealedObject;
import org.evencast.server.store.LocalStore;
import org.evencast.server.store.RestartWitness;
import org.evencast.server.store.Store;
import org.evencast.wire.Sha256;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CompressorTest {
  private static final int SIZE = 1 << 20;

  @TempDir Path directory;

  private final byte[] content = new byte[SIZE];
  private Store store;
  private LocalStore channel;
  private Compressor compressor;

  @BeforeEach
  void open() throws IOException {
    Host host = SystemHost.INSTANCE;
    store =
        Store.open(
            host,
            directory.resolve("state"),
            new DatabaseOptions(),
            RestartWitness.none(host.clock()));
    channel = store.channel("hub", "data", false);
    compressor = new Compressor(host.clock(), channel, () -> true, true);
  }

  @AfterEach
  void close() throws IOException {
    store.close();
  }

  @Test
  void theTrialJudgesAFileByAllOfItAndNotByItsHeader() throws IOException {
    new Random(1).nextBytes(content);
    Arrays.fill(content, 0, 8000, (byte) 0);
    assertThat(compressor.isWorthTrying(write(), SIZE)).isFalse();

    Arrays.fill(content, SIZE / 2, SIZE, (byte) 0);
    assertThat(compressor.isWorthTrying(write(), SIZE)).isTrue();
  }

  @Test
  void keepsNoFrameThatGainsNothing() throws IOException {
    new Random(1).nextBytes(content);

    assertThat(compressor.file(1, "noise", write(), () -> false)).isNull();

    assertThat(channel.contents().part(1)).doesNotExist();
    assertThat(channel.contents().compressed(1)).doesNotExist();
  }

  @Test
  void leavesAFileToGoAsItIsIfItsCopyCannotBeWritten() throws IOException {
    Path leftByACopy = Files.createDirectory(channel.contents().part(1));
    Files.createFile(leftByACopy.resolve("zeros"));

    assertThat(compressor.file(1, "zeros", write(), () -> false)).isNull();

    assertThat(channel.contents().compressed(1)).doesNotExist();
    assertThat(leftByACopy).doesNotExist();
  }

  @Test
  void theStoredFileDescribesItselfAndAnyZstdExpandsIt() throws IOException {
    SealedObject object = compressor.file(1, "maps/zeros", write(), () -> false);
    Path stored = channel.contents().compressed(1);

    assertThat(object.hash()).isEqualTo(Sha256.of(Sha256.newDigest().digest(content)));
    assertThat(reread(stored)).isEqualTo(object);
    try (InputStream expanded = new ZstdInputStream(Files.newInputStream(stored))) {
      assertThat(expanded).hasBinaryContent(content);
    }

    byte[] whole = Files.readAllBytes(stored);
    for (int length : new int[] {0, (int) object.size(), whole.length - 1}) {
      Files.write(stored, Arrays.copyOf(whole, length));
      assertThatThrownBy(() -> reread(stored)).hasMessageContaining("is damaged");
    }
  }

  private static SealedObject reread(Path stored) throws IOException {
    return CompressedFile.reread(stored, 1, bundle -> fail("it holds a single file"));
  }

  private Path write() throws IOException {
    return Files.write(directory.resolve("file"), content);
  }
}
