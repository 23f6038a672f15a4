package org.evencast.fec.code;

import static jdk.incubator.vector.VectorOperators.XOR;

import com.backblaze.erasure.Galois;
import java.util.Arrays;
import jdk.incubator.vector.ByteVector;
import jdk.incubator.vector.VectorSpecies;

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
final class VectorKernel implements Kernel {
  /** At most 256 bits: with wider vectors the tables would outgrow the cache. */
  private static final VectorSpecies<Byte> SPECIES =
      ByteVector.SPECIES_PREFERRED.vectorBitSize() >= 256
          ? ByteVector.SPECIES_256
          : ByteVector.SPECIES_128;

  private static final int LANES = SPECIES.length();

  /** Eight totals and the constants fit the 16 registers of AVX2. */
  private static final int STRIP = 8 * LANES;

  private static final int GROUP = 4;
  private static final int MAX_GROUPS = (Interpolation.POINTS + GROUP - 1) / GROUP;
  private static final int TABLE = 16 * STRIP;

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

  private static final ThreadLocal<Scratch> SCRATCH = ThreadLocal.withInitial(Scratch::new);

  @Override
  public String name() {
    return "vector (" + SPECIES.vectorBitSize() + " bits)";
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
    Scratch scratch = SCRATCH.get();
    scratch.alignNowAndThen((long) rows * k * symbolSize);
    byte[] bytes = scratch.bytes;
    int totals = scratch.start + TABLES * TABLE;
    int groups = (k + GROUP - 1) / GROUP;
    for (int r = 0; r < rows; r++) {
      select(matrix[r], k, scratch.selectors, r * groups);
    }
    for (int at = 0; at < symbolSize; at += STRIP) {
      int length = Math.min(STRIP, symbolSize - at);
      Arrays.fill(bytes, totals, totals + rows * STRIP, (byte) 0);
      for (int first = 0; first < groups; first += TABLES) {
        int tables = Math.min(TABLES, groups - first);
        for (int t = 0; t < tables; t++) {
          int c = (first + t) * GROUP;
          scratch.load(t, in, inOffset + c * symbolSize + at, symbolSize, k - c, length);
        }
        for (int r = 0; r < rows; r++) {
          int from = r * groups + first;
          accumulate(
              bytes, scratch.start, scratch.selectors, from, from + tables, totals + r * STRIP);
        }
      }
      for (int r = 0; r < rows; r++) {
        System.arraycopy(bytes, totals + r * STRIP, out, outOffset + r * symbolSize + at, length);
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
  private static void tabulate(byte[] in, int from, int stride, byte[] tables, int table) {
    for (int i = 0; i < STRIP; i += LANES) {
      ByteVector a = ByteVector.fromArray(SPECIES, in, from + i);
      ByteVector b = ByteVector.fromArray(SPECIES, in, from + stride + i);
      ByteVector c = ByteVector.fromArray(SPECIES, in, from + 2 * stride + i);
      ByteVector d = ByteVector.fromArray(SPECIES, in, from + 3 * stride + i);
      ByteVector ab = a.lanewise(XOR, b);
      ByteVector cd = c.lanewise(XOR, d);
      int at = table + i;
      a.intoArray(tables, at + STRIP);
      b.intoArray(tables, at + 2 * STRIP);
      ab.intoArray(tables, at + 3 * STRIP);
      c.intoArray(tables, at + 4 * STRIP);
      c.lanewise(XOR, a).intoArray(tables, at + 5 * STRIP);
      c.lanewise(XOR, b).intoArray(tables, at + 6 * STRIP);
      c.lanewise(XOR, ab).intoArray(tables, at + 7 * STRIP);
      d.intoArray(tables, at + 8 * STRIP);
      d.lanewise(XOR, a).intoArray(tables, at + 9 * STRIP);
      d.lanewise(XOR, b).intoArray(tables, at + 10 * STRIP);
      d.lanewise(XOR, ab).intoArray(tables, at + 11 * STRIP);
      cd.intoArray(tables, at + 12 * STRIP);
      cd.lanewise(XOR, a).intoArray(tables, at + 13 * STRIP);
      cd.lanewise(XOR, b).intoArray(tables, at + 14 * STRIP);
      cd.lanewise(XOR, ab).intoArray(tables, at + 15 * STRIP);
    }
  }

  /** Adds to one row's total the share of the tabulated groups, one for each selector. */
  private static void accumulate(
      byte[] bytes, int firstTable, int[] selectors, int from, int to, int total) {
    ByteVector zero = ByteVector.zero(SPECIES);
    ByteVector ones = ByteVector.broadcast(SPECIES, (byte) -1);
    ByteVector poly = ByteVector.broadcast(SPECIES, (byte) Galois.GENERATING_POLYNOMIAL);
    ByteVector v0 = zero;
    ByteVector v1 = zero;
    ByteVector v2 = zero;
    ByteVector v3 = zero;
    ByteVector v4 = zero;
    ByteVector v5 = zero;
    ByteVector v6 = zero;
    ByteVector v7 = zero;
    for (int shift = Integer.SIZE - GROUP; shift >= 0; shift -= GROUP) {
      // Doubles in the field. Clamping to -1..0 picks the lanes whose top bit falls out.
      v0 = v0.add(v0).lanewise(XOR, v0.min(zero).max(ones).and(poly));
      v1 = v1.add(v1).lanewise(XOR, v1.min(zero).max(ones).and(poly));
      v2 = v2.add(v2).lanewise(XOR, v2.min(zero).max(ones).and(poly));
      v3 = v3.add(v3).lanewise(XOR, v3.min(zero).max(ones).and(poly));
      v4 = v4.add(v4).lanewise(XOR, v4.min(zero).max(ones).and(poly));
      v5 = v5.add(v5).lanewise(XOR, v5.min(zero).max(ones).and(poly));
      v6 = v6.add(v6).lanewise(XOR, v6.min(zero).max(ones).and(poly));
      v7 = v7.add(v7).lanewise(XOR, v7.min(zero).max(ones).and(poly));
      int table = firstTable;
      for (int s = from; s < to; s++) {
        int at = table + ((selectors[s] >>> shift) & 15) * STRIP;
        v0 = v0.lanewise(XOR, ByteVector.fromArray(SPECIES, bytes, at));
        v1 = v1.lanewise(XOR, ByteVector.fromArray(SPECIES, bytes, at + LANES));
        v2 = v2.lanewise(XOR, ByteVector.fromArray(SPECIES, bytes, at + 2 * LANES));
        v3 = v3.lanewise(XOR, ByteVector.fromArray(SPECIES, bytes, at + 3 * LANES));
        v4 = v4.lanewise(XOR, ByteVector.fromArray(SPECIES, bytes, at + 4 * LANES));
        v5 = v5.lanewise(XOR, ByteVector.fromArray(SPECIES, bytes, at + 5 * LANES));
        v6 = v6.lanewise(XOR, ByteVector.fromArray(SPECIES, bytes, at + 6 * LANES));
        v7 = v7.lanewise(XOR, ByteVector.fromArray(SPECIES, bytes, at + 7 * LANES));
        table += TABLE;
      }
    }
    v0 = v0.lanewise(XOR, ByteVector.fromArray(SPECIES, bytes, total));
    v1 = v1.lanewise(XOR, ByteVector.fromArray(SPECIES, bytes, total + LANES));
    v2 = v2.lanewise(XOR, ByteVector.fromArray(SPECIES, bytes, total + 2 * LANES));
    v3 = v3.lanewise(XOR, ByteVector.fromArray(SPECIES, bytes, total + 3 * LANES));
    v4 = v4.lanewise(XOR, ByteVector.fromArray(SPECIES, bytes, total + 4 * LANES));
    v5 = v5.lanewise(XOR, ByteVector.fromArray(SPECIES, bytes, total + 5 * LANES));
    v6 = v6.lanewise(XOR, ByteVector.fromArray(SPECIES, bytes, total + 6 * LANES));
    v7 = v7.lanewise(XOR, ByteVector.fromArray(SPECIES, bytes, total + 7 * LANES));
    v0.intoArray(bytes, total);
    v1.intoArray(bytes, total + LANES);
    v2.intoArray(bytes, total + 2 * LANES);
    v3.intoArray(bytes, total + 3 * LANES);
    v4.intoArray(bytes, total + 4 * LANES);
    v5.intoArray(bytes, total + 5 * LANES);
    v6.intoArray(bytes, total + 6 * LANES);
    v7.intoArray(bytes, total + 7 * LANES);
  }

  private static final class Scratch {
    /** A few milliseconds of work, against a few microseconds to align. */
    private static final long PRODUCTS_PER_ALIGNMENT = 100_000_000;

    /** The tables, then each row's total, from {@link #start}. */
    final byte[] bytes = new byte[LANES + TABLES * TABLE + Interpolation.POINTS * STRIP];

    final int[] selectors = new int[Interpolation.POINTS * MAX_GROUPS];
    private final byte[] padded = new byte[GROUP * STRIP];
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
      for (int offset = 0; offset < 3 * LANES; offset += Long.BYTES) {
        int candidate = offset % LANES;
        long beganNs = System.nanoTime();
        for (int i = 0; i < 4; i++) {
          tabulate(padded, 0, STRIP, bytes, candidate);
        }
        long tookNs = System.nanoTime() - beganNs;
        if (tookNs < fastestNs) {
          fastestNs = tookNs;
          start = candidate;
        }
      }
      Arrays.fill(bytes, 0, LANES + TABLES * TABLE, (byte) 0); // Each entry 0 has moved too.
    }

    /**
     * Fills table {@code t} from the first four of the symbols left. Whatever lies past {@code
     * length} or past the last symbol is tabulated too, but never reaches an output.
     */
    void load(int t, byte[] in, int from, int symbolSize, int symbolsLeft, int length) {
      if (symbolsLeft >= GROUP && from + (GROUP - 1) * symbolSize <= in.length - STRIP) {
        tabulate(in, from, symbolSize, bytes, start + t * TABLE);
        return;
      }
      for (int c = 0; c < Math.min(GROUP, symbolsLeft); c++) {
        System.arraycopy(in, from + c * symbolSize, padded, c * STRIP, length);
      }
      tabulate(padded, 0, STRIP, bytes, start + t * TABLE);
    }
  }
}
