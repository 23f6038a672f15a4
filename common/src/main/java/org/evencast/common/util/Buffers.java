package org.evencast.common.util;

/** Where the protocol core gets memory for blocks. Confined to the packet loop. */
public interface Buffers {
  /** An array of at least {@code size} bytes, with any content. */
  byte[] take(int size);

  void give(byte[] buffer);
}
