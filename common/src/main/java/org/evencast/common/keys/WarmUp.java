package org.evencast.common.keys;

import java.util.concurrent.atomic.AtomicBoolean;
import org.evencast.wire.Norm;

/**
 * Has the JIT compile the cryptography before traffic depends on it: the JDK uses the processor's
 * AES instructions only from compiled code, and is some fifty times slower until then.
 */
public final class WarmUp {
  /** Past the number of calls at which HotSpot's optimizing compiler takes a method. */
  private static final int PACKETS = 20_000;

  private static final int SIGNATURES = 30;
  private static final int CONTENT_BYTES = 64;

  private static final AtomicBoolean CIPHER_DONE = new AtomicBoolean();
  private static final AtomicBoolean SIGNATURES_DONE = new AtomicBoolean();

  private WarmUp() {}

  public static void cipher() {
    if (CIPHER_DONE.getAndSet(true)) {
      return;
    }
    byte[] packet = new byte[Norm.DATA_HEADER + CONTENT_BYTES];
    packet[1] = Norm.DATA_HEADER / 4;
    byte[] sealed = new byte[PacketSealer.room(packet.length)];
    byte[] opened = new byte[PacketOpener.room(sealed.length)];
    SharedKey key = SharedKey.random();
    PacketSealer sealer = new PacketSealer(key);
    int length = sealer.seal(packet, packet.length, sealed);
    PacketOpener opener = new PacketOpener(key, sealed, Norm.DATA_HEADER, Long.SIZE);
    for (int i = 0; i < PACKETS; i++) {
      if (!opener.open(sealed, 0, length, opened)) {
        throw new IllegalStateException("this Java runtime's AES-GCM cannot read what it wrote");
      }
      sealer.seal(packet, packet.length, sealed);
    }
  }

  public static void signatures() {
    if (SIGNATURES_DONE.getAndSet(true)) {
      return;
    }
    OwnKey key = OwnKey.generate(KeyType.SERVER);
    byte[] message = new byte[CONTENT_BYTES];
    byte[] signature = key.sign(message);
    for (int i = 0; i < SIGNATURES; i++) {
      if (!Signatures.holds(key.identity(), message, signature)) {
        throw new IllegalStateException("this Java runtime's Ed25519 cannot verify what it signed");
      }
    }
  }
}
