package org.evencast.bench.sim;

import org.evencast.common.util.Buffers;

/** The bytes of simulated objects, which follow from an object's number and the offset. */
final class Payload {
  private Payload() {}

  static byte at(long object, long offset) {
    return (byte) (((offset + object * 0x1234567) * 0x9E3779B97F4A7C15L) >>> 56);
  }

  /** Buffers that are all one array, for runs in which no content is read. */
  static Buffers hollow() {
    byte[] shared = new byte[1 << 19];
    return new Buffers() {
      @Override
      public byte[] take(int size) {
        return shared;
      }

      @Override
      public void give(byte[] buffer) {}
    };
  }
}
