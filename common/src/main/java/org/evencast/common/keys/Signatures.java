package org.evencast.common.keys;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.security.GeneralSecurityException;
import java.security.Signature;
import java.util.Arrays;
import org.evencast.wire.Norm;
import org.evencast.wire.Statement;
import org.evencast.wire.WireException;
import org.evencast.wire.WireWriter;

/**
 * Puts the signature field on a {@link Statement}, and checks it. Each takes about a millisecond.
 */
public final class Signatures {
  private static final int SIGNATURE_BYTES = 64;
  private static final int VALUE_BYTES = Identity.ID_BYTES + SIGNATURE_BYTES;
  private static final int FIELD_BYTES = 2 + VALUE_BYTES;

  private Signatures() {}

  public static byte[] sign(OwnKey key, Statement kind, byte[] statement) {
    byte[] signature = key.sign(message(kind, statement, statement.length));
    WireWriter value =
        new WireWriter().fixed(key.identity().id(), Identity.ID_BYTES).raw(signature);
    return new WireWriter().raw(statement).field(Statement.SIGNATURE, value).toBytes();
  }

  /** The id of the key that the statement claims to be signed by, or -1. This costs little. */
  public static long signer(Statement kind, byte[] statement) {
    try {
      int at = kind.signedLength(statement);
      boolean signed =
          statement.length == at + FIELD_BYTES
              && statement[at] == (byte) Statement.SIGNATURE
              && statement[at + 1] == VALUE_BYTES;
      return signed ? Norm.get(statement, at + 2, Identity.ID_BYTES) : -1;
    } catch (WireException e) {
      return -1;
    }
  }

  public static boolean verify(Identity key, Statement kind, byte[] statement) {
    int end = statement.length;
    return signer(kind, statement) == key.id()
        && holds(
            key,
            message(kind, statement, end - FIELD_BYTES),
            Arrays.copyOfRange(statement, end - SIGNATURE_BYTES, end));
  }

  static boolean holds(Identity key, byte[] message, byte[] signature) {
    try {
      Signature verifier = Signature.getInstance(KeyType.SERVER.algorithm);
      verifier.initVerify(key.key());
      verifier.update(message);
      return verifier.verify(signature);
    } catch (GeneralSecurityException e) {
      return false; // The JDK throws for a signature that is no point on the curve.
    }
  }

  /** The kind is signed too, so that no statement can pass as one of another kind. */
  private static byte[] message(Statement kind, byte[] statement, int length) {
    byte[] context = ("evencast 1 " + kind.name() + "\0").getBytes(US_ASCII);
    return new WireWriter().raw(context).raw(Arrays.copyOf(statement, length)).toBytes();
  }
}
