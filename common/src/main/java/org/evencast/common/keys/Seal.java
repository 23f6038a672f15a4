package org.evencast.common.keys;

import org.evencast.wire.Norm;

/**
 * The header extension that ends the header of each packet on a restricted channel.
 *
 * <pre>
 * type 1 | words 1 | key id 6 | salt 12 | counter 4 | tag 16
 * </pre>
 */
public final class Seal {
  /** What sealing adds to every packet, so that those of equal size stay so. */
  public static final int BYTES = Norm.SEAL_BYTES;

  static final byte ENCRYPTED = Norm.EXT_SEAL_ENCRYPTED;
  static final byte READABLE = Norm.EXT_SEAL_READABLE;

  static final int KEY_ID = 2;
  static final int SALT = KEY_ID + Identity.ID_BYTES;
  static final int COUNTER = SALT + Gcm.SALT_BYTES;
  static final int TAG = COUNTER + 4;
  static final String PURPOSE = "packets";

  private Seal() {}

  public static long keyId(byte[] bytes, int seal) {
    return Norm.get(bytes, seal + KEY_ID, Identity.ID_BYTES);
  }

  public static boolean isReadable(byte[] bytes, int seal) {
    return bytes[seal] == READABLE;
  }

  static int headerLength(byte[] bytes, int offset) {
    return 4 * (bytes[offset + 1] & 0xff);
  }
}
