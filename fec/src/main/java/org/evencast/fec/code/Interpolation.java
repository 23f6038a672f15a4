package org.evencast.fec.code;

import com.backblaze.erasure.Galois;

/**
 * The coefficients of libnorm's code for one maximum block length B.
 *
 * <p>A block is a polynomial of degree below B. Its values at points 0 to B-1 are the source
 * symbols (zero past the block's real length), and its value at point B+j is parity j. Any B known
 * values give any other by Lagrange's formula: the coefficient of known point p in wanted point x
 * is {@code w(x) / ((x - p) w(p))}, where the weight {@code w(y)} is the product of {@code y - q}
 * over the known points q other than y. Encoding and decoding differ only in which points are
 * known, so no matrix is ever inverted. Products are kept as sums of logarithms.
 */
final class Interpolation {
  /** Source and parity symbols together. Also the order of the field's multiplicative group. */
  static final int POINTS = 255;

  /** Powers of 2, repeated so that a sum of three logarithms needs no reduction. */
  private static final byte[] EXP = new byte[3 * POINTS];

  /**
   * The logarithm of each difference of points; 0 for equal ones, which so drop out of products.
   */
  private static final short[][] LOG_DIFFERENCE = new short[POINTS][POINTS];

  static {
    for (int i = 0; i < EXP.length; i++) {
      EXP[i] = Galois.exp((byte) 2, i % POINTS);
    }
    for (int p = 0; p < POINTS; p++) {
      for (int q = 0; q < p; q++) {
        // As field elements the points are 0, then the powers of 2.
        int difference = EXP[p - 1] ^ (q == 0 ? 0 : EXP[q - 1]);
        LOG_DIFFERENCE[p][q] = Galois.LOG_TABLE[difference & 0xff];
        LOG_DIFFERENCE[q][p] = LOG_DIFFERENCE[p][q];
      }
    }
  }

  private final int sourcePoints;

  /** The logarithm of each point's weight when the known points are the source points. */
  private final short[] sourceWeights = new short[POINTS];

  Interpolation(int maxBlockLength) {
    sourcePoints = maxBlockLength;
    for (int point = 0; point < POINTS; point++) {
      int sum = 0;
      for (int known = 0; known < sourcePoints; known++) {
        sum += LOG_DIFFERENCE[point][known];
      }
      sourceWeights[point] = (short) (sum % POINTS);
    }
  }

  /** Returns the coefficient of each source symbol in one parity symbol. */
  byte[] parityRow(int parityIndex) {
    byte[] row = new byte[sourcePoints];
    fillRow(sourcePoints + parityIndex, sourcePoints, sourceWeights, row);
    return row;
  }

  /**
   * Fills {@code rows[i][0..k)} with the coefficients that give source symbol {@code missing[i]}
   * from a block in which each slot {@code missing[j]} holds parity {@code parityIndexes[j]}.
   *
   * @param weights scratch space, one for each point
   */
  void recoveryRows(
      int k, int[] missing, int[] parityIndexes, int count, short[] weights, byte[][] rows) {
    // Each parity point joins the known points, and each missing point leaves them. With at most
    // 127 of each, the sums fit a short.
    System.arraycopy(sourceWeights, 0, weights, 0, POINTS);
    for (int i = 0; i < count; i++) {
      exchange(
          LOG_DIFFERENCE[sourcePoints + parityIndexes[i]], LOG_DIFFERENCE[missing[i]], weights);
    }
    for (int c = 0; c < k; c++) {
      reduce(weights, c);
    }
    for (int i = 0; i < count; i++) {
      reduce(weights, sourcePoints + parityIndexes[i]);
    }
    for (int i = 0; i < count; i++) {
      fillRow(missing[i], k, weights, rows[i]);
      for (int j = 0; j < count; j++) {
        rows[i][missing[j]] = coefficient(missing[i], sourcePoints + parityIndexes[j], weights);
      }
    }
  }

  private static void exchange(short[] joining, short[] leaving, short[] weights) {
    for (int point = 0; point < POINTS; point++) {
      weights[point] = (short) (weights[point] + joining[point] - leaving[point]);
    }
  }

  private static void reduce(short[] weights, int point) {
    weights[point] = (short) ((weights[point] + POINTS * POINTS) % POINTS);
  }

  private static void fillRow(int wanted, int length, short[] weights, byte[] row) {
    for (int c = 0; c < length; c++) {
      row[c] = coefficient(wanted, c, weights);
    }
  }

  private static byte coefficient(int wanted, int known, short[] weights) {
    return EXP[2 * POINTS + weights[wanted] - weights[known] - LOG_DIFFERENCE[wanted][known]];
  }
}
