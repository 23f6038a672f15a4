package org.evencast.wire;

import java.util.zip.CRC32C;

/**
 * The messages that a server vouches for. Each ends in a checksum field, and after that, when the
 * server has a key, in a signature field that covers all before it.
 */
public enum Statement {
  DESCRIPTION,
  STATUS,
  FILE_LIST,
  ANNOUNCEMENT,
  KEYS;

  /** The type of the signature field. */
  public static final int SIGNATURE = 255;

  /** What a statement keeps free for its signature field. */
  public static final int SIGNATURE_ROOM = 76;

  /** What the checksum and signature fields take together. */
  static final int TRAILER = 6 + SIGNATURE_ROOM;

  private static final int CHECKSUM = 254;

  /** How many leading bytes of an encoded statement a signature covers. */
  public int signedLength(byte[] statement) throws WireException {
    WireReader reader = fieldsOf(statement);
    while (true) {
      int start = reader.position();
      int type = reader.octet();
      WireReader value = reader.counted();
      if (type == CHECKSUM) {
        if (value.fixed(4) != checksum(statement, start)) {
          throw new WireException("the checksum is wrong");
        }
        return reader.position();
      }
    }
  }

  /** The fields that the checksum covers: whatever follows it is not part of the statement. */
  public Fields read(byte[] statement) throws WireException {
    int start = fieldsOf(statement).position();
    return new Fields(new WireReader(statement, start, signedLength(statement) - start));
  }

  /** Ends a statement with its checksum. */
  public static byte[] finish(WireWriter writer) {
    long checksum = checksum(writer.toBytes(), writer.length());
    return writer.field(CHECKSUM, new WireWriter().fixed(checksum, 4)).toBytes();
  }

  private WireReader fieldsOf(byte[] statement) {
    int start = this == DESCRIPTION ? Description.nameLength(statement) + 1 : 0;
    return new WireReader(statement, start, statement.length - start);
  }

  private static long checksum(byte[] bytes, int length) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, 0, length);
    return crc.getValue();
  }
}
