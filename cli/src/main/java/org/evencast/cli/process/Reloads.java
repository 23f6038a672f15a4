package org.evencast.cli.process;

import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.evencast.common.files.DiskErrors;
import org.evencast.common.threads.Threads;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Has a daemon read its configuration again, on SIGHUP or when {@code evencast reload} leaves a
 * request in its state directory. So a reload takes the right to signal it, or to write there.
 */
public final class Reloads implements AutoCloseable {
  /** The answer when all went well. */
  public static final String APPLIED = "The configuration is applied.";

  private static final Logger LOG = LoggerFactory.getLogger(Reloads.class);
  private static final String DIRECTORY = "reload";
  private static final String REQUEST = ".request";
  private static final String ANSWER = ".answer";
  private static final long LOOK_MS = 500;
  private static final Duration PICK_UP = Duration.ofSeconds(10);
  private static final Duration APPLY = Duration.ofSeconds(60);

  /** Reads and applies the configuration. */
  public interface Action {
    /** If it throws, nothing has changed. */
    void apply() throws IOException;
  }

  private final Semaphore signals;
  private final Path directory;
  private final Action action;
  private final AutoCloseable daemon;
  private boolean closed;

  /** Watches over a daemon, and closes it when it is closed itself. */
  public Reloads(Semaphore signals, Path state, Action action, AutoCloseable daemon) {
    this.signals = signals;
    this.directory = state.resolve(DIRECTORY);
    this.action = action;
    this.daemon = daemon;
    Threads.daemon("reload", this::watch).start();
  }

  /** From now on SIGHUP gives a permit, and no longer stops the process. */
  public static Semaphore hangUps() {
    Semaphore signals = new Semaphore(0);
    onHangUp(signals::release);
    return signals;
  }

  /** From now on SIGHUP runs this, and no longer stops the process. */
  public static void onHangUp(Runnable action) {
    try {
      // By reflection, because javac's warning about sun.misc.Signal cannot be suppressed.
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handler = Class.forName("sun.misc.SignalHandler");
      MethodHandle run =
          MethodHandles.lookup()
              .findVirtual(Runnable.class, "run", MethodType.methodType(void.class))
              .bindTo(action);
      signal
          .getMethod("handle", signal, handler)
          .invoke(
              null,
              signal.getConstructor(String.class).newInstance("HUP"),
              MethodHandleProxies.asInterfaceInstance(
                  handler, MethodHandles.dropArguments(run, 0, signal)));
    } catch (ReflectiveOperationException e) {
      LOG.warn("SIGHUP cannot be caught here, so it would stop the daemon");
    }
  }

  /** Asks the daemon of a state directory to reload, and returns its answer. */
  public static String request(Path state) throws IOException, InterruptedException {
    Path request = state.resolve(DIRECTORY).resolve(UUID.randomUUID() + REQUEST);
    Path answer = answerTo(request);
    String absent = "No daemon answers in " + state + "; is it running, and with this 'state'?";
    if (Files.notExists(state.resolve(DIRECTORY))) {
      throw new IOException(absent);
    }
    try {
      Files.createFile(request);
    } catch (IOException e) {
      throw new IOException("Cannot ask for a reload: " + DiskErrors.describe(request, e), e);
    }
    try {
      for (long startNs = System.nanoTime(); Files.notExists(answer); Thread.sleep(20)) {
        Duration limit = Files.exists(request) ? PICK_UP : APPLY;
        if (System.nanoTime() - startNs > limit.toNanos()) {
          throw new IOException(absent);
        }
      }
      return Files.readString(answer);
    } finally {
      Files.deleteIfExists(request);
      Files.deleteIfExists(answer);
    }
  }

  @Override
  public synchronized void close() throws Exception {
    closed = true;
    signals.release();
    daemon.close();
  }

  private void watch() {
    try {
      boolean signalled = false;
      while (look(signalled)) {
        signalled = signals.tryAcquire(LOOK_MS, TimeUnit.MILLISECONDS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private synchronized boolean look(boolean signalled) {
    if (closed) {
      return false;
    }
    if (signalled) {
      signals.drainPermits();
      reload();
    }
    try {
      answerRequests();
    } catch (IOException e) {
      LOG.debug("Cannot answer a request to reload", e);
    }
    return true;
  }

  private void answerRequests() throws IOException {
    if (!Files.isDirectory(directory)) {
      Files.createDirectory(directory);
    }
    try (DirectoryStream<Path> requests =
        Files.newDirectoryStream(directory, path -> path.toString().endsWith(REQUEST))) {
      for (Path request : requests) {
        Files.delete(request);
        Path draft = Files.writeString(directory.resolve("draft"), reload());
        Files.move(draft, answerTo(request), StandardCopyOption.ATOMIC_MOVE);
      }
    }
  }

  private String reload() {
    try {
      action.apply();
      LOG.info(APPLIED);
      return APPLIED;
    } catch (IOException | IllegalArgumentException e) {
      LOG.error("Nothing was reloaded: {}", e.getMessage());
      return "Nothing was reloaded: " + e.getMessage();
    }
  }

  private static Path answerTo(Path request) {
    return request.resolveSibling(request.getFileName().toString().replace(REQUEST, ANSWER));
  }
}
