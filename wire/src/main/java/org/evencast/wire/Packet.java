package org.evencast.wire;

import java.util.Arrays;

/**
 * A view of one datagram from a sender, checked once by {@link #parse}. It is reused for every
 * datagram and allocates nothing; its content is valid until the next.
 */
public final class Packet {
  /** What a packet is. Those with a code are Evencast's, inside NORM_CMD(APPLICATION). */
  public enum Kind {
    INFO(0),
    DATA(0),
    FLUSH(0),
    SQUELCH(0),
    /** NORM_CMD(CC), whose timestamp a NACK echoes. */
    PROBE(0),
    /** Valid NORM that a receiver has no use for, such as another receiver's NACK. */
    OTHER(0),
    HEARTBEAT(1),
    FILE_LIST(2),
    ANNOUNCEMENT(3),
    KEYS(4),
    /** A heartbeat that release 1 skips. It is only written, and parses as {@link #HEARTBEAT}. */
    HIDDEN_HEARTBEAT(5);

    final int code;

    Kind(int code) {
      this.code = code;
    }
  }

  private static final Kind[] KINDS = Kind.values();
  private static final int SENDER_HEADER = 16;

  private static final int STREAM_EXTENSION = 16;

  private final Checksum checksum = new Checksum();
  private byte[] bytes = new byte[0];
  private int start;
  private int contentStart;
  private int end;
  private Kind kind = Kind.OTHER;
  private int sequence;
  private int sourceId;
  private int flags;
  private int fecId;
  private long epoch;
  private long object;
  private long block;
  private int symbol;
  private long size;
  private int segmentSize;
  private int maxBlockLength;
  private int maxParity;
  private boolean hasChecksumOrSeal;

  /** Points this view at a datagram. */
  public void parse(byte[] datagram, int offset, int length) throws WireException {
    kind = Kind.OTHER;
    if (length < 8 || (datagram[offset] & 0xff) >> 4 != Norm.VERSION) {
      throw new WireException("not a NORM packet");
    }
    bytes = datagram;
    start = offset;
    end = offset + length;
    contentStart = offset + 4 * (int) field(1, 1);
    sequence = (int) field(2, 2);
    sourceId = (int) field(4, 4);
    epoch = 0;
    segmentSize = 0;
    flags = 0;
    hasChecksumOrSeal = false;
    int type = datagram[offset] & 0x0f;
    if (type < Norm.INFO || type > Norm.CMD) {
      return;
    }
    if (contentStart > end || contentStart < offset + SENDER_HEADER) {
      throw new WireException("the header's length is wrong");
    }
    kind = type == Norm.CMD ? parseCommand() : parseObject(type);
  }

  /** Whether a packet that {@link PacketWriter} wrote is of the kind {@link Kind#KEYS}. */
  public static boolean isKeyPage(byte[] packet, int length) {
    int header = 4 * (packet[1] & 0xff);
    return (packet[0] & 0x0f) == Norm.CMD
        && packet[12] == Norm.CMD_APPLICATION
        && header < length
        && packet[header] == Kind.KEYS.code;
  }

  /** The sender's node id, before the datagram is parsed; 0 if it is too short to have one. */
  public static int peekSourceId(byte[] datagram, int offset, int length) {
    return length < 8 ? 0 : (int) Norm.get(datagram, offset + 4, 4);
  }

  private Kind parseObject(int type) throws WireException {
    flags = (int) field(12, 1);
    if ((flags & Norm.FLAG_STREAM) != 0) {
      throw new WireException("NORM streams are not supported");
    }
    parseExtensions(parseIds(type == Norm.DATA));
    if (segmentSize != 0 && contentLength() > segmentSize) {
      throw new WireException("the payload is longer than a segment");
    }
    return type == Norm.DATA ? Kind.DATA : Kind.INFO;
  }

  private Kind parseCommand() throws WireException {
    int flavor = (int) field(12, 1);
    switch (flavor) {
      case Norm.CMD_FLUSH, Norm.CMD_SQUELCH -> {
        parseExtensions(parseIds(true));
        return flavor == Norm.CMD_FLUSH ? Kind.FLUSH : Kind.SQUELCH;
      }
      case Norm.CMD_CC -> {
        parseExtensions(SENDER_HEADER + 8);
        return Kind.PROBE;
      }
      case Norm.CMD_APPLICATION -> {
        parseExtensions(SENDER_HEADER);
        return epoch == 0 || contentStart == end ? Kind.OTHER : message(bytes[contentStart++]);
      }
      default -> {
        return Kind.OTHER;
      }
    }
  }

  private static Kind message(int code) {
    for (Kind candidate : KINDS) {
      if (code != 0 && candidate.code == code) {
        return candidate == Kind.HIDDEN_HEARTBEAT ? Kind.HEARTBEAT : candidate;
      }
    }
    return Kind.OTHER;
  }

  /** Returns where the extensions start. */
  private int parseIds(boolean withSymbol) throws WireException {
    fecId = (int) field(13, 1);
    object = field(14, 2);
    int idLength = Norm.payloadIdLength(fecId);
    if (!withSymbol) {
      return SENDER_HEADER;
    }
    requireHeader(SENDER_HEADER + idLength);
    boolean small = fecId == Norm.FEC_SMALL_BLOCK;
    block = field(16, small ? 4 : 3);
    symbol = (int) (small ? field(22, 2) : field(19, 1));
    return SENDER_HEADER + idLength;
  }

