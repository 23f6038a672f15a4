package org.evencast.server.core;

import org.evencast.wire.Layout;
import org.evencast.wire.Norm;
import org.jspecify.annotations.Nullable;

/**
 * The parity that a channel sends unasked.
 *
 * @param fixedShare parity symbols per source symbol; null to follow the stations' reports
 * @param surviveLoss the random loss that a station must survive without asking
 * @param surviveOutageNs the outage that it must survive as well
 */
public record Protection(@Nullable Double fixedShare, double surviveLoss, long surviveOutageNs) {
  public static final Protection AUTO = new Protection(null, 0, 0);

  /** The share while no station reports and the operator has not described the link. */
  static final double UNREPORTED_SHARE = 0.05;

  /**
   * A block is spread so that an outage takes a ninth of it. A wider spread would need more memory,
   * and a narrower one more parity.
   */
  private static final int SPREAD_PER_OUTAGE = 9;

  /** The chance that a block which an outage hits is lost. Keeps files above 99.99%. */
  private static final double BLOCK_RISK = 2e-5;

  /** The time over which each block's symbols are spread; 0 sends them back to back. */
  public long spreadNs() {
    return SPREAD_PER_OUTAGE * surviveOutageNs;
  }

  public boolean describesLink() {
    return surviveLoss > 0 || surviveOutageNs > 0;
  }

  /** The parity with which a block survives the described link. It may pass what a code has. */
  public int survivalParity(int blockLength) {
    for (int parity = 0; parity < Norm.MAX_SYMBOLS; parity++) {
      int symbols = blockLength + parity;
      int inOutage = surviveOutageNs == 0 ? 0 : symbols / SPREAD_PER_OUTAGE + 1;
      if (Binomial.above(symbols - inOutage, surviveLoss, parity - inOutage) <= BLOCK_RISK) {
        return parity;
      }
    }
    return Norm.MAX_SYMBOLS;
  }

  /** The parity of a block when no station reports, before {@link Layout#maxParity} caps it. */
  public int unreportedParity(int blockLength) {
    double share = fixedShare != null ? fixedShare : describesLink() ? 0 : UNREPORTED_SHARE;
    return Math.max(survivalParity(blockLength), (int) Math.ceil(share * blockLength - 1e-9));
  }
}
