package org.evencast.bench.simdisk;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.random.RandomGenerator;

/** A file's bytes, as programs see them and as the platters have them. */
final class FileContent {
  private static final int SECTOR = 512;

  private byte[] cached = new byte[0];
  private int size;
  private byte[] stored = new byte[0];

  /** The sectors that a flush would write. */
  private final BitSet dirty = new BitSet();

  boolean lostWrites;

  int size() {
    return size;
  }

  byte[] bytes() {
    return Arrays.copyOf(cached, size);
  }

  int read(ByteBuffer into, long position) {
    if (position >= size) {
      return -1;
    }
    int count = (int) Math.min(into.remaining(), size - position);
    into.put(cached, (int) position, count);
    return count;
  }

  int write(ByteBuffer from, long position) {
    int count = from.remaining();
    int end = Math.toIntExact(position + count);
    if (end > cached.length) {
      cached = Arrays.copyOf(cached, Math.max(end, 2 * cached.length));
    }
    from.get(cached, (int) position, count);
    size = Math.max(size, end);
    dirty.set((int) position / SECTOR, (end + SECTOR - 1) / SECTOR);
    return count;
  }

  void truncate(int length) {
    if (length < size) {
      Arrays.fill(cached, length, size, (byte) 0);
      dirty.set(length / SECTOR, (size + SECTOR - 1) / SECTOR);
      size = length;
    }
  }

  void flush() {
    if (stored.length != size) {
      stored = Arrays.copyOf(stored, size);
    }
    dirty.stream().forEach(this::store);
    dirty.clear();
  }

  /** As Linux does when a write fails: programs still read the bytes, and no flush writes them. */
  void failFlush() {
    lostWrites |= !dirty.isEmpty();
    dirty.clear();
  }

  /** Whether a power cut would leave it as it is. */
  boolean isSafe() {
    return Arrays.equals(cached, 0, size, stored, 0, stored.length);
  }

  /** Keeps the old or the new size, and each unflushed sector with the given probability. */
  void cutPower(RandomGenerator random, double survival) {
    if (random.nextDouble() < Math.sqrt(survival)) {
      stored = Arrays.copyOf(stored, size);
    }
    dirty.stream().filter(sector -> random.nextDouble() < survival).forEach(this::store);
    dirty.clear();
    cached = stored.clone();
    size = stored.length;
  }

  private void store(int sector) {
    int start = sector * SECTOR;
    int length = Math.min(SECTOR, Math.min(stored.length, cached.length) - start);
    if (length > 0) {
      System.arraycopy(cached, start, stored, start, length);
    }
  }
}
