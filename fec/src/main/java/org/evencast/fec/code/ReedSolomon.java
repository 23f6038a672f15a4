package org.evencast.fec.code;

import static org.evencast.fec.code.Interpolation.POINTS;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicReferenceArray;

/**
 * The systematic Reed-Solomon code of libnorm: any k of a block's source and parity symbols give
 * back its k source symbols.
 *
 * <p>Instances are immutable and thread-safe, and coding allocates nothing in steady state. An
 * argument out of range is refused with an {@link IllegalArgumentException} before anything is
 * written.
 */
public final class ReedSolomon {
  private static final AtomicReferenceArray<ReedSolomon> CODES = new AtomicReferenceArray<>(POINTS);
  private static final ThreadLocal<Scratch> SCRATCH = ThreadLocal.withInitial(Scratch::new);

  private final int maxBlockLength;
  private final Interpolation interpolation;
  private final AtomicReferenceArray<byte[]> parityRows;

  private ReedSolomon(int maxBlockLength) {
    this.maxBlockLength = maxBlockLength;
    interpolation = new Interpolation(maxBlockLength);
    parityRows = new AtomicReferenceArray<>(POINTS - maxBlockLength);
  }

  /** Returns the code for blocks of at most this many source symbols: NORM's B, 1 to 254. */
  public static ReedSolomon of(int maxBlockLength) {
    requireRange("maximum block length", maxBlockLength, 1, POINTS - 1);
    if (CODES.get(maxBlockLength) == null) {
      CODES.compareAndSet(maxBlockLength, null, new ReedSolomon(maxBlockLength));
    }
    return CODES.get(maxBlockLength);
  }

  /** Names the kernel that does the work, for the log. */
  public static String kernelName() {
    return Kernels.name();
  }

  /**
   * Returns once the kernel runs at speed, or after three seconds at most. Calling it is optional:
   * the portable kernel stands in until the vector kernel is compiled, and sustained coding starts
   * that in the background.
   */
  public static void warmUp() {
    Kernels.warmUp();
  }

  /** How many different parity symbols a block has. */
  public int maxParity() {
    return POINTS - maxBlockLength;
  }

  /**
   * Writes parity symbols {@code firstParity} to {@code firstParity + count - 1} back to back at
   * {@code outOffset}.
   *
   * @param source holds k symbols back to back from {@code sourceOffset}, the last one zero-padded
   * @param out may be the same array as {@code source}, outside the source symbols
   */
  public void encode(
      byte[] source,
      int sourceOffset,
      int k,
      int symbolSize,
      int firstParity,
      int count,
      byte[] out,
      int outOffset) {
    requireRange("first parity index", firstParity, 0, maxParity());
    requireRange("parity count", count, 0, maxParity() - firstParity);
    requireLayout(source, sourceOffset, k, symbolSize, out, outOffset, count);
    if (count == 0) {
      return;
    }
    byte[][] rows = SCRATCH.get().parityRows;
    for (int i = 0; i < count; i++) {
      rows[i] = parityRow(firstParity + i);
    }
    Kernels.forWork((long) k * count * symbolSize)
        .multiply(rows, count, k, symbolSize, source, sourceOffset, out, outOffset);
  }

  /**
   * Fills in source symbols {@code missing[0..count)}, whatever their slots hold.
   *
   * @param source holds k slots back to back from {@code sourceOffset}, the last one zero-padded
   * @param missing in ascending order
   * @param parity holds {@code count} symbols back to back from {@code parityOffset}, which are
   *     overwritten; may be the same array as {@code source}, outside the slots
   * @param parityIndexes which parity symbols those are: all different, in any order
   */
  public void decode(
      byte[] source,
      int sourceOffset,
      int k,
      int symbolSize,
      int[] missing,
      byte[] parity,
      int parityOffset,
      int[] parityIndexes,
      int count) {
    requireRange(
        "count of missing symbols", count, 0, Math.min(missing.length, parityIndexes.length));
    requireLayout(source, sourceOffset, k, symbolSize, parity, parityOffset, count);
    if (count == 0) {
      return;
    }
    Scratch scratch = SCRATCH.get();
    requireIndexes(k, missing, parityIndexes, count, scratch.seen);
    byte[][] rows = scratch.recoveryRows;
    interpolation.recoveryRows(k, missing, parityIndexes, count, scratch.weights, rows);

    // With parity in the gaps the k known symbols lie back to back, and its old place is free.
    fillGaps(source, sourceOffset, symbolSize, missing, parity, parityOffset, count);
    Kernels.forWork((long) k * count * symbolSize)
        .multiply(rows, count, k, symbolSize, source, sourceOffset, parity, parityOffset);
    fillGaps(source, sourceOffset, symbolSize, missing, parity, parityOffset, count);
  }

  private byte[] parityRow(int index) {
    byte[] row = parityRows.get(index);
    if (row == null) {
      row = interpolation.parityRow(index);
      parityRows.set(index, row);
    }
    return row;
  }

  private static void fillGaps(
      byte[] source,
      int sourceOffset,
      int symbolSize,
      int[] missing,
      byte[] from,
      int fromOffset,
      int count) {
    for (int i = 0; i < count; i++) {
      System.arraycopy(
          from,
          fromOffset + i * symbolSize,
          source,
          sourceOffset + missing[i] * symbolSize,
          symbolSize);
    }
  }

  private void requireLayout(
      byte[] source,
      int sourceOffset,
      int k,
      int symbolSize,
      byte[] parity,
      int parityOffset,
      int count) {
    requireRange("block length", k, 1, maxBlockLength);
    requireRange("symbol size", symbolSize, 1, Integer.MAX_VALUE);
    long sourceEnd = sourceOffset + (long) k * symbolSize;
    long parityEnd = parityOffset + (long) count * symbolSize;
    requireRange("source offset", sourceOffset, 0, source.length);
    requireRange("end of the source symbols", sourceEnd, 0, source.length);
    requireRange("parity offset", parityOffset, 0, parity.length);
    requireRange("end of the parity symbols", parityEnd, 0, parity.length);
    if (source == parity && Math.max(sourceOffset, parityOffset) < Math.min(sourceEnd, parityEnd)) {
      throw new IllegalArgumentException("the parity symbols overlap the source symbols");
    }
  }

  private void requireIndexes(
      int k, int[] missing, int[] parityIndexes, int count, boolean[] seen) {
    Arrays.fill(seen, false);
    for (int i = 0; i < count; i++) {
      requireRange("next missing symbol", missing[i], i == 0 ? 0 : missing[i - 1] + 1, k - 1);
      int index = parityIndexes[i];
      requireRange("parity index", index, 0, maxParity() - 1);
      if (seen[index]) {
        throw new IllegalArgumentException("parity index " + index + " is given twice");
      }
      seen[index] = true;
    }
  }

  private static void requireRange(String what, long value, int min, int max) {
    if (value < min || value > max) {
      throw new IllegalArgumentException(
          what + " must be from " + min + " to " + max + ", not " + value);
    }
  }

  private static final class Scratch {
    final byte[][] parityRows = new byte[POINTS][];

    /** Each missing symbol takes a source point and a parity point, so at most half are missing. */
    final byte[][] recoveryRows = new byte[POINTS / 2][POINTS];

    final boolean[] seen = new boolean[POINTS];
    final short[] weights = new short[POINTS];
  }
}
