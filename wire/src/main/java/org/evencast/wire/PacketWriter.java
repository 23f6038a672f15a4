package org.evencast.wire;

/**
 * Writes one stream's packets, numbering them as it goes. Each method fills the array from index 0
 * and returns the datagram's length.
 */
public final class PacketWriter {
  /** The size of an array that holds any packet. */
  public static final int MAX_PACKET = Norm.MAX_HEADER + Layout.MAX_SEGMENT;

  /** For stock receivers: a back-off factor of 4, a group of 1,000 (RFC 5740, section 4.2.1). */
  private static final int BACKOFF_AND_GROUP_SIZE = 0x42;

  private final int sourceId;
  private final long epoch;
  private final Checksum checksum = new Checksum();
  private boolean checksummed = true;
  private long packets;
  private int probes;
  private int grtt = Norm.quantizeGrtt(0);

  public PacketWriter(StreamId stream) {
    sourceId = stream.sourceId();
    epoch = stream.epoch();
  }

  /** How many packets were written. */
  public long packets() {
    return packets;
  }

  /** Whether packets get a {@link Checksum}, as they do at first. Sealed ones need none. */
  public void useChecksums(boolean wanted) {
    checksummed = wanted;
  }

  public void advertiseGrtt(long grttNs) {
    grtt = Norm.quantizeGrtt(grttNs);
  }

  public int info(byte[] out, long object, Layout layout, byte[] info, boolean repair) {
    putIds(out, objectFlags(repair), object);
    int header = finishHeader(out, Norm.INFO, putLayout(out, 16, layout), object);
    System.arraycopy(info, 0, out, header, info.length);
    return finishPacket(out, header + info.length);
  }

  /** A DATA packet whose symbol starts at {@code offset} in {@code symbols}. */
  public int data(
      byte[] out,
      long object,
      Layout layout,
      int block,
      int symbol,
      byte[] symbols,
      int offset,
      boolean repair) {
    putIds(out, objectFlags(repair), object);
    putSymbolId(out, block, layout.blockLength(block), symbol);
    int header = finishHeader(out, Norm.DATA, putLayout(out, 24, layout), object);
    int length = layout.symbolBytes(block, symbol);
    System.arraycopy(symbols, offset, out, header, length);
    return finishPacket(out, header + length);
  }

  /** Names the last source symbol of an object; all ones for an empty one, as libnorm does. */
  public int flush(byte[] out, long object, Layout layout) {
    int block = layout.blocks() - 1;
    int length = block < 0 ? 0 : layout.blockLength(block);
    putIds(out, Norm.CMD_FLUSH, object);
    putSymbolId(out, block, length, length - 1);
    return finishPacket(out, finishHeader(out, Norm.CMD, 24, object));
  }

  /** Tells stock receivers that nothing before {@code object} can be repaired. */
  public int squelch(byte[] out, long object) {
    putIds(out, Norm.CMD_SQUELCH, object);
    putSymbolId(out, 0, 0, 0);
    return finishPacket(out, finishHeader(out, Norm.CMD, 24, object));
  }

  /** Gives stock receivers a timestamp to echo. */
  public int probe(byte[] out, long clockUs) {
    Norm.put(out, 12, 4, Norm.CMD_CC << 24 | (probes++ & 0xffff));
    Norm.put(out, 16, 8, Norm.packTime(clockUs));
    return finishPacket(out, finishHeader(out, Norm.CMD, 24, 0));
  }

  /** One of Evencast's own messages. */
  public int message(byte[] out, Packet.Kind kind, byte[] content) {
    Norm.put(out, 12, 4, Norm.CMD_APPLICATION << 24);
    int header = finishHeader(out, Norm.CMD, 16, 0);
    out[header] = (byte) kind.code;
    System.arraycopy(content, 0, out, header + 1, content.length);
    return finishPacket(out, header + 1 + content.length);
  }

  private static int objectFlags(boolean repair) {
    return Norm.FLAG_FILE | Norm.FLAG_INFO | (repair ? Norm.FLAG_REPAIR : 0);
  }

  private static void putIds(byte[] out, int flagsOrFlavor, long object) {
    out[12] = (byte) flagsOrFlavor;
    out[13] = (byte) Norm.FEC_SMALL_BLOCK;
    Norm.put(out, 14, 2, object);
  }

  private static void putSymbolId(byte[] out, int block, int blockLength, int symbol) {
    Norm.put(out, 16, 4, block);
    Norm.put(out, 20, 2, blockLength);
    Norm.put(out, 22, 2, symbol);
  }

  private static int putLayout(byte[] out, int at, Layout layout) {
    Norm.put(out, at, 2, Norm.EXT_FTI << 8 | 4);
    Norm.put(out, at + 2, 6, layout.size());
    Norm.put(out, at + 8, 4, layout.segmentSize());
    Norm.put(out, at + 12, 2, layout.maxBlockLength());
    Norm.put(out, at + 14, 2, layout.maxParity());
    return at + 16;
  }

  /** Fills in the checksum, which is the header's last extension; returns {@code length}. */
  private int finishPacket(byte[] out, int length) {
    if (checksummed) {
      checksum.write(out, length, 4 * out[1] - Checksum.BYTES);
    }
    return length;
  }

  /** Adds the stream extension at {@code at} and the common header; returns the header's length. */
  private int finishHeader(byte[] out, int type, int at, long object) {
    Norm.put(out, at, 4, Norm.EXT_STREAM << 24 | 4 << 16 | Norm.FORMAT_VERSION << 8);
    Norm.put(out, at + 4, 6, epoch);
    Norm.put(out, at + 10, 6, object >>> 16);
    int length = at + 16 + (checksummed ? Checksum.BYTES : 0);
    out[0] = (byte) (Norm.VERSION << 4 | type);
    out[1] = (byte) (length / 4);
    Norm.put(out, 2, 2, packets++);
    Norm.put(out, 4, 4, sourceId);
    Norm.put(out, 8, 2, epoch);
    out[10] = (byte) grtt;
    out[11] = BACKOFF_AND_GROUP_SIZE;
    return length;
  }
}
