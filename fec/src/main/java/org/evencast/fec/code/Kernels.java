package org.evencast.fec.code;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Chooses the kernel that runs. Until it is compiled the vector kernel is far slower than the
 * portable one, so it takes over only after a background thread has warmed it up.
 */
final class Kernels {
  /** About 0.1 s of portable coding. A process that codes less never pays for a warm-up. */
  private static final long PRODUCTS_BEFORE_WARM_UP = 100_000_000;

  private static final long WARM_UP_WAIT_SECONDS = 3;

  private static final Kernel PORTABLE = new PortableKernel();
  private static final AtomicLong coldProducts = new AtomicLong();
  private static final AtomicBoolean started = new AtomicBoolean();
  private static final CountDownLatch settled = new CountDownLatch(1);
  private static volatile Kernel current = PORTABLE;

  private Kernels() {}

  /** Returns the kernel for a job of this many byte multiplications. */
  static Kernel forWork(long products) {
    if (!started.get() && coldProducts.addAndGet(products) >= PRODUCTS_BEFORE_WARM_UP) {
      startWarmUp();
    }
    return current;
  }

  /** Names the kernel that runs, or is expected to once warm. */
  static String name() {
    return settled.getCount() == 0
        ? current.name()
        : VectorSupport.kernel().orElse(PORTABLE).name();
  }

  /** Returns whether the choice is final. If not, the warm-up goes on in the background. */
  static boolean warmUp() {
    startWarmUp();
    try {
      return settled.await(WARM_UP_WAIT_SECONDS, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  private static void startWarmUp() {
    if (started.compareAndSet(false, true)) {
      Thread thread = new Thread(Kernels::settle, "fec-warm-up");
      thread.setDaemon(true);
      thread.start();
    }
  }

  private static void settle() {
    try {
      VectorSupport.kernel().filter(VectorSupport::getsCompiled).ifPresent(warm -> current = warm);
    } finally {
      settled.countDown();
    }
  }
}
