package org.evencast.wire;

import java.util.zip.CRC32C;

/**
 * The header extension that holds the CRC-32C of all the rest of its datagram. UDP's checksum has
 * only 16 bits, and is made anew by whatever rewrites a packet on the way, so damage gets past it.
 * An instance is confined to one thread, and allocates nothing.
 *
 * <pre>
 * type 1 | words 1 | zero 2 | CRC-32C 4
 * </pre>
 */
public final class Checksum {
  /** What it adds to a packet. */
  public static final int BYTES = 8;

  private static final int VALUE = 4;

  private final CRC32C crc = new CRC32C();

  /** Writes the extension at {@code at} in a datagram that is otherwise complete. */
  public void write(byte[] datagram, int length, int at) {
    Norm.put(datagram, at, VALUE, (Norm.EXT_CHECKSUM << 24) | ((BYTES / 4) << 16));
    Norm.put(datagram, at + VALUE, 4, compute(datagram, 0, length, at));
  }

  /** Checks the datagram from {@code start} to {@code end} against its extension at {@code at}. */
  void verify(byte[] bytes, int start, int end, int at) throws WireException {
    if (bytes[at + 1] != BYTES / 4
        || Norm.get(bytes, at + VALUE, 4) != compute(bytes, start, end, at)) {
      throw new WireException("the packet is damaged: its checksum does not fit");
    }
  }

  private long compute(byte[] bytes, int start, int end, int at) {
    crc.reset();
    crc.update(bytes, start, at + VALUE - start);
    crc.update(bytes, at + BYTES, end - at - BYTES);
    return crc.getValue();
  }
}
