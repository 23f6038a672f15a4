package org.evencast.common.keys;

import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PublicKey;
import java.security.spec.X509EncodedKeySpec;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import org.evencast.wire.Norm;
import org.evencast.wire.Sha256;
import org.evencast.wire.WireWriter;
import org.jspecify.annotations.Nullable;

/** A public key, as a value. Its text is the Base64 of its SubjectPublicKeyInfo. */
public final class Identity {
  /** The length of an {@link #id} on the wire. */
  public static final int ID_BYTES = 6;

  /** How the text of either type begins. */
  static final String TEXT_START = "MCowBQYDK2V";

  private final KeyType type;
  private final byte[] encoded;
  private final long id;

  Identity(KeyType type, byte[] encoded) {
    this.type = type;
    this.encoded = encoded;
    id = Norm.get(Sha256.newDigest().digest(encoded), 0, ID_BYTES);
  }

  static Identity ofRaw(KeyType type, byte[] raw) {
    return new Identity(
        type, new WireWriter().raw(HexFormat.of().parseHex(type.prefix)).raw(raw).toBytes());
  }

  /** Throws {@link IllegalArgumentException}, whose message never quotes the text. */
  public static Identity parse(String text, KeyType type) {
    String hex =
        text.matches("[A-Za-z0-9+/]{59}=?")
            ? HexFormat.of().formatHex(Base64.getDecoder().decode(text))
            : "";
    for (KeyType found : KeyType.values()) {
      if (hex.startsWith(found.prefix)) {
        if (found != type) {
          throw new IllegalArgumentException(
              "this is a %s's key, where a %s's is needed".formatted(found.owner(), type.owner()));
        }
        return new Identity(type, HexFormat.of().parseHex(hex));
      }
    }
    throw new IllegalArgumentException(
        "this is not a whole public key, as evencast keygen writes to a .pub file");
  }

  /** Names the key on the wire: the start of its hash. It finds a key and proves nothing. */
  public long id() {
    return id;
  }

  /** The key itself, for a key file. Not for logs. */
  public String text() {
    return Base64.getEncoder().encodeToString(encoded);
  }

  byte[] raw() {
    return Arrays.copyOfRange(encoded, encoded.length - KeyType.RAW_BYTES, encoded.length);
  }

  PublicKey key() throws GeneralSecurityException {
    return KeyFactory.getInstance(type.algorithm).generatePublic(new X509EncodedKeySpec(encoded));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Identity that && Arrays.equals(encoded, that.encoded);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(encoded);
  }

  @Override
  public String toString() {
    return "%012x".formatted(id);
  }
}
