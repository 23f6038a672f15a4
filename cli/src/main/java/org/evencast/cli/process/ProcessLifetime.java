package org.evencast.cli.process;

import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.slf4j.LoggerFactory;

/** Runs a service until it is told to stop, and ends the process with the command's own status. */
public final class ProcessLifetime {
  /** Below systemd's default of 90 s, after which it would kill the process without a word. */
  private static final int STOP_SECONDS = 60;

  private ProcessLifetime() {}

  /**
   * Starts a service, waits for SIGTERM or SIGINT and closes it. A signal that comes while it is
   * starting takes effect once it has started.
   *
   * @return 0, the exit status
   */
  public static int run(Callable<? extends AutoCloseable> start) throws Exception {
    CompletableFuture<Void> stop = stopSignal();
    AutoCloseable service = start.call();
    try (service) {
      stop.join();
    }
    return 0;
  }

  /** Completes on SIGTERM or SIGINT. The process then lives on until its command returns. */
  public static CompletableFuture<Void> stopSignal() {
    CompletableFuture<Void> stop = new CompletableFuture<>();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> holdShutdown(stop), "stop"));
    return stop;
  }

  private static void holdShutdown(CompletableFuture<Void> stop) {
    stop.complete(null);
    try {
      TimeUnit.SECONDS.sleep(STOP_SECONDS);
      LoggerFactory.getLogger(ProcessLifetime.class)
          .error("Could not stop within {} s", STOP_SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    exit(1);
  }

  /** A thread that dies has broken an invariant: better restarted than half alive. */
  public static void stopOnUncaughtExceptions() {
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, failure) -> {
          try {
            LoggerFactory.getLogger(ProcessLifetime.class)
                .error("Stopping after an internal error in {}", thread.getName(), failure);
          } finally {
            exit(1);
          }
        });
  }

  /** Flushes the log and halts: after a signal, the JVM's own exit would report 143 or 130. */
  public static void exit(int status) {
    try {
      System.out.flush();
      Logging.stop();
      NativeLibraries.remove();
    } finally {
      Runtime.getRuntime().halt(status);
    }
  }
}
