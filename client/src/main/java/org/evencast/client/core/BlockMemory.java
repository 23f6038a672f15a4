package org.evencast.client.core;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.evencast.common.util.Buffers;

/** Keeps the blocks that are being filled, or wait for a worker, within the memory limit. */
final class BlockMemory {
  /** Longer than a repair takes, and about what a crash may cost. */
  private static final long PARK_AFTER_NS = 1_500_000_000;

  private final Set<Block> filling = new LinkedHashSet<>();
  private final Buffers buffers;
  private final long limit;
  private long used;
  private long fillingBytes;

  BlockMemory(Buffers buffers, long limit) {
    this.buffers = buffers;
    this.limit = limit;
  }

  long used() {
    return used;
  }

  long limit() {
    return limit;
  }

  /** What is held by blocks that wait for a worker. */
  long waiting() {
    return Math.max(0, used - fillingBytes);
  }

  boolean hasRoom(int bytes) {
    return used == 0 || used + bytes <= limit;
  }

  byte[] take(int bytes) {
    used += bytes;
    return buffers.take(bytes);
  }

  void give(byte[] source, byte[] parity, int bytes) {
    used -= bytes;
    if (source.length > 0) {
      buffers.give(source);
    }
    if (parity.length > 0) {
      buffers.give(parity);
    }
  }

  void began(Block block) {
    filling.add(block);
    fillingBytes += sourceBytes(block);
  }

  void ended(Block block) {
    filling.remove(block);
    fillingBytes -= sourceBytes(block);
  }

  /** The blocks to move to disk: idle ones, and the oldest while too little is left for workers. */
  List<Block> stale(long nowNs) {
    List<Block> stale = new ArrayList<>();
    long excess = fillingBytes - limit * 2 / 3;
    for (Block block : filling) {
      if (excess > 0 || nowNs - block.touchedNs > PARK_AFTER_NS) {
        stale.add(block);
        excess -= sourceBytes(block);
      }
    }
    return stale;
  }

  private static int sourceBytes(Block block) {
    return block.length() * block.layout().segmentSize();
  }
}
