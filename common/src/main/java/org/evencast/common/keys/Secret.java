package org.evencast.common.keys;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import javax.crypto.Cipher;
import javax.crypto.Mac;
import javax.crypto.SecretKey;
import javax.crypto.spec.SecretKeySpec;

/** A 256-bit symmetric key. It has no text form, so it cannot stray into a log. */
public final class Secret {
  static final int BYTES = 32;
  static final int WRAPPED_BYTES = BYTES + 8;

  private static final SecureRandom RANDOM = new SecureRandom();
  private static final String HMAC = "HmacSHA256";

  private final byte[] bytes;

  Secret(byte[] bytes) {
    this.bytes = bytes;
  }

  static byte[] randomBytes(int count) {
    byte[] random = new byte[count];
    RANDOM.nextBytes(random);
    return random;
  }

  /** A key for one purpose: HKDF with SHA-256 (RFC 5869), whose first block is all that we need. */
  Secret derive(byte[] salt, byte[] info) {
    try {
      Mac mac = Mac.getInstance(HMAC);
      mac.init(new SecretKeySpec(salt, HMAC));
      mac.init(new SecretKeySpec(mac.doFinal(bytes), HMAC));
      mac.update(info);
      return new Secret(mac.doFinal(new byte[] {1}));
    } catch (GeneralSecurityException e) {
      throw unavailable(e);
    }
  }

  Secret derive(byte[] salt, String purpose) {
    return derive(salt, ("evencast 1 " + purpose).getBytes(US_ASCII));
  }

  /** AES Key Wrap (RFC 3394), which needs no nonce. */
  byte[] wrap(Secret other) {
    try {
      return keyWrap(Cipher.ENCRYPT_MODE).doFinal(other.bytes);
    } catch (GeneralSecurityException e) {
      throw unavailable(e);
    }
  }

  Secret unwrap(byte[] wrapped) throws GeneralSecurityException {
    return new Secret(keyWrap(Cipher.DECRYPT_MODE).doFinal(wrapped));
  }

  SecretKey aes() {
    return new SecretKeySpec(bytes, "AES");
  }

  byte[] bytes() {
    return bytes;
  }

  static IllegalStateException unavailable(GeneralSecurityException e) {
    return new IllegalStateException("this Java runtime's cryptography failed: " + e, e);
  }

  private Cipher keyWrap(int mode) throws GeneralSecurityException {
    Cipher cipher = Cipher.getInstance("AES/KW/NoPadding");
    cipher.init(mode, aes());
    return cipher;
  }
}
