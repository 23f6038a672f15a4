package org.evencast.server.core;

import java.util.Arrays;
import org.evencast.fec.code.ReedSolomon;
import org.evencast.wire.Layout;

/**
 * A block that changes hands. A worker reads {@link #length} bytes from {@link #offset} of the
 * object into the start of {@link #buffer} and calls {@link #encode}; then, back on the packet
 * loop, the driver calls {@link #done} or {@link #failed}.
 */
public final class BlockRead {
  enum State {
    READING,
    READY,
    FAILED
  }

  final int block;
  final int blockLength;
  final int firstParity;
  final int parity;
  State state = State.READING;

  private final Outgoing object;
  private final byte[] buffer;
  private final Runnable onReturn;

  BlockRead(
      Outgoing object, int block, int firstParity, int parity, byte[] buffer, Runnable onReturn) {
    this.object = object;
    this.block = block;
    this.blockLength = object.layout().blockLength(block);
    this.firstParity = firstParity;
    this.parity = parity;
    this.buffer = buffer;
    this.onReturn = onReturn;
  }

  public Outgoing object() {
    return object;
  }

  public long offset() {
    return object.layout().blockOffset(block);
  }

  public int length() {
    return object.layout().blockBytes(block);
  }

  public byte[] buffer() {
    return buffer;
  }

  /** Pads the source and computes the parity behind it. */
  public void encode() {
    Layout layout = object.layout();
    int segment = layout.segmentSize();
    int end = blockLength * segment;
    if (parity > 0) {
      Arrays.fill(buffer, length(), end, (byte) 0);
      ReedSolomon.of(layout.maxBlockLength())
          .encode(buffer, 0, blockLength, segment, firstParity, parity, buffer, end);
    }
  }

  public void done() {
    state = State.READY;
    onReturn.run();
  }

  /** The block cannot be read. The core drops the repair, or ends the pass, that wanted it. */
  public void failed() {
    state = State.FAILED;
    onReturn.run();
  }

  /** Where a source symbol, or one of the computed parity symbols, lies in the buffer. */
  int offsetOf(int symbol) {
    return (symbol < blockLength ? symbol : symbol - firstParity) * object.layout().segmentSize();
  }
}
