package org.evencast.fec.code;

import com.backblaze.erasure.Galois;
import java.util.Arrays;

/**
 * Multiplies with vector XORs and no byte shuffles, which JDK 17 compiles badly.
 *
 * <p>A coefficient is a sum of powers of 2. So an output is, by Horner's rule from the top bit
 * down: double the total, then add the inputs whose coefficient has this bit. To add four inputs
 * with one XOR, the 16 sums of each group of four are tabulated first, for all rows to share. The
 * work goes a strip of each symbol and a few groups at a time, so that tables stay in the
 * first-level cache and totals in registers.
 *
 * <p>Vectors live in registers only within one compiled method: one passed to a helper that is not
 * inlined is allocated. Hence the two vector methods are written out in full, and they have no rare
 * branch that could send them back to the interpreter.
 */
abstract class VectorKernel implements Kernel {
  static final int GROUP = 4;
  static final int ENTRIES = 1 << GROUP;

  private static final int MAX_GROUPS = (Interpolation.POINTS + GROUP - 1) / GROUP;

  /** 32 kB of tables. Fewer would spend more on doubling, which each batch of tables repeats. */
  private static final int TABLES = 8;

  /** Each byte with its bit b moved to bit 4b. */
  private static final int[] SPREAD = new int[Galois.FIELD_SIZE];

  static {
    for (int value = 0; value < SPREAD.length; value++) {
      for (int bit = 0; bit < Byte.SIZE; bit++) {
        SPREAD[value] |= ((value >> bit) & 1) << (GROUP * bit);
      }
    }
  }

  private final int lanes;
  private final int strip;
  private final int tableBytes;
  private final ThreadLocal<Scratch> scratches = ThreadLocal.withInitial(Scratch::new);

  /** A vector has {@code lanes} bytes, and the totals that stay in registers have {@code strip}. */
  VectorKernel(int lanes, int strip) {
    this.lanes = lanes;
    this.strip = strip;
    tableBytes = ENTRIES * strip;
  }

  @Override
  public String name() {
    return "vector (" + Byte.SIZE * lanes + " bits)";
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
    Scratch scratch = scratches.get();
    scratch.alignNowAndThen((long) rows * k * symbolSize);
    byte[] bytes = scratch.bytes;
    int totals = scratch.start + TABLES * tableBytes;
    int groups = (k + GROUP - 1) / GROUP;
    for (int r = 0; r < rows; r++) {
      select(matrix[r], k, scratch.selectors, r * groups);
    }
    for (int at = 0; at < symbolSize; at += strip) {
      int length = Math.min(strip, symbolSize - at);
      Arrays.fill(bytes, totals, totals + rows * strip, (byte) 0);
      for (int first = 0; first < groups; first += TABLES) {
        int tables = Math.min(TABLES, groups - first);
        for (int t = 0; t < tables; t++) {
          int c = (first + t) * GROUP;
          scratch.load(t, in, inOffset + c * symbolSize + at, symbolSize, k - c, length);
        }
        for (int r = 0; r < rows; r++) {
          int from = r * groups + first;
          accumulate(
              bytes, scratch.start, scratch.selectors, from, from + tables, totals + r * strip);
        }
      }
      for (int r = 0; r < rows; r++) {
        System.arraycopy(bytes, totals + r * strip, out, outOffset + r * symbolSize + at, length);
      }
    }
  }

  /** Writes a selector for each group: its nibble b names the table entry to add for bit b. */
  private static void select(byte[] row, int k, int[] selectors, int at) {
    for (int c = 0; c < k; c += GROUP) {
      int selector = SPREAD[row[c] & 0xff];
      selector |= c + 1 < k ? SPREAD[row[c + 1] & 0xff] << 1 : 0;
      selector |= c + 2 < k ? SPREAD[row[c + 2] & 0xff] << 2 : 0;
      selector |= c + 3 < k ? SPREAD[row[c + 3] & 0xff] << 3 : 0;
      selectors[at++] = selector;
    }
  }

  /** Entry n becomes the sum of those of four strips whose bit is set in n. Entry 0 stays zero. */
  abstract void tabulate(byte[] in, int from, int stride, byte[] tables, int table);

  /** Adds to one row's total the share of the tabulated groups, one for each selector. */
  abstract void accumulate(
      byte[] bytes, int firstTable, int[] selectors, int from, int to, int total);

  private final class Scratch {
    /** A few milliseconds of work, against a few microseconds to align. */
    private static final long PRODUCTS_PER_ALIGNMENT = 100_000_000;

    /** The tables, then each row's total, from {@link #start}. */
    final byte[] bytes = new byte[lanes + TABLES * tableBytes + Interpolation.POINTS * strip];

    final int[] selectors = new int[Interpolation.POINTS * MAX_GROUPS];
    private final byte[] padded = new byte[GROUP * strip];
    int start;
    private long productsUntilAlignment;

    /**
     * Moves {@link #start} to where vectors do not straddle cache lines, which gains a quarter in
     * speed. Java aligns an array to only eight bytes, hides its address and may move it, so each
     * candidate is timed. A wrong pick costs nothing but that gain.
     */
    void alignNowAndThen(long products) {
      productsUntilAlignment -= products;
      if (productsUntilAlignment > 0) {
        return;
      }
      productsUntilAlignment = PRODUCTS_PER_ALIGNMENT;
      long fastestNs = Long.MAX_VALUE;
      for (int offset = 0; offset < 3 * lanes; offset += Long.BYTES) {
        int candidate = offset % lanes;
        long beganNs = System.nanoTime();
        for (int i = 0; i < 4; i++) {
          tabulate(padded, 0, strip, bytes, candidate);
        }
        long tookNs = System.nanoTime() - beganNs;
        if (tookNs < fastestNs) {
          fastestNs = tookNs;
          start = candidate;
        }
      }
      Arrays.fill(bytes, 0, lanes + TABLES * tableBytes, (byte) 0); // Each entry 0 has moved too.
    }

    /**
     * Fills table {@code t} from the first four of the symbols left. Whatever lies past {@code
     * length} or past the last symbol is tabulated too, but never reaches an output.
     */
    void load(int t, byte[] in, int from, int symbolSize, int symbolsLeft, int length) {
      if (symbolsLeft >= GROUP && from + (GROUP - 1) * symbolSize <= in.length - strip) {
        tabulate(in, from, symbolSize, bytes, start + t * tableBytes);
        return;
      }
      for (int c = 0; c < Math.min(GROUP, symbolsLeft); c++) {
        System.arraycopy(in, from + c * symbolSize, padded, c * strip, length);
      }
      tabulate(padded, 0, strip, bytes, start + t * tableBytes);
    }
  }
}
