package org.evencast.client.core;

import java.util.Arrays;
import java.util.BitSet;
import org.evencast.fec.code.ReedSolomon;
import org.evencast.wire.Layout;
import org.evencast.wire.Packet;

/**
 * The symbols of one block that are in memory. The packet loop fills it and hands it to a worker,
 * either because enough symbols have arrived ({@link #isDecodable}), or to park it on disk until
 * more do. Symbol ids below {@link #length} are source; the rest are parity.
 */
public final class Block {
  /** Reads symbols that were parked earlier. */
  public interface Parked<X extends Exception> {
    void read(int symbol, byte[] target, int offset) throws X;
  }

  static final byte[] NONE = new byte[0];
  private static final int FIRST_PARITY_ROOM = 8;

  final Assembly assembly;

  /** The ids of the symbols that it has, in memory or parked. */
  final BitSet all;

  long touchedNs;

  private final BlockMemory memory;
  private final int index;
  private final int length;
  private final int segment;
  private final BitSet held = new BitSet(256);
  private final byte[] source;
  private byte[] parity = NONE;
  private byte[] parityIds = NONE;
  private int count;
  private int parityCount;
  private int charged;

  /** A block that already has the symbols in {@code all} on disk, and adds to that set. */
  Block(Assembly assembly, int index, BitSet all, BlockMemory memory) {
    this.assembly = assembly;
    this.index = index;
    this.all = all;
    this.memory = memory;
    count = all.cardinality();
    length = layout().blockLength(index);
    segment = layout().segmentSize();
    charged = length * segment;
    source = memory.take(charged);
  }

  public Layout layout() {
    return assembly.layout;
  }

  public int index() {
    return index;
  }

  /** The number of source symbols. */
  public int length() {
    return length;
  }

  /** The source symbols back to back, each a segment long; whole after {@link #decode}. */
  public byte[] source() {
    return source;
  }

  /** The ids of the symbols in memory, which are those to store when parking. */
  public BitSet held() {
    return held;
  }

  /** The array that holds parity symbols, each a segment long. */
  public byte[] parity() {
    return parity;
  }

  /** Where a held parity symbol starts in {@link #parity}. */
  public int parityOffset(int symbol) {
    int slot = 0;
    while ((parityIds[slot] & 0xff) != symbol) {
      slot++;
    }
    return slot * segment;
  }

  public boolean isDecodable() {
    return count >= length;
  }

  /** How many source symbols {@link #decode} has to compute. */
  public int erasures() {
    return length - all.get(0, length).cardinality();
  }

  /** Makes the source whole, on a worker. {@code parked} fills a whole segment, zero-padded. */
  public <X extends Exception> void decode(Parked<X> parked) throws X {
    int erasures = erasures();
    if (erasures == 0 && held.cardinality() == length) {
      return;
    }
    byte[] symbols =
        parity.length >= erasures * segment ? parity : Arrays.copyOf(parity, erasures * segment);
    int[] indexes = new int[erasures];
    int filled = 0;
    for (; filled < parityCount; filled++) {
      indexes[filled] = (parityIds[filled] & 0xff) - length;
    }
    for (int id = all.nextSetBit(0); id >= 0; id = all.nextSetBit(id + 1)) {
      if (!held.get(id) && id < length) {
        parked.read(id, source, id * segment);
      } else if (!held.get(id)) {
        parked.read(id, symbols, filled * segment);
        indexes[filled++] = id - length;
      }
    }
    int[] missing = new int[erasures];
    for (int i = 0, id = -1; i < erasures; i++) {
      id = all.nextClearBit(id + 1);
      missing[i] = id;
    }
    if (erasures > 0) {
      ReedSolomon.of(layout().maxBlockLength())
          .decode(source, 0, length, segment, missing, symbols, 0, indexes, erasures);
    }
  }

  /** Gives the memory back. On the packet loop, once the worker is done with the block. */
  public void release() {
    memory.give(source, parity, charged);
  }

  /** Copies in a symbol that the block lacks. */
  void put(Packet packet, long nowNs) {
    touchedNs = nowNs;
    int symbol = packet.symbol();
    int offset = symbol < length ? symbol * segment : addParity(symbol);
    byte[] target = symbol < length ? source : parity;
    packet.copyContent(target, offset);
    if (packet.contentLength() < segment) {
      Arrays.fill(target, offset + packet.contentLength(), offset + segment, (byte) 0);
    }
    held.set(symbol);
    all.set(symbol);
    count++;
  }

  int parityBytes() {
    return parityCount * segment;
  }

  private int addParity(int symbol) {
    if (parityCount == parityIds.length) {
      int room = Math.min(length, Math.max(FIRST_PARITY_ROOM, 4 * parityCount));
      byte[] larger = memory.take(room * segment);
      System.arraycopy(parity, 0, larger, 0, parityBytes());
      memory.give(NONE, parity, parityBytes());
      charged += room * segment - parityBytes();
      parity = larger;
      parityIds = Arrays.copyOf(parityIds, room);
    }
    parityIds[parityCount] = (byte) symbol;
    return parityCount++ * segment;
  }
}
