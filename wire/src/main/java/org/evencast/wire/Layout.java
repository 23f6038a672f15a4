package org.evencast.wire;

/**
 * How an object is cut into blocks and symbols: evenly, larger blocks first (RFC 5052, section
 * 9.1). Only the object's last symbol may be short.
 */
public final class Layout {
  /** Keeps block numbers within the 24 bits of FEC id 5. With the defaults that is 2.7 TB. */
  public static final int MAX_BLOCKS = 1 << 24;

  public static final int MAX_SEGMENT = 8900;

  private final long size;
  private final int segmentSize;
  private final int maxBlockLength;
  private final int maxParity;
  private final int blocks;
  private final int smallLength;
  private final int largeBlocks;

  /** A layout with all the parity that the field allows. */
  public Layout(long size, int segmentSize, int maxBlockLength) {
    this(size, segmentSize, maxBlockLength, Norm.MAX_SYMBOLS - maxBlockLength);
  }

  public Layout(long size, int segmentSize, int maxBlockLength, int maxParity) {
    if (!isValid(size, segmentSize, maxBlockLength, maxParity)) {
      throw new IllegalArgumentException(
          "cannot cut " + size + " bytes into blocks of " + maxBlockLength + " x " + segmentSize);
    }
    this.size = size;
    this.segmentSize = segmentSize;
    this.maxBlockLength = maxBlockLength;
    this.maxParity = maxParity;
    long symbols = symbols();
    blocks = (int) ((symbols + maxBlockLength - 1) / maxBlockLength);
    smallLength = blocks == 0 ? 0 : (int) (symbols / blocks);
    largeBlocks = (int) (symbols - (long) smallLength * blocks);
  }

  public static boolean isValid(long size, int segmentSize, int maxBlockLength, int maxParity) {
    return segmentSize > 0
        && segmentSize <= MAX_SEGMENT
        && maxBlockLength > 0
        && maxBlockLength < Norm.MAX_SYMBOLS
        && maxParity >= 0
        && maxBlockLength + maxParity <= Norm.MAX_SYMBOLS
        && size >= 0
        && size <= maxSize(segmentSize, maxBlockLength);
  }

  public static long maxSize(int segmentSize, int maxBlockLength) {
    return (long) MAX_BLOCKS * maxBlockLength * segmentSize;
  }

  public long size() {
    return size;
  }

  public int segmentSize() {
    return segmentSize;
  }

  /** The block length that the code's matrix is built for. */
  public int maxBlockLength() {
    return maxBlockLength;
  }

  public int maxParity() {
    return maxParity;
  }

  public int blocks() {
    return blocks;
  }

  /** The number of source symbols in the object. */
  public long symbols() {
    return (size + segmentSize - 1) / segmentSize;
  }

  /** The number of source symbols in a block. */
  public int blockLength(int block) {
    return block < largeBlocks ? smallLength + 1 : smallLength;
  }

  /** Where a block starts in the object. */
  public long blockOffset(int block) {
    return ((long) block * smallLength + Math.min(block, largeBlocks)) * segmentSize;
  }

  /** A block's bytes, without padding. */
  public int blockBytes(int block) {
    return (int) Math.min((long) blockLength(block) * segmentSize, size - blockOffset(block));
  }

  /** A symbol's bytes on the wire. Parity is as long as the block's longest source symbol. */
  public int symbolBytes(int block, int symbol) {
    if (block < blocks - 1) {
      return segmentSize;
    }
    int before = symbol < blockLength(block) ? symbol * segmentSize : 0;
    return Math.min(segmentSize, blockBytes(block) - before);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Layout that
        && matches(that.size, that.segmentSize, that.maxBlockLength, that.maxParity);
  }

  boolean matches(long size, int segmentSize, int maxBlockLength, int maxParity) {
    return this.size == size
        && this.segmentSize == segmentSize
        && this.maxBlockLength == maxBlockLength
        && this.maxParity == maxParity;
  }

  @Override
  public int hashCode() {
    return Long.hashCode(size) * 31 + segmentSize;
  }

  @Override
  public String toString() {
    return size + " bytes in blocks of " + maxBlockLength + " x " + segmentSize;
  }
}
