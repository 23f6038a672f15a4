package org.evencast.fec.code;

import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Finds out whether this JVM and CPU turn the vector kernel into vector instructions. */
final class VectorSupport {
  /** Enough calls to get the kernel queued for compiling. After them the CPU is the compiler's. */
  private static final int BUSY_PASSES = 50;

  private static final long PAUSE_NS = TimeUnit.MILLISECONDS.toNanos(10);

  /** A minute or more, far longer than compiling takes on an overloaded machine. */
  private static final int MAX_PASSES = 6_000;

  private static final int MIN_VECTOR_BYTES = 16;
  private static final int WIDE_VECTOR_BYTES = 64;

  private VectorSupport() {}

  /**
   * Returns the vector kernel, still cold, unless it is turned off or is sure to be emulated. It is
   * the widest that the JVM allows. The widths cannot be tried in turn: once JDK 17 has run one, it
   * compiles the other to code that allocates, at half the speed.
   */
  static Optional<Kernel> kernel() {
    if ("portable".equalsIgnoreCase(System.getProperty("evencast.kernel"))
        || !hasVectorApi()
        || ModuleLayer.boot().findModule("jdk.management").isEmpty()
        || !hasVectorCompiler()) {
      return Optional.empty();
    }
    HotSpotDiagnosticMXBean vm = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
    boolean wide = number(vm, "MaxVectorSize") >= WIDE_VECTOR_BYTES;
    return load(wide ? "WideVectorKernel" : "NarrowVectorKernel");
  }

  static Optional<Kernel> load(String name) {
    try {
      // By name, so that the rest of the module compiles and loads without the Vector API.
      Class<?> type = Class.forName("org.evencast.fec.code." + name);
      return Optional.of(type.asSubclass(Kernel.class).getDeclaredConstructor().newInstance());
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("this build lacks the vector kernel", e);
    } catch (LinkageError e) {
      return Optional.empty(); // A later JDK may change the incubating API.
    }
  }

  /** Asks for a class, because the command loads the module after the boot layer is fixed. */
  private static boolean hasVectorApi() {
    try {
      Class.forName("jdk.incubator.vector.ByteVector", false, VectorSupport.class.getClassLoader());
      return true;
    } catch (ClassNotFoundException e) {
      return false;
    }
  }

  /**
   * Runs the kernel until it is compiled, and returns false if that never happens. Interpreted or
   * emulated vectors are objects, so the sign is that allocation stops: unlike a timing, that holds
   * under any load.
   */
  static boolean getsCompiled(Kernel kernel) {
    if (!(ManagementFactory.getThreadMXBean() instanceof ThreadMXBean threads)
        || !threads.isThreadAllocatedMemorySupported()
        || !threads.isThreadAllocatedMemoryEnabled()) {
      return false;
    }
    // Long and short blocks, and a ragged size, so that the compiler has seen every path.
    int[] blockLengths = {1, 6, 31, 48};
    int symbolSize = 300;
    byte[][] matrix = new byte[3][Interpolation.POINTS];
    Random random = new Random(0);
    for (byte[] row : matrix) {
      random.nextBytes(row);
    }
    byte[] in = new byte[blockLengths[blockLengths.length - 1] * symbolSize];
    byte[] out = new byte[matrix.length * symbolSize];
    for (int pass = 0; pass < MAX_PASSES; pass++) {
      long before = threads.getCurrentThreadAllocatedBytes();
      for (int k : blockLengths) {
        kernel.multiply(matrix, matrix.length, k, symbolSize, in, 0, out, 0);
      }
      if (threads.getCurrentThreadAllocatedBytes() == before) {
        return true;
      }
      if (pass >= BUSY_PASSES) {
        LockSupport.parkNanos(PAUSE_NS);
      }
    }
    return false;
  }

  private static boolean hasVectorCompiler() {
    try {
      HotSpotDiagnosticMXBean vm =
          ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
      boolean x86 = "amd64".equals(System.getProperty("os.arch"));
      return vm != null
          && vm.getVMOption("UseCompiler").getValue().equals("true")
          && number(vm, "TieredStopAtLevel") >= 4
          && number(vm, "MaxVectorSize") >= MIN_VECTOR_BYTES
          && (!x86 || number(vm, "UseSSE") >= 4);
    } catch (IllegalArgumentException e) {
      return false; // No such option: not HotSpot with its optimising compiler.
    }
  }

  private static int number(HotSpotDiagnosticMXBean vm, String option) {
    return Integer.parseInt(vm.getVMOption(option).getValue());
  }
}
