package org.evencast.relay.core;

import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.random.RandomGenerator;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.evencast.reception.amt.AmtMessage;
import org.evencast.wire.Norm;

/** The response MAC, by which a gateway proves its address while the relay keeps no state. */
final class ResponseMacs {
  private static final String ALGORITHM = "HmacSHA256";

  /** Far longer than any refresh interval, for which the previous secret has to stay valid. */
  static final long ROTATION_NS = 3_600_000_000_000L;

  private final RandomGenerator random;
  private Mac current;
  private Mac previous;
  private long rotatedNs;

  ResponseMacs(RandomGenerator random, long nowNs) {
    this.random = random;
    current = newSecret(random);
    previous = current;
    rotatedNs = nowNs;
  }

  void rotateIfDue(long nowNs) {
    if (nowNs - rotatedNs >= ROTATION_NS) {
      previous = current;
      current = newSecret(random);
      rotatedNs = nowNs;
    }
  }

  long issue(InetSocketAddress gateway, int nonce) {
    return compute(current, gateway, nonce);
  }

  boolean isValid(long mac, InetSocketAddress gateway, int nonce) {
    return mac == compute(current, gateway, nonce) || mac == compute(previous, gateway, nonce);
  }

  private static long compute(Mac secret, InetSocketAddress gateway, int nonce) {
    secret.update(AmtMessage.encodeEndpoint(gateway));
    return Norm.get(secret.doFinal(ByteBuffer.allocate(4).putInt(nonce).array()), 0, 6);
  }

  private static Mac newSecret(RandomGenerator random) {
    byte[] key = new byte[32];
    random.nextBytes(key);
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(new SecretKeySpec(key, ALGORITHM));
      return mac;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("every JDK has " + ALGORITHM, e);
    }
  }
}
