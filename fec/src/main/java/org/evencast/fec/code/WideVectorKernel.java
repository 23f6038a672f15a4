package org.evencast.fec.code;

import static jdk.incubator.vector.VectorOperators.XOR;

import com.backblaze.erasure.Galois;
import jdk.incubator.vector.ByteVector;
import jdk.incubator.vector.VectorSpecies;

/**
 * With vectors of 512 bits. It repeats the code of {@link NarrowVectorKernel}, because the compiler
 * makes vector instructions only where the width is a constant.
 */
final class WideVectorKernel extends VectorKernel {
  private static final VectorSpecies<Byte> SPECIES = ByteVector.SPECIES_512;
  private static final int LANES = SPECIES.length();

  /** With more than four totals, the tables would outgrow the first-level cache. */
  private static final int STRIP = 4 * LANES;

  private static final int TABLE = ENTRIES * STRIP;

  WideVectorKernel() {
    super(LANES, STRIP);
  }

  @Override
  void tabulate(byte[] in, int from, int stride, byte[] tables, int table) {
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

  @Override
  void accumulate(byte[] bytes, int firstTable, int[] selectors, int from, int to, int total) {
    ByteVector zero = ByteVector.zero(SPECIES);
    ByteVector ones = ByteVector.broadcast(SPECIES, (byte) -1);
    ByteVector poly = ByteVector.broadcast(SPECIES, (byte) Galois.GENERATING_POLYNOMIAL);
    ByteVector v0 = zero;
    ByteVector v1 = zero;
    ByteVector v2 = zero;
    ByteVector v3 = zero;
    for (int shift = Integer.SIZE - GROUP; shift >= 0; shift -= GROUP) {
      // Doubles in the field. Clamping to -1..0 picks the lanes whose top bit falls out.
      v0 = v0.add(v0).lanewise(XOR, v0.min(zero).max(ones).and(poly));
      v1 = v1.add(v1).lanewise(XOR, v1.min(zero).max(ones).and(poly));
      v2 = v2.add(v2).lanewise(XOR, v2.min(zero).max(ones).and(poly));
      v3 = v3.add(v3).lanewise(XOR, v3.min(zero).max(ones).and(poly));
      int table = firstTable;
      for (int s = from; s < to; s++) {
        int at = table + ((selectors[s] >>> shift) & 15) * STRIP;
        v0 = v0.lanewise(XOR, ByteVector.fromArray(SPECIES, bytes, at));
        v1 = v1.lanewise(XOR, ByteVector.fromArray(SPECIES, bytes, at + LANES));
        v2 = v2.lanewise(XOR, ByteVector.fromArray(SPECIES, bytes, at + 2 * LANES));
        v3 = v3.lanewise(XOR, ByteVector.fromArray(SPECIES, bytes, at + 3 * LANES));
        table += TABLE;
      }
    }
    v0 = v0.lanewise(XOR, ByteVector.fromArray(SPECIES, bytes, total));
    v1 = v1.lanewise(XOR, ByteVector.fromArray(SPECIES, bytes, total + LANES));
    v2 = v2.lanewise(XOR, ByteVector.fromArray(SPECIES, bytes, total + 2 * LANES));
    v3 = v3.lanewise(XOR, ByteVector.fromArray(SPECIES, bytes, total + 3 * LANES));
    v0.intoArray(bytes, total);
    v1.intoArray(bytes, total + LANES);
    v2.intoArray(bytes, total + 2 * LANES);
    v3.intoArray(bytes, total + 3 * LANES);
  }
}
