package org.evencast.server.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChunkCacheTest {
  @ParameterizedTest(name = "seed {0}")
  @ValueSource(longs = {1, 2, 3})
  void givesAChunkBackAsItWasOrNotAtAllAndKeepsTheLatest(long seed) {
    Random random = new Random(seed);
    ChunkCache cache = new ChunkCache(1600);
    List<byte[]> chunks = new ArrayList<>();
    for (int id = 0; id < 500; id++) {
      byte[] chunk = new byte[1 + random.nextInt(random.nextBoolean() ? 10 : 200)];
      random.nextBytes(chunk);
      chunks.add(chunk);
      cache.put(new ChunkCache.ChunkId(id, 0), chunk, chunk.length);
      int since = 0;
      for (int earlier = id; earlier >= 0; earlier--) {
        byte[] read = new byte[chunks.get(earlier).length];
        since += read.length;
        if (cache.copy(new ChunkCache.ChunkId(earlier, 0), 0, read, 0, read.length)) {
          assertThat(read).isEqualTo(chunks.get(earlier));
        } else {
          assertThat(since).as("the bytes since one that has gone").isGreaterThan(1200);
        }
      }
    }
  }

  @Test
  void givesAnyPartOfLargeChunksThatLieAcrossPages() {
    Random random = new Random(1);
    ChunkCache cache = new ChunkCache(4 << 20);
    for (int id = 0; id < 20; id++) {
      byte[] chunk = new byte[700_000];
      random.nextBytes(chunk);
      cache.put(new ChunkCache.ChunkId(id, 0), chunk, chunk.length);

      int from = random.nextInt(100_000);
      byte[] read = new byte[600_007];
      assertThat(cache.copy(new ChunkCache.ChunkId(id, 0), from, read, 7, 600_000)).isTrue();
      assertThat(ByteBuffer.wrap(read, 7, 600_000))
          .isEqualTo(ByteBuffer.wrap(chunk, from, 600_000));
    }
  }
}
