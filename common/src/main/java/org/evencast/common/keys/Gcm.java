package org.evencast.common.keys;

import java.security.GeneralSecurityException;
import javax.crypto.Cipher;
import javax.crypto.SecretKey;
import javax.crypto.spec.GCMParameterSpec;
import org.evencast.wire.Norm;

/** AES-256-GCM under a key derived from a shared one and a salt. The nonce is a counter. */
final class Gcm {
  static final int SALT_BYTES = 12;
  static final int TAG_BYTES = 16;

  private static final int NONCE_BYTES = 12;

  private final byte[] nonce = new byte[NONCE_BYTES];
  private final SecretKey key;
  private final Cipher cipher;

  Gcm(SharedKey shared, byte[] salt, String purpose) {
    key = shared.secret().derive(salt, purpose).aes();
    try {
      cipher = Cipher.getInstance("AES/GCM/NoPadding");
    } catch (GeneralSecurityException e) {
      throw Secret.unavailable(e);
    }
  }

  /** Readies the cipher for one message. */
  Cipher begin(int mode, long counter) throws GeneralSecurityException {
    Norm.put(nonce, NONCE_BYTES - Long.BYTES, Long.BYTES, counter);
    cipher.init(mode, key, new GCMParameterSpec(8 * TAG_BYTES, nonce));
    return cipher;
  }
}
