package org.evencast.common.keys;

import java.security.GeneralSecurityException;
import java.security.InvalidKeyException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Arrays;
import javax.crypto.KeyAgreement;

/** A key pair whose private half this process holds. Thread-safe. */
public final class OwnKey {
  private final KeyType type;
  private final PrivateKey key;
  private final Identity identity;

  private OwnKey(KeyType type, PrivateKey key, Identity identity) {
    this.type = type;
    this.key = key;
    this.identity = identity;
  }

  public static OwnKey generate(KeyType type) {
    try {
      KeyPair pair = KeyPairGenerator.getInstance(type.algorithm).generateKeyPair();
      return new OwnKey(type, pair.getPrivate(), new Identity(type, pair.getPublic().getEncoded()));
    } catch (GeneralSecurityException e) {
      throw Secret.unavailable(e);
    }
  }

  /** Reads a PKCS #8 key, and checks that {@code identity} is its other half. */
  static OwnKey decode(KeyType type, byte[] pkcs8, Identity identity)
      throws GeneralSecurityException {
    PrivateKey key =
        KeyFactory.getInstance(type.algorithm).generatePrivate(new PKCS8EncodedKeySpec(pkcs8));
    OwnKey pair = new OwnKey(type, key, identity);
    if (!pair.halvesMatch()) {
      throw new InvalidKeyException("the halves do not match");
    }
    return pair;
  }

  public Identity identity() {
    return identity;
  }

  /** The secret that this X25519 key shares with the holder of another. */
  public Secret agree(Identity other) throws GeneralSecurityException {
    KeyAgreement agreement = KeyAgreement.getInstance(type.algorithm);
    agreement.init(key);
    agreement.doPhase(other.key(), true);
    return new Secret(agreement.generateSecret());
  }

  byte[] sign(byte[] message) {
    try {
      Signature signature = Signature.getInstance(type.algorithm);
      signature.initSign(key);
      signature.update(message);
      return signature.sign();
    } catch (GeneralSecurityException e) {
      throw Secret.unavailable(e);
    }
  }

  byte[] pkcs8() {
    return key.getEncoded();
  }

  private boolean halvesMatch() throws GeneralSecurityException {
    if (type == KeyType.SERVER) {
      return Signatures.holds(identity, new byte[1], sign(new byte[1]));
    }
    OwnKey other = generate(type);
    return Arrays.equals(agree(other.identity).bytes(), other.agree(identity).bytes());
  }
}
