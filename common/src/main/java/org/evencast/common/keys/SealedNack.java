package org.evencast.common.keys;

import java.util.Arrays;
import org.evencast.wire.Nack;
import org.evencast.wire.WireException;
import org.evencast.wire.WireWriter;

/**
 * A NACK on a restricted channel. The whole of it, with the station's report, is the encrypted
 * content of an otherwise empty NACK, which the server can still route.
 */
public final class SealedNack {
  private static final int HEADER = 24;

  private SealedNack() {}

  public static byte[] seal(PacketSealer sealer, byte[] nack) {
    byte[] outer = new WireWriter().raw(Arrays.copyOf(nack, HEADER)).raw(nack).toBytes();
    outer[1] = HEADER / 4;
    byte[] out = new byte[PacketSealer.room(outer.length)];
    return Arrays.copyOf(out, sealer.seal(outer, outer.length, out));
  }

  public static Nack open(PacketOpener opener, byte[] bytes, int offset, int length)
      throws WireException {
    byte[] out = new byte[PacketOpener.room(length)];
    if (!opener.open(bytes, offset, length, out)) {
      throw new WireException("a NACK is forged or replayed");
    }
    int header = Seal.headerLength(out, 0);
    return Nack.decode(out, header, length - header);
  }
}
