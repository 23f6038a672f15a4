package org.evencast.fec.code;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KernelsTest {
  private static final Kernel PORTABLE = new PortableKernel();
  private static final Kernel NARROW = VectorSupport.load("NarrowVectorKernel").orElseThrow();
  private static final Kernel WIDE = VectorSupport.load("WideVectorKernel").orElseThrow();

  @Property(tries = 300, seed = "5510")
  void kernelsAgree(
      @ForAll @IntRange(min = 1, max = 254) int k,
      @ForAll @IntRange(min = 1, max = 12) int rows,
      @ForAll @IntRange(min = 1, max = 1500) int symbolSize,
      @ForAll long seed) {
    assertKernelsAgree(k, rows, symbolSize, seed);
  }

  @ParameterizedTest
  @CsvSource({
    "254, 1, 8900",
    "1, 254, 8900",
    "128, 127, 257",
    "128, 16, 1280",
    "4, 1, 256",
    "4, 1, 255"
  })
  void kernelsAgreeAtTheLimits(int k, int rows, int symbolSize) {
    assertKernelsAgree(k, rows, symbolSize, 1);
  }

  /** Where the CPU lacks such vectors they are emulated, so the blocks are few and short. */
  @Property(tries = 40, seed = "512")
  void eachWidthAgrees(
      @ForAll @IntRange(min = 1, max = 70) int k,
      @ForAll @IntRange(min = 1, max = 3) int rows,
      @ForAll @IntRange(min = 1, max = 600) int symbolSize,
      @ForAll long seed) {
    assertAgrees(NARROW, k, rows, symbolSize, seed);
    assertAgrees(WIDE, k, rows, symbolSize, seed);
  }

  @ParameterizedTest
  @CsvSource({"50, challenger", "95, holder", "150, holder"})
  void widerVectorsTakeOverOnlyWhereTheyClearlyPay(long challengerNs, String winner) {
    AtomicLong clock = new AtomicLong();
    Random stalls = new Random(1);
    Kernel holder = new Timed("holder", () -> clock.addAndGet(100 + 1000L * stalls.nextInt(3)));
    Kernel challenger =
        new Timed("challenger", () -> clock.addAndGet(challengerNs + 1000L * stalls.nextInt(3)));

    assertThat(new KernelRace(clock::get).winner(holder, challenger).name()).isEqualTo(winner);
  }

  private record Timed(String name, Runnable takeTime) implements Kernel {
    @Override
    public void multiply(
        byte[][] matrix, int rows, int k, int size, byte[] in, int from, byte[] out, int to) {
      takeTime.run();
    }
  }

  @Test
  void threadsShareAKernel() {
    IntStream.range(0, 200).parallel().forEach(seed -> assertKernelsAgree(37, 5, 700, seed));
  }

  @ParameterizedTest
  @CsvSource({
    "--add-modules=jdk.incubator.vector, vector",
    "--add-modules=jdk.incubator.vector -XX:MaxVectorSize=16, vector (128 bits)",
    "--add-modules=jdk.incubator.vector -XX:MaxVectorSize=8, portable",
    "--add-modules=jdk.incubator.vector -XX:TieredStopAtLevel=1, portable",
    "--add-modules=jdk.incubator.vector -Devencast.kernel=portable, portable",
    "-Dno.vector.module, portable"
  })
  void picksAKernelThatSuitsTheJvm(String options, String kernel) throws Exception {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of(options.split(" ", -1)));
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), Child.class.getName()));
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    try {
      assertThat(new String(process.getInputStream().readAllBytes(), UTF_8))
          .contains("expected " + kernel, "runs " + kernel, "parity 872e1a");
    } finally {
      process.destroyForcibly();
    }
  }

  /** Reports the kernel before and after warming up, and a known answer. */
  static final class Child {
    public static void main(String[] args) {
      System.out.println("expected " + ReedSolomon.kernelName());
      boolean settled;
      do {
        settled = Kernels.warmUp();
      } while (!settled);
      byte[] parity = new byte[3];
      ReedSolomon.of(4).encode(new byte[] {1, 2, 3, 4}, 0, 4, 1, 0, 3, parity, 0);
      System.out.println("runs " + Kernels.forWork(0).name());
      System.out.println("parity " + HexFormat.of().formatHex(parity));
    }

    private Child() {}
  }

  /** Sustained work alone must bring in the vector kernel. */
  private static Kernel vectorKernel() {
    Kernel kernel = Kernels.forWork(Integer.MAX_VALUE);
    return kernel.name().startsWith("vector")
        ? kernel
        : await()
            .atMost(Duration.ofMinutes(2))
            .until(() -> Kernels.forWork(0), next -> next.name().startsWith("vector"));
  }

  private static void assertKernelsAgree(int k, int rows, int symbolSize, long seed) {
    assertAgrees(vectorKernel(), k, rows, symbolSize, seed);
  }

  private static void assertAgrees(Kernel kernel, int k, int rows, int symbolSize, long seed) {
    Random random = new Random(seed);
    byte[][] matrix = new byte[rows][Interpolation.POINTS];
    Arrays.stream(matrix).forEach(random::nextBytes);
    int inOffset = random.nextInt(40);
    int outOffset = random.nextInt(40);
    byte[] in = new byte[inOffset + k * symbolSize + (random.nextBoolean() ? 0 : 300)];
    byte[] expected = new byte[outOffset + rows * symbolSize + random.nextInt(3)];
    random.nextBytes(in);
    random.nextBytes(expected);
    byte[] actual = expected.clone();

    PORTABLE.multiply(matrix, rows, k, symbolSize, in, inOffset, expected, outOffset);
    kernel.multiply(matrix, rows, k, symbolSize, in, inOffset, actual, outOffset);

    assertThat(Arrays.mismatch(actual, expected)).as("first wrong byte").isEqualTo(-1);
  }
}
