package org.evencast.bench.simhost;

import java.util.Arrays;
import java.util.SplittableRandom;
import org.evencast.wire.Norm;

/** What faulty equipment does to a datagram whose UDP checksum it then makes fit. */
public final class Damage {
  private Damage() {}

  /** A copy that is cut short, or in which a few runs of bytes differ, mostly in the header. */
  public static byte[] to(byte[] datagram, SplittableRandom random) {
    if (random.nextInt(10) == 0) {
      return Arrays.copyOf(datagram, 1 + random.nextInt(datagram.length - 1));
    }
    byte[] damaged = datagram.clone();
    while (Arrays.equals(damaged, datagram) || random.nextBoolean()) {
      int reach = random.nextInt(3) == 0 ? damaged.length : Norm.MAX_HEADER;
      int first = random.nextInt(Math.min(reach, damaged.length));
      int end = Math.min(damaged.length, first + 1 + random.nextInt(4));
      for (int i = first; i < end; i++) {
        // Small numbers make lengths that look right, which are the hardest to tell.
        damaged[i] = (byte) random.nextInt(random.nextBoolean() ? 20 : 256);
      }
    }
    return damaged;
  }
}
