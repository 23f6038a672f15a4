package org.evencast.common.util;

import io.netty.util.collection.IntObjectHashMap;
import io.netty.util.collection.IntObjectMap;
import java.util.ArrayDeque;

/** Reuses block buffers, so that a steady flow allocates none. Confined to the packet loop. */
public final class BufferPool implements Buffers {
  private static final int SMALLEST = 2048;

  private final IntObjectMap<ArrayDeque<byte[]>> free = new IntObjectHashMap<>();
  private final long maxFreeBytes;
  private long freeBytes;

  /** A pool that keeps up to {@code maxFreeBytes} idle and leaves the rest to the collector. */
  public BufferPool(long maxFreeBytes) {
    this.maxFreeBytes = maxFreeBytes;
  }

  /** The length of the array that serves {@code size}: four steps to each power of two. */
  public static int capacityFor(int size) {
    int step = Math.max(SMALLEST, Integer.highestOneBit(size) / 4);
    return Math.max(1, (size + step - 1) / step) * step;
  }

  @Override
  public byte[] take(int size) {
    int capacity = capacityFor(size);
    ArrayDeque<byte[]> shelf = free.get(capacity);
    if (shelf == null || shelf.isEmpty()) {
      return new byte[capacity];
    }
    freeBytes -= capacity;
    return shelf.pop();
  }

  @Override
  public void give(byte[] buffer) {
    if (freeBytes + buffer.length > maxFreeBytes) {
      // Shedding every size in turn keeps sizes that are no longer used from filling the pool.
      for (ArrayDeque<byte[]> shelf : free.values()) {
        byte[] shed = shelf.pollLast();
        freeBytes -= shed == null ? 0 : shed.length;
      }
      return;
    }
    ArrayDeque<byte[]> shelf = free.get(buffer.length);
    if (shelf == null) {
      shelf = new ArrayDeque<>();
      free.put(buffer.length, shelf);
    }
    shelf.push(buffer);
    freeBytes += buffer.length;
  }
}
