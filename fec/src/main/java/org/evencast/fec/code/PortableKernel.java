package org.evencast.fec.code;

import com.backblaze.erasure.InputOutputByteTableCodingLoop;

/** JavaReedSolomon's table loop, which runs tolerably on any JVM and from the first call. */
final class PortableKernel implements Kernel {
  /** The loop wants an array for each symbol, so symbols pass through copies of this length. */
  private static final int STRIP = 640;

  private final InputOutputByteTableCodingLoop loop = new InputOutputByteTableCodingLoop();
  private final ThreadLocal<Strips> strips;

  PortableKernel() {
    strips = ThreadLocal.withInitial(Strips::new);
  }

  @Override
  public String name() {
    return "portable";
  }

  @Override
  public void multiply(
      byte[][] matrix,
      int rows,
      int k,
      int symbolSize,
      byte[] in,
      int inOffset,
      byte[] out,
      int outOffset) {
    Strips own = strips.get();
    for (int at = 0; at < symbolSize; at += STRIP) {
      int length = Math.min(STRIP, symbolSize - at);
      for (int c = 0; c < k; c++) {
        System.arraycopy(in, inOffset + c * symbolSize + at, own.inputs[c], 0, length);
      }
      loop.codeSomeShards(matrix, own.inputs, k, own.outputs, rows, 0, length);
      for (int r = 0; r < rows; r++) {
        System.arraycopy(own.outputs[r], 0, out, outOffset + r * symbolSize + at, length);
      }
    }
  }

  private static final class Strips {
    final byte[][] inputs = new byte[Interpolation.POINTS][STRIP];
    final byte[][] outputs = new byte[Interpolation.POINTS][STRIP];
  }
}
