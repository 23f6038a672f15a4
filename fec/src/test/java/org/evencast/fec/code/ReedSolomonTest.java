package org.evencast.fec.code;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReedSolomonTest {
  @ParameterizedTest
  @CsvSource({"4, 4, 872e1a", "64, 3, bb79dce26c02e02b", "200, 200, 8ff4192ab756c3ae"})
  void givesLibnormsParity(int maxBlockLength, int k, String expected) {
    byte[] source = new byte[k];
    for (int i = 0; i < k; i++) {
      source[i] = (byte) (i + 1);
    }
    byte[] parity = new byte[expected.length() / 2];

    ReedSolomon.of(maxBlockLength).encode(source, 0, k, 1, 0, parity.length, parity, 0);

    assertThat(HexFormat.of().formatHex(parity)).isEqualTo(expected);
  }

  @Property(tries = 200, seed = "5740")
  void anyKSymbolsDecode(
      @ForAll @IntRange(min = 1, max = 254) int maxBlockLength,
      @ForAll @IntRange(min = 1, max = 600) int symbolSize,
      @ForAll long seed) {
    Random random = new Random(seed);
    ReedSolomon code = ReedSolomon.of(maxBlockLength);
    int k = 1 + random.nextInt(maxBlockLength);
    int count = random.nextInt(Math.min(k, code.maxParity()) + 1);
    int[] missing = choose(count, k, random);
    Arrays.sort(missing);

    assertRecovers(code, k, symbolSize, missing, choose(count, code.maxParity(), random), random);
  }

  @ParameterizedTest
  @CsvSource({"127, 127, 127", "128, 128, 127", "254, 254, 1", "1, 1, 1"})
  void decodesTheLargestLossThatParityCovers(int maxBlockLength, int k, int count) {
    Random random = new Random(1);
    ReedSolomon code = ReedSolomon.of(maxBlockLength);
    int[] missing = IntStream.range(k - count, k).toArray();

    assertRecovers(code, k, 300, missing, choose(count, code.maxParity(), random), random);
  }

  @Test
  void threadsShareACode() {
    IntStream.range(0, 200).parallel().forEach(seed -> anyKSymbolsDecode(32, 300, seed));
  }

  @Test
  void refusesBlocksThatDoNotFit() {
    ReedSolomon code = ReedSolomon.of(250);
    byte[] bytes = new byte[100];

    assertRefused("maximum block length", () -> ReedSolomon.of(0));
    assertRefused("maximum block length", () -> ReedSolomon.of(255));
    assertRefused("block length", () -> code.encode(bytes, 0, 251, 1, 0, 1, bytes, 99));
    assertRefused("symbol size", () -> code.encode(bytes, 0, 2, 0, 0, 1, bytes, 99));
    assertRefused("parity count", () -> code.encode(bytes, 0, 2, 10, 4, 2, bytes, 20));
    assertRefused("end of the source", () -> code.encode(bytes, 0, 4, 1 << 30, 0, 1, bytes, 0));
    assertRefused("end of the parity", () -> code.encode(bytes, 0, 2, 10, 0, 1, bytes, 91));
    assertRefused("overlap", () -> code.encode(bytes, 0, 2, 10, 0, 1, bytes, 19));
  }

  @Test
  void refusesIndexesThatWouldDecodeWrongly() {
    assertRefused("given twice", () -> decodeFour(new int[] {0, 1}, new int[] {3, 3}));
    assertRefused("parity index", () -> decodeFour(new int[] {0, 1}, new int[] {0, 251}));
    assertRefused("next missing symbol", () -> decodeFour(new int[] {1, 1}, new int[] {0, 1}));
    assertRefused("next missing symbol", () -> decodeFour(new int[] {1, 4}, new int[] {0, 1}));
  }

  private static void decodeFour(int[] missing, int[] parityIndexes) {
    ReedSolomon.of(4).decode(new byte[4], 0, 4, 1, missing, new byte[2], 0, parityIndexes, 2);
  }

  private static void assertRefused(String cause, Runnable call) {
    assertThatIllegalArgumentException().isThrownBy(call::run).withMessageContaining(cause);
  }

  /** Keeps source and parity in one array, between bytes that must not change. */
  private static void assertRecovers(
      ReedSolomon code, int k, int size, int[] missing, int[] parityIndexes, Random random) {
    int sourceAt = random.nextInt(40);
    int parityAt = sourceAt + k * size + random.nextInt(3);
    int parityEnd = parityAt + missing.length * size;
    byte[] bytes = new byte[parityEnd + random.nextInt(3)];
    random.nextBytes(bytes);
    byte[] expected = bytes.clone();
    for (int i = 0; i < missing.length; i++) {
      code.encode(bytes, sourceAt, k, size, parityIndexes[i], 1, bytes, parityAt + i * size);
    }
    for (int slot : missing) {
      Arrays.fill(bytes, sourceAt + slot * size, sourceAt + (slot + 1) * size, (byte) 0x5a);
    }

    code.decode(bytes, sourceAt, k, size, missing, bytes, parityAt, parityIndexes, missing.length);

    System.arraycopy(bytes, parityAt, expected, parityAt, parityEnd - parityAt);
    assertThat(Arrays.mismatch(bytes, expected)).as("first wrong byte").isEqualTo(-1);
  }

  private static int[] choose(int count, int bound, Random random) {
    List<Integer> all = new ArrayList<>(IntStream.range(0, bound).boxed().toList());
    Collections.shuffle(all, random);
    return all.stream().limit(count).mapToInt(Integer::intValue).toArray();
  }
}
