package org.evencast.fec.code;

/** Multiplies symbols by a matrix over GF(256), which is all the heavy work of coding. */
interface Kernel {
  String name();

  /**
   * Sets output symbol {@code r} to the sum over {@code c < k} of {@code matrix[r][c]} times input
   * symbol {@code c}, for each {@code r < rows}. Symbols lie back to back; the outputs must not
   * overlap the inputs. Safe from any number of threads.
   */
  void multiply(
      byte[][] matrix,
      int rows,
      int k,
      int symbolSize,
      byte[] in,
      int inOffset,
      byte[] out,
      int outOffset);
}
