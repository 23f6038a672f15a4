package org.evencast.common.keys;

import java.security.GeneralSecurityException;
import java.util.Arrays;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import org.evencast.wire.Norm;

/** Decrypts what one {@link PacketSealer} sealed under one salt, each packet once. */
public final class PacketOpener {

  private final long keyId;
  private final byte[] salt;
  private final Gcm gcm;

  /** One bit for each recent counter, in a ring. */
  private final long[] seen;

  private final int window;

  private long highest = -1;

  /**
   * The opener for the packet with this seal. Keep it only once it has opened something.
   *
   * @param window by how many packets one may be overtaken: a multiple of 64
   */
  public PacketOpener(SharedKey key, byte[] bytes, int seal, int window) {
    this.window = window;
    seen = new long[window / Long.SIZE];
    keyId = key.id();
    salt = Arrays.copyOfRange(bytes, seal + Seal.SALT, seal + Seal.COUNTER);
    gcm = new Gcm(key, salt, Seal.PURPOSE);
  }

  /** The size of an array that {@link #open} can write a datagram of this length to. */
  public static int room(int length) {
    return 2 * length + Gcm.TAG_BYTES;
  }

  /** Whether the seal names this opener's key and salt. */
  public boolean fits(byte[] bytes, int seal) {
    return Seal.keyId(bytes, seal) == keyId
        && Arrays.equals(salt, 0, salt.length, bytes, seal + Seal.SALT, seal + Seal.COUNTER);
  }

  /** Refuses from now on whatever was sealed before the newest packet opened. */
  public void forbidEarlier() {
    Arrays.fill(seen, -1);
  }

  /**
   * Writes the datagram with its content in the clear to the start of {@code out}. Its length stays
   * the same: the seal remains, as an extension that parsers skip.
   *
   * @return false if it is not authentic, or was opened before
   */
  public boolean open(byte[] bytes, int offset, int length, byte[] out) {
    int header = Seal.headerLength(bytes, offset);
    int seal = offset + header - Seal.BYTES;
    int content = length - header;
    long counter = Norm.get(bytes, seal + Seal.COUNTER, 4);
    if (counter <= highest
        && (highest - counter >= window || (seen[word(counter)] & 1L << counter) != 0)) {
      return false;
    }
    try {
      Cipher cipher = gcm.begin(Cipher.DECRYPT_MODE, counter);
      cipher.updateAAD(bytes, offset, header - Gcm.TAG_BYTES);
      if (Seal.isReadable(bytes, seal)) {
        cipher.updateAAD(bytes, offset + header, content);
        cipher.doFinal(bytes, seal + Seal.TAG, Gcm.TAG_BYTES);
        System.arraycopy(bytes, offset + header, out, header, content);
      } else {
        // The JDK wants the tag after the ciphertext, and copies input that overlaps the output.
        System.arraycopy(bytes, offset + header, out, length, content);
        System.arraycopy(bytes, seal + Seal.TAG, out, length + content, Gcm.TAG_BYTES);
        cipher.doFinal(out, length, content + Gcm.TAG_BYTES, out, header);
      }
    } catch (AEADBadTagException e) {
      return false;
    } catch (GeneralSecurityException e) {
      throw Secret.unavailable(e);
    }
    System.arraycopy(bytes, offset, out, 0, header);
    remember(counter);
    return true;
  }

  private void remember(long counter) {
    for (long skipped = Math.max(highest + 1, counter - window); skipped < counter; skipped++) {
      seen[word(skipped)] &= ~(1L << skipped);
    }
    highest = Math.max(highest, counter);
    seen[word(counter)] |= 1L << counter;
  }

  private int word(long counter) {
    return (int) (counter % window / Long.SIZE);
  }
}
