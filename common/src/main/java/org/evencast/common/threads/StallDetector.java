package org.evencast.common.threads;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether one thread is stuck, with no help from the work that it does.
 *
 * <p>A thread that waits for work, a timer or another thread is {@code WAITING} to the JVM. One
 * that is inside a system call is {@code RUNNABLE}, and while that call hangs it uses no processor
 * time at all. Work that is long and moving, such as hashing a huge file from a slow disk, always
 * uses some. So a thread is stuck if it has been runnable and has used none for a while.
 */
final class StallDetector {
  /** Looks come a second apart, and a flush on a busy disk may well take several seconds. */
  static final int PATIENT_LOOKS = 10;

  /** Calls that wait for the network. They are idle, or have time limits of their own. */
  private static final Pattern NETWORK =
      Pattern.compile("(java\\.net|io\\.netty)\\..*|sun\\.nio\\.ch\\.(?!.*File).*");

  /** The method of {@code Linux} that waits for inotify, which is being idle too. */
  private static final String AWAITS_EVENTS = "awaitReadable";

  private static final long AT_REST = -1;

  /** Keeps the management classes from loading while a daemon starts. */
  private static final class Jvm {
    static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

    private Jvm() {}
  }

  final String name;

  private final Thread thread;
  private final SystemCall systemCall;
  private final @Nullable LongSupplier pulse;
  private long progress = AT_REST;
  private int stillLooks;
  private Optional<String> verdict = Optional.empty();

  private StallDetector(
      String name, Thread thread, SystemCall systemCall, @Nullable LongSupplier pulse) {
    this.name = name;
    this.thread = thread;
    this.systemCall = systemCall;
    this.pulse = pulse;
  }

  static StallDetector ofThisThread(String name) {
    return new StallDetector(name, Thread.currentThread(), SystemCall.ofThisThread(), null);
  }

  StallDetector withPulse(LongSupplier pulse) {
    return new StallDetector(name, thread, systemCall, pulse);
  }

  /** Returns how the thread is stuck, if it is. */
  Optional<String> look() {
    long now = pulse != null ? pulse.getAsLong() : processorNs();
    if (now == AT_REST || now != progress) {
      progress = now;
      stillLooks = 0;
      verdict = Optional.empty();
    } else if (++stillLooks == PATIENT_LOOKS) {
      verdict = diagnose(); // Only once, because it pauses the JVM for a moment.
    }
    return verdict;
  }

  /** A JVM that does not measure the time gives -1 too, and so raises no alarm. */
  private long processorNs() {
    Thread.State state = thread.getState();
    return (state == Thread.State.RUNNABLE || state == Thread.State.BLOCKED)
            && Jvm.THREADS.isThreadCpuTimeSupported()
        ? Jvm.THREADS.getThreadCpuTime(thread.getId())
        : AT_REST;
  }

  private Optional<String> diagnose() {
    StackTraceElement[] stack = thread.getStackTrace();
    if (stack.length == 0
        || Arrays.stream(stack).anyMatch(frame -> frame.getMethodName().equals(AWAITS_EVENTS))) {
      return Optional.empty();
    }
    String stuck = "stuck for over " + PATIENT_LOOKS + " s in " + ownCode(stack);
    if (thread.getState() == Thread.State.BLOCKED) {
      // Short of a deadlock, the lock's holder is either working or is itself reported as stuck.
      return isDeadlocked()
          ? Optional.of(stuck + ", in a deadlock; restart the daemon")
          : Optional.of(stuck + ", waiting for a lock").filter(reason -> pulse != null);
    }
    boolean inKernel = stack[0].isNativeMethod() && thread.getState() == Thread.State.RUNNABLE;
    if (inKernel && !NETWORK.matcher(stack[0].getClassName()).matches()) {
      String disk = systemCall.file().map(file -> "the disk that holds " + file).orElse("a disk");
      return Optional.of(stuck + ", waiting for " + disk);
    }
    return inKernel && pulse == null ? Optional.empty() : Optional.of(stuck);
  }

  private boolean isDeadlocked() {
    long[] ids = Jvm.THREADS.findMonitorDeadlockedThreads();
    return ids != null && Arrays.stream(ids).anyMatch(id -> id == thread.getId());
  }

  /** The innermost method that is Evencast's, as in "Mover.rename". */
  private static String ownCode(StackTraceElement[] stack) {
    StackTraceElement frame =
        Arrays.stream(stack)
            .filter(each -> each.getClassName().startsWith("org.evencast."))
            .findFirst()
            .orElse(stack[0]);
    String type = frame.getClassName();
    return type.substring(type.lastIndexOf('.') + 1) + "." + frame.getMethodName();
  }
}
