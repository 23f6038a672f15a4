package org.evencast.fec.code;

import java.util.Random;
import java.util.function.LongSupplier;

/**
 * Times two compiled kernels on a usual block. Whether wider vectors pay depends on the CPU: some
 * work on them in two halves, and some lower their clock.
 */
final class KernelRace {
  private static final int SOURCE = 128;
  private static final int PARITY = 16;
  private static final int SYMBOL_BYTES = 1280;

  /** Each kernel's best lap counts, so a busy host does not decide. */
  private static final int LAPS = 50;

  /** A smaller lead would not make up for a lower clock in the rest of the process. */
  private static final double LEAST_LEAD = 1.15;

  private final byte[][] matrix = new byte[PARITY][Interpolation.POINTS];
  private final byte[] in = new byte[SOURCE * SYMBOL_BYTES];
  private final byte[] out = new byte[PARITY * SYMBOL_BYTES];
  private final LongSupplier nanos;

  KernelRace(LongSupplier nanos) {
    this.nanos = nanos;
    Random random = new Random(0);
    for (byte[] row : matrix) {
      random.nextBytes(row);
    }
  }

  Kernel winner(Kernel holder, Kernel challenger) {
    long holderNs = Long.MAX_VALUE;
    long challengerNs = Long.MAX_VALUE;
    for (int i = 0; i < LAPS; i++) {
      holderNs = Math.min(holderNs, lap(holder));
      challengerNs = Math.min(challengerNs, lap(challenger));
    }
    return LEAST_LEAD * (double) challengerNs < (double) holderNs ? challenger : holder;
  }

  private long lap(Kernel kernel) {
    long beganNs = nanos.getAsLong();
    kernel.multiply(matrix, PARITY, SOURCE, SYMBOL_BYTES, in, 0, out, 0);
    return nanos.getAsLong() - beganNs;
  }
}