  private void parseExtensions(int first) throws WireException {
    requireHeader(first);
    for (int at = first; start + at < contentStart; ) {
      int length = Norm.extensionLength(bytes, start + at, contentStart);
      int type = (int) field(at, 1);
      if (type == Norm.EXT_FTI) {
        parseLayout(at, length);
      } else if (type == Norm.EXT_STREAM) {
        if (length < STREAM_EXTENSION || field(at + 2, 1) != Norm.FORMAT_VERSION) {
          throw new WireException("the sender uses a newer wire format: upgrade Evencast");
        }
        epoch = field(at + 4, 6);
        object = field(at + 10, 6) << 16 | (object & 0xffff);
        if (epoch == 0 || object < 0 || object >= WireReader.MAX_NUMBER) {
          throw new WireException("the epoch or object number is out of range");
        }
      } else if (type == Norm.EXT_CHECKSUM) {
        checksum.verify(bytes, start, end, start + at);
        hasChecksumOrSeal = true;
      } else if (type == Norm.EXT_SEAL_ENCRYPTED || type == Norm.EXT_SEAL_READABLE) {
        hasChecksumOrSeal |= length == Norm.SEAL_BYTES && start + at + length == contentStart;
      }
      at += length;
    }
  }

  private void parseLayout(int at, int length) throws WireException {
    boolean small = fecId == Norm.FEC_SMALL_BLOCK;
    if (length < (small ? 16 : 12)) {
      throw new WireException("EXT_FTI is too short");
    }
    size = field(at + 2, 6);
    segmentSize = (int) field(at + (small ? 10 : 8), 2);
    maxBlockLength = (int) (small ? field(at + 12, 2) : field(at + 10, 1));
    maxParity = (int) (small ? field(at + 14, 2) : field(at + 11, 1));
    if (!Layout.isValid(size, segmentSize, maxBlockLength, maxParity)) {
      throw new WireException("the object's size or coding parameters are out of range");
    }
  }

  private void requireHeader(int length) throws WireException {
    if (start + length > contentStart) {
      throw new WireException("the header is too short");
    }
  }

  private long field(int offset, int width) {
    return Norm.get(bytes, start + offset, width);
  }

  public Kind kind() {
    return kind;
  }

  /** Whether it has a checksum, which fits, or a seal, which is for the caller to open. */
  public boolean hasChecksumOrSeal() {
    return hasChecksumOrSeal;
  }

  /** Whether it is a heartbeat whose header has no room for a checksum or a seal. */
  public boolean isBareHeartbeat() {
    return kind == Kind.HEARTBEAT && 4 * field(1, 1) == SENDER_HEADER + STREAM_EXTENSION;
  }

  /** Whether it carries a whole segment, so that no packet of its stream is longer. */
  public boolean isFullSize() {
    return segmentSize != 0 && contentLength() == segmentSize;
  }

  /** The datagram's length. */
  public int length() {
    return end - start;
  }

  public int sequence() {
    return sequence;
  }

  public int sourceId() {
    return sourceId;
  }

  public int instanceId() {
    return (int) field(8, 2);
  }

  /** The round-trip time that the sender advertises. */
  public long grttNs() {
    return Norm.grttNs((int) field(10, 1));
  }

  /** The stream's epoch; 0 from a stock NORM sender. */
  public long epoch() {
    return epoch;
  }

  /** The object's number; only its low 16 bits from a stock NORM sender. */
  public long object() {
    return object;
  }

  public int fecId() {
    return fecId;
  }

  public long block() {
    return block;
  }

  public int symbol() {
    return symbol;
  }

  public boolean isRepair() {
    return (flags & Norm.FLAG_REPAIR) != 0;
  }

  /** Whether the object has an INFO. */
  public boolean hasInfo() {
    return (flags & Norm.FLAG_INFO) != 0;
  }

  public boolean hasLayout() {
    return segmentSize != 0;
  }

  public Layout layout() {
    return new Layout(size, segmentSize, maxBlockLength, maxParity);
  }

  /** Whether this INFO or DATA can belong to an object with that layout. */
  public boolean fits(Layout layout) {
    if (hasLayout() && !layout.matches(size, segmentSize, maxBlockLength, maxParity)) {
      return false;
    }
    // A stock sender may pad parity to the full segment.
    return kind != Kind.DATA
        || (block < layout.blocks()
            && symbol < layout.blockLength((int) block) + layout.maxParity()
            && contentLength() >= layout.symbolBytes((int) block, symbol)
            && contentLength() <= layout.segmentSize());
  }

  /** A probe's timestamp. */
  public long probeUs() {
    return Norm.getTime(bytes, start + SENDER_HEADER);
  }

  public int contentLength() {
    return end - contentStart;
  }

  public void copyContent(byte[] target, int offset) {
    System.arraycopy(bytes, contentStart, target, offset, contentLength());
  }

  public byte[] content() {
    return Arrays.copyOfRange(bytes, contentStart, end);
  }

  public WireReader reader() {
    return new WireReader(bytes, contentStart, contentLength());
  }
}
