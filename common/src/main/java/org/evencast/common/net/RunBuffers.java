package org.evencast.common.net;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;

/**
 * The memory for one loop's {@link PacketRun}s. The kernel has nearly always taken one run before
 * the next begins, so they share a buffer: Netty's pool is slow for this size. Confined to the
 * loop.
 */
final class RunBuffers {
  /** Holds the largest datagram, and so the longest run. */
  private static final int BYTES = 65_536;

  private final ByteBufAllocator pool;
  private final ByteBuf shared;

  RunBuffers(ByteBufAllocator pool) {
    this.pool = pool;
    shared = allocate();
  }

  /** An empty buffer, which the caller releases. */
  ByteBuf take() {
    return shared.refCnt() == 1 ? shared.clear().retain() : allocate();
  }

  void release() {
    shared.release();
  }

  private ByteBuf allocate() {
    return pool.directBuffer(BYTES, BYTES);
  }
}
