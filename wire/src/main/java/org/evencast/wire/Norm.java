package org.evencast.wire;

/** The numbers of RFC 5740, and those of Evencast's header extensions. */
public final class Norm {
  /** The version of Evencast's extensions and messages. */
  public static final int FORMAT_VERSION = 1;

  /** No header grows past this, a cipher's extension included. */
  public static final int MAX_HEADER = 96;

  /** The header of a DATA packet as Evencast sends it, without its checksum or seal. */
  public static final int DATA_HEADER = 56;

  /** No command or NACK has more content than this, whatever the segment size. */
  public static final int MAX_CONTROL = 1024;

  /** Source and parity symbols of one block together, as GF(256) allows. */
  public static final int MAX_SYMBOLS = 255;

  static final int VERSION = 1;

  static final int INFO = 1;
  static final int DATA = 2;
  static final int CMD = 3;
  static final int NACK = 4;

  static final int CMD_FLUSH = 1;
  static final int CMD_SQUELCH = 3;
  static final int CMD_CC = 4;
  static final int CMD_APPLICATION = 7;

  static final int FLAG_REPAIR = 0x01;
  static final int FLAG_INFO = 0x04;
  static final int FLAG_FILE = 0x10;
  static final int FLAG_STREAM = 0x20;

  /** Small-block systematic codes (RFC 5445): what Evencast sends. */
  public static final int FEC_SMALL_BLOCK = 129;

  /** Reed-Solomon over GF(256) (RFC 5510): what libnorm sends by default. */
  public static final int FEC_RS8 = 5;

  static final int EXT_FTI = 64;
  static final int EXT_STREAM = 100;
  static final int EXT_REPORT = 101;
  static final int EXT_CHECKSUM = 104;

  /** The seal of a packet whose content is encrypted. A seal is its header's last extension. */
  public static final byte EXT_SEAL_ENCRYPTED = 102;

  /** The seal of a key page, which is authenticated but must be readable without the key. */
  public static final byte EXT_SEAL_READABLE = 103;

  public static final int SEAL_BYTES = 40;

  private static final double MAX_GRTT_SECONDS = 1000;

  private Norm() {}

  /** Reads a big-endian number of {@code width} bytes. */
  public static long get(byte[] bytes, int offset, int width) {
    long value = 0;
    for (int i = 0; i < width; i++) {
      value = value << 8 | (bytes[offset + i] & 0xff);
    }
    return value;
  }

  /** Writes the low {@code width} bytes of a number, big-endian. */
  public static void put(byte[] bytes, int offset, int width, long value) {
    for (int i = 0; i < width; i++) {
      bytes[offset + i] = (byte) (value >>> (8 * (width - 1 - i)));
    }
  }

  /** The object number nearest to {@code near} that has these low 16 bits. */
  public static long widen(int id, long near) {
    return near + (short) (id - near);
  }

  /** The length of the header extension at {@code offset} (RFC 5740, section 4.1). */
  static int extensionLength(byte[] bytes, int offset, int headerEnd) throws WireException {
    int length = bytes[offset] < 0 ? 4 : 4 * (bytes[offset + 1] & 0xff);
    if (length == 0 || offset + length > headerEnd) {
      throw new WireException("a header extension has a wrong length");
    }
    return length;
  }

  /** The length of a FEC payload id. */
  static int payloadIdLength(int fecId) throws WireException {
    return switch (fecId) {
      case FEC_SMALL_BLOCK -> 8;
      case FEC_RS8 -> 4;
      default ->
          throw new WireException(
              "FEC id "
                  + fecId
                  + " is not supported: keep the sender's block and parity within 255 symbols");
    };
  }

  /** The one-byte form of a round-trip time (RFC 5401, section 3.7.4). */
  static int quantizeGrtt(long grttNs) {
    double seconds = Math.min(MAX_GRTT_SECONDS, Math.max(1e-4, grttNs / 1e9));
    return (int) Math.ceil(255 - 13 * Math.log(MAX_GRTT_SECONDS / seconds));
  }

  static long grttNs(int quantized) {
    return quantized < 31
        ? (quantized + 1) * 1000L
        : (long) (1e9 * MAX_GRTT_SECONDS / Math.exp((255 - quantized) / 13.0));
  }

  /** Reads a timestamp of seconds and microseconds, as microseconds. */
  static long getTime(byte[] bytes, int offset) {
    return get(bytes, offset, 4) * 1_000_000 + get(bytes, offset + 4, 4);
  }

  static long packTime(long micros) {
    return ((micros / 1_000_000) << 32) | (micros % 1_000_000);
  }

  /** Where in {@code bytes} the datagram's seal starts, or -1 if it has none. */
  public static int findSeal(byte[] bytes, int offset, int length) {
    int leastHeader = 16;
    int header = length < 2 ? 0 : 4 * (bytes[offset + 1] & 0xff);
    if (header < leastHeader + SEAL_BYTES || header > length) {
      return -1;
    }
    int at = offset + header - SEAL_BYTES;
    // An open packet has the type of EXT_FTI here, or the top of a block number, which is lower.
    boolean isSeal = bytes[at] == EXT_SEAL_ENCRYPTED || bytes[at] == EXT_SEAL_READABLE;
    return isSeal && bytes[at + 1] == SEAL_BYTES / 4 ? at : -1;
  }
}
