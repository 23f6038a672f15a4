package org.evencast.bench.fec;

import java.util.Arrays;
import java.util.Random;
import org.evencast.fec.code.ReedSolomon;

/** A block of random symbols, with the matrix and the parity that every coder must agree on. */
final class Workload {
  static final int SYMBOL_SIZE = 1280;

  final String shape;
  final int k;
  final int rows;
  final ReedSolomon code;
  final byte[] source;
  final byte[] parity;
  final byte[][] matrix;

  /** Takes the counts of source and parity symbols, as in {@code 128+16}. */
  Workload(String shape) {
    if (!shape.matches("\\d{1,3}\\+\\d{1,3}")) {
      throw new IllegalArgumentException("a shape is written like 128+16, not " + shape);
    }
    this.shape = shape;
    int plus = shape.indexOf('+');
    k = Integer.parseInt(shape.substring(0, plus));
    rows = Integer.parseInt(shape.substring(plus + 1));
    if (rows < 1 || rows > k) {
      throw new IllegalArgumentException(
          shape + " needs 1 to " + k + " parity symbols, one for each symbol lost");
    }
    code = ReedSolomon.of(k);
    source = new byte[k * SYMBOL_SIZE];
    new Random(1).nextBytes(source);
    parity = new byte[rows * SYMBOL_SIZE];
    code.encode(source, 0, k, SYMBOL_SIZE, 0, rows, parity, 0);

    // The parity of the identity matrix is the code's own matrix.
    byte[] identity = new byte[k * k];
    for (int c = 0; c < k; c++) {
      identity[c * k + c] = 1;
    }
    matrix = new byte[rows][k];
    for (int r = 0; r < rows; r++) {
      code.encode(identity, 0, k, k, r, 1, matrix[r], 0);
    }
  }

  byte[] sourceSymbol(int index) {
    return Arrays.copyOfRange(source, index * SYMBOL_SIZE, (index + 1) * SYMBOL_SIZE);
  }

  void checkParity(int index, byte[] actual) {
    int from = index * SYMBOL_SIZE;
    check(Arrays.copyOfRange(parity, from, from + SYMBOL_SIZE), actual);
  }

  static void check(byte[] expected, byte[] actual) {
    int wrong = Arrays.mismatch(expected, actual);
    if (wrong >= 0) {
      throw new IllegalStateException("the coder's output is wrong at byte " + wrong);
    }
  }
}
