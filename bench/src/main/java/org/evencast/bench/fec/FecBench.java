package org.evencast.bench.fec;

import com.sun.management.ThreadMXBean;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.evencast.bench.report.Findings;
import org.evencast.bench.report.Samples;
import org.evencast.fec.code.ReedSolomon;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/**
 * Prints the speed of encoding and decoding beside JavaReedSolomon's and ISA-L's, in about five
 * seconds a shape. Start the JVM with {@code --add-modules=jdk.incubator.vector}.
 *
 * <p>A virtual machine's speed can halve from one second to the next. So the coders take short
 * turns in this JVM rather than a fork each, and a ratio is the median of each round's ratio.
 */
public final class FecBench {
  private static final double TARGET_OVER_ISA_L = 0.85;
  private static final int WARM_UP_ROUNDS = 3;
  private static final int ROUNDS = 15;
  private static final int ALLOCATION_CALLS = 1_000;
  private static final String ROW = "%-7s %-7s %9s %16s %6s %6s %6s %22s%n";

  private FecBench() {}

  /**
   * Measures shapes such as {@code 128+4}, a block's source and parity symbols. It prints a table,
   * and returns the ratios to ISA-L beside their target.
   */
  public static Findings run(List<String> shapes, PrintStream out) throws RunnerException {
    List<Workload> workloads = shapes.stream().map(Workload::new).toList();
    ReedSolomon.warmUp();
    out.printf(
        Locale.ROOT,
        "Java %s, kernel %s, symbols of %d bytes. Median MB/s of source data on one core.%n",
        Runtime.version(),
        ReedSolomon.kernelName(),
        Workload.SYMBOL_SIZE);
    boolean hasIsaL = IsaL.isInstalled();
    if (!hasIsaL) {
      out.println("ISA-L is left out: install libisal-dev to compare with it.");
    }
    out.printf(
        ROW,
        "shape",
        "work",
        "Evencast",
        "JavaReedSolomon",
        "ratio",
        "ISA-L",
        "ratio",
        "bytes allocated a call");
    Findings findings = new Findings();
    for (Workload work : workloads) {
      compare(work, hasIsaL, out, findings);
    }
    return findings;
  }

  private static void compare(Workload work, boolean hasIsaL, PrintStream out, Findings findings)
      throws RunnerException {
    double[] java = new double[ROUNDS];
    double[] encode = new double[ROUNDS];
    double[] intel = new double[hasIsaL ? ROUNDS : 0];
    double[] decode = new double[ROUNDS];
    for (int round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
      int slot = Math.max(round, 0);
      java[slot] = megabytesPerSecond(Coders.JavaReedSolomon.class, work);
      encode[slot] = megabytesPerSecond(Coders.Encode.class, work);
      if (hasIsaL) {
        intel[slot] = megabytesPerSecond(Coders.Intel.class, work);
      }
      decode[slot] = megabytesPerSecond(Coders.Decode.class, work);
    }
    Coders.Encode encoder = new Coders.Encode();
    encoder.shape = work.shape;
    encoder.setUp();
    Coders.Decode decoder = new Coders.Decode();
    decoder.shape = work.shape;
    decoder.setUp();
    Peers peers = new Peers(work.shape, java, intel);
    peers.printBeside("encode", encode, bytesAllocatedPerCall(encoder), out);
    peers.printBeside("decode", decode, bytesAllocatedPerCall(decoder), out);
    peers.judge("encode", encode, findings);
    peers.judge("decode", decode, findings);
  }

  private static double megabytesPerSecond(Class<?> coder, Workload work) throws RunnerException {
    Options options =
        new OptionsBuilder()
            .include(Pattern.quote(coder.getCanonicalName() + ".run"))
            .param("shape", work.shape)
            .forks(0)
            .warmupIterations(1)
            .warmupTime(TimeValue.milliseconds(10))
            .measurementIterations(1)
            .measurementTime(TimeValue.milliseconds(40))
            .shouldFailOnError(true)
            .verbosity(VerboseMode.SILENT)
            .build();
    return new Runner(options).runSingle().getPrimaryResult().getScore() * work.source.length / 1e6;
  }

  private static double bytesAllocatedPerCall(Runnable coder) {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    coder.run(); // Makes this thread's scratch space.
    long before = threads.getCurrentThreadAllocatedBytes();
    for (int i = 0; i < ALLOCATION_CALLS; i++) {
      coder.run();
    }
    return (double) (threads.getCurrentThreadAllocatedBytes() - before) / ALLOCATION_CALLS;
  }

  /** The peers' speeds in each round. ISA-L's are empty if it is not installed. */
  private static final class Peers {
    private final String shape;
    private final double[] java;
    private final double[] intel;

    Peers(String shape, double[] java, double[] intel) {
      this.shape = shape;
      this.java = java;
      this.intel = intel;
    }

    void printBeside(String work, double[] ours, double allocated, PrintStream out) {
      out.printf(
          ROW,
          shape,
          work,
          median("%.0f", ours),
          median("%.0f", java),
          median("%.1f", ratios(ours, java)),
          median("%.0f", intel),
          median("%.2f", ratios(ours, intel)),
          String.format(Locale.ROOT, "%.1f", allocated));
    }

    /** Without ISA-L there is no ratio, and so the target is not met. */
    void judge(String work, double[] ours, Findings findings) {
      double ratio = Samples.median(Arrays.stream(ratios(ours, intel)));
      findings.atLeast(shape + " " + work + ": speed over ISA-L", ratio, TARGET_OVER_ISA_L);
    }

    private static double[] ratios(double[] ours, double[] peer) {
      return IntStream.range(0, peer.length).mapToDouble(i -> ours[i] / peer[i]).toArray();
    }

    private static String median(String format, double[] values) {
      double[] sorted = Arrays.stream(values).sorted().toArray();
      return sorted.length == 0
          ? "-"
          : String.format(Locale.ROOT, format, sorted[sorted.length / 2]);
    }
  }
}
