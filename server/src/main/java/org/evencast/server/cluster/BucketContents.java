package org.evencast.server.cluster;

import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.evencast.common.bucket.Bucket;
import org.evencast.server.cluster.ChunkCache.ChunkId;
import org.evencast.server.queue.SealedObject;
import org.evencast.server.store.ContentStore;
import org.slf4j.LoggerFactory;

/**
 * A cluster's {@link ContentStore}. A bucket takes tens of milliseconds to answer, so objects are
 * read in large chunks, and ahead of a reader that goes through them in order. Thread-safe.
 */
public final class BucketContents implements ContentStore {
  private static final int CHUNK_BYTES = 1 << 20;

  /** A fifth of a second at 300 Mb/s. */
  private static final int CHUNKS_AHEAD = 8;

  /** Far more than the threads that fetch. */
  private static final int MOST_FETCHING = 64;

  private static final ThreadLocal<byte[]> SCRATCH =
      ThreadLocal.withInitial(() -> new byte[CHUNK_BYTES]);

  private final Bucket bucket;
  private final Executor ahead;
  private final ChunkCache cache;
  private final int cacheBytes;

  /** The chunks that are on their way. Whoever fetches one holds the lock of its value. */
  private final Map<ChunkId, Object> fetching = new ConcurrentHashMap<>();

  public BucketContents(Bucket bucket, Executor ahead, int cacheBytes) {
    this.bucket = bucket;
    this.ahead = ahead;
    this.cacheBytes = cacheBytes;
    cache = new ChunkCache(cacheBytes);
  }

  /**
   * Spares the download of an object that this node has just uploaded and will soon send.
   *
   * @param queuedBytes what has to be sent first
   */
  public void keep(SealedObject object, Bucket.Source content, long queuedBytes)
      throws IOException {
    if (object.size() > CHUNK_BYTES && queuedBytes + object.size() > cacheBytes * 3L / 4) {
      return;
    }
    for (long chunk = 0; chunk * CHUNK_BYTES < object.size(); chunk++) {
      int length = lengthOf(object, chunk);
      byte[] bytes = scratch(length);
      content.read(chunk * CHUNK_BYTES, bytes, 0, length);
      cache.put(new ChunkId(object.id(), chunk), bytes, length);
    }
  }

  @Override
  public Reader open(SealedObject object) {
    return (offset, buffer, length) -> {
      if (length == 0) {
        bucket.read(BucketObjects.key(object.id()), 0, new byte[1], 1);
      }
      for (int done = 0; done < length; ) {
        ChunkId key = new ChunkId(object.id(), (offset + done) / CHUNK_BYTES);
        int from = (int) ((offset + done) % CHUNK_BYTES);
        int part = Math.min(length - done, CHUNK_BYTES - from);
        fetchAhead(object, key.chunk());
        while (!cache.copy(key, from, buffer, done, part)) {
          fetch(object, key);
        }
        done += part;
      }
    };
  }

  @Override
  public void remove(List<Long> ids) throws IOException {
    if (!ids.isEmpty()) {
      bucket.delete(ids.stream().map(BucketObjects::key).toList());
    }
  }

  @Override
  public String describe(IOException error) {
    return error instanceof NoSuchFileException
        ? error.getMessage() + ": the bucket does not have it"
        : String.valueOf(error.getMessage());
  }

  /** A repair, which jumps into the middle of an object, fetches only what it needs. */
  private void fetchAhead(SealedObject object, long chunk) {
    if (chunk > 0 && !cache.contains(new ChunkId(object.id(), chunk - 1))) {
      return;
    }
    for (long next = chunk + 1;
        next <= chunk + CHUNKS_AHEAD && next * CHUNK_BYTES < object.size();
        next++) {
      ChunkId key = new ChunkId(object.id(), next);
      if (!cache.contains(key)
          && fetching.size() < MOST_FETCHING
          && fetching.putIfAbsent(key, new Object()) == null) {
        ahead.execute(() -> fetchQuietly(object, key));
      }
    }
  }

  private void fetchQuietly(SealedObject object, ChunkId key) {
    try {
      if (fetching.containsKey(key)) {
        fetch(object, key);
      }
    } catch (IOException e) {
      LoggerFactory.getLogger(BucketContents.class)
          .debug("The reader that needs it will try again", e);
    }
  }

  private void fetch(SealedObject object, ChunkId key) throws IOException {
    Object lock = fetching.computeIfAbsent(key, absent -> new Object());
    synchronized (lock) {
      try {
        if (!cache.contains(key)) {
          int length = lengthOf(object, key.chunk());
          byte[] bytes = scratch(length);
          bucket.read(BucketObjects.key(object.id()), key.chunk() * CHUNK_BYTES, bytes, length);
          cache.put(key, bytes, length);
        }
      } finally {
        fetching.remove(key, lock);
      }
    }
  }

  /**
   * A large array that waits for the bucket would outlive the young heap, so each thread keeps one.
   */
  private static byte[] scratch(int length) {
    return length > CHUNK_BYTES / 4 ? SCRATCH.get() : new byte[length];
  }

  private static int lengthOf(SealedObject object, long chunk) {
    return (int) Math.min(CHUNK_BYTES, object.size() - chunk * CHUNK_BYTES);
  }
}
