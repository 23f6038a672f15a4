package org.evencast.common.keys;

import java.security.GeneralSecurityException;
import javax.crypto.Cipher;
import org.evencast.wire.Norm;
import org.evencast.wire.Packet;

/**
 * Encrypts packets under one key. Each sealer draws a salt of its own, so no restart or second
 * sender can repeat a nonce, and nothing need be stored. Confined to one thread.
 */
public final class PacketSealer {
  /** Keeps what one derived key encrypts near 2^35 blocks, the bound that TLS 1.3 sets. */
  private static final long PACKETS_PER_SALT = 1L << 28;

  private final SharedKey key;
  private final long packetsPerSalt;
  private byte[] salt = Secret.randomBytes(Gcm.SALT_BYTES);
  private Gcm gcm;
  private long counter;

  public PacketSealer(SharedKey key) {
    this(key, PACKETS_PER_SALT);
  }

  PacketSealer(SharedKey key, long packetsPerSalt) {
    this.key = key;
    this.packetsPerSalt = packetsPerSalt;
    gcm = new Gcm(key, salt, Seal.PURPOSE);
  }

  /** The size of an array that {@link #seal} can write a packet of this length to. */
  public static int room(int length) {
    return length + Seal.BYTES + Gcm.TAG_BYTES;
  }

  /** Writes the sealed form of a packet to another array, and returns its length. */
  public int seal(byte[] packet, int length, byte[] out) {
    if (counter == packetsPerSalt) {
      salt = Secret.randomBytes(Gcm.SALT_BYTES);
      gcm = new Gcm(key, salt, Seal.PURPOSE);
      counter = 0;
    }
    int seal = Seal.headerLength(packet, 0);
    int content = length - seal;
    int end = length + Seal.BYTES;
    boolean readable = Packet.isKeyPage(packet, length);
    System.arraycopy(packet, 0, out, 0, seal);
    out[1] = (byte) ((seal + Seal.BYTES) / 4);
    out[seal] = readable ? Seal.READABLE : Seal.ENCRYPTED;
    out[seal + 1] = Seal.BYTES / 4;
    Norm.put(out, seal + Seal.KEY_ID, Identity.ID_BYTES, key.id());
    System.arraycopy(salt, 0, out, seal + Seal.SALT, salt.length);
    Norm.put(out, seal + Seal.COUNTER, 4, counter);
    try {
      Cipher cipher = gcm.begin(Cipher.ENCRYPT_MODE, counter++);
      cipher.updateAAD(out, 0, seal + Seal.TAG);
      if (readable) {
        System.arraycopy(packet, seal, out, seal + Seal.BYTES, content);
        cipher.updateAAD(packet, seal, content);
        cipher.doFinal(out, end);
      } else {
        cipher.doFinal(packet, seal, content, out, seal + Seal.BYTES);
      }
    } catch (GeneralSecurityException e) {
      throw Secret.unavailable(e);
    }
    System.arraycopy(out, end, out, seal + Seal.TAG, Gcm.TAG_BYTES);
    return end;
  }
}
