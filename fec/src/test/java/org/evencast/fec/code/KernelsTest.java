package org.evencast.fec.code;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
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
import org.junit.jupiter.params.provider.ValueSource;

class KernelsTest {
  private static final Kernel PORTABLE = new PortableKernel();
  private static final String VECTOR_API = "--add-modules=jdk.incubator.vector";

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

  /** Each in a JVM of its own, since a second width would keep this one's from being compiled. */
  @ParameterizedTest
  @ValueSource(strings = {"NarrowVectorKernel", "WideVectorKernel"})
  void eachWidthAgrees(String kernel) throws Exception {
    assertThat(outputOf(VECTOR_API, OneWidth.class, kernel)).contains("all blocks agree");
  }

  /** Where the CPU lacks such vectors they are emulated, so the blocks are few and short. */
  static final class OneWidth {
    public static void main(String[] args) {
      Kernel kernel = VectorSupport.load(args[0]).orElseThrow();
      Random random = new Random(512);
      for (int seed = 0; seed < 40; seed++) {
        assertAgrees(
            kernel, random.nextInt(1, 71), random.nextInt(1, 4), random.nextInt(1, 601), seed);
      }
      System.out.println("all blocks agree");
    }

    private OneWidth() {}
  }

  @Test
  void theWidestVectorsOfTheCpuAreTheOnesThatRun() throws Exception {
    String widest =
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
            .getVMOption("MaxVectorSize")
            .getValue();
    String kernel = "vector (" + Math.min(512, Byte.SIZE * Integer.parseInt(widest)) + " bits)";

    assertThat(outputOf(VECTOR_API, Child.class)).contains("expected " + kernel, "runs " + kernel);
  }

  @Test
  void threadsShareAKernel() {
    IntStream.range(0, 200).parallel().forEach(seed -> assertKernelsAgree(37, 5, 700, seed));
  }

  @ParameterizedTest
  @CsvSource({
    "--add-modules=jdk.incubator.vector, vector",
    "--add-modules=jdk.incubator.vector -XX:MaxVectorSize=32, vector",
    "--add-modules=jdk.incubator.vector -XX:MaxVectorSize=16, vector (128 bits)",
    "--add-modules=jdk.incubator.vector -XX:MaxVectorSize=8, portable",
    "--add-modules=jdk.incubator.vector -XX:TieredStopAtLevel=1, portable",
    "--add-modules=jdk.incubator.vector -Devencast.kernel=portable, portable",
    "-Dno.vector.module, portable"
  })
  void picksAKernelThatSuitsTheJvm(String options, String kernel) throws Exception {
    assertThat(outputOf(options, Child.class))
        .contains("expected " + kernel, "runs " + kernel, "parity 872e1a");
  }

  private static String outputOf(String options, Class<?> main, String... args) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of(options.split(" ", -1)));
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    command.addAll(List.of(args));
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    try {
      return new String(process.getInputStream().readAllBytes(), UTF_8);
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
