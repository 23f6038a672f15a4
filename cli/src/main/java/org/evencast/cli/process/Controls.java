package org.evencast.cli.process;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.evencast.cli.process.ControlRequest.Answer;
import org.evencast.common.threads.Threads;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.ExitCode;

/** Carries out a daemon's {@link ControlRequest}s, one at a time. SIGHUP asks for a reload. */
public final class Controls implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Controls.class);
  private static final long LOOK_MS = 250;

  /** Carries out one kind of request. */
  public interface Handler {
    Answer handle(List<String> arguments) throws IOException, InterruptedException;
  }

  private final Semaphore signals;
  private final @Nullable Path directory;
  private final Map<String, Handler> handlers;
  private final AutoCloseable daemon;
  private volatile boolean closed;

  /**
   * Watches over a daemon, and closes it when it is closed itself.
   *
   * @param state null for a daemon that takes SIGHUP alone
   * @param handlers by action
   */
  public Controls(
      Semaphore signals,
      @Nullable Path state,
      Map<String, Handler> handlers,
      AutoCloseable daemon) {
    this.signals = signals;
    this.directory = state == null ? null : state.resolve(ControlRequest.DIRECTORY);
    this.handlers = handlers;
    this.daemon = daemon;
    Threads.daemon("control", this::watch).start();
  }

  @Override
  public void close() throws Exception {
    closed = true;
    daemon.close();
  }

  private void watch() {
    try {
      while (!closed) {
        if (directory != null) {
          answerRequests(directory);
        }
        if (signals.tryAcquire(LOOK_MS, TimeUnit.MILLISECONDS)) {
          signals.drainPermits();
          carryOut(new ControlRequest(Reload.ACTION, List.of()));
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void answerRequests(Path directory) throws InterruptedException {
    try {
      if (!Files.isDirectory(directory)) {
        Files.createDirectory(directory);
      }
      try (DirectoryStream<Path> requests =
          Files.newDirectoryStream(
              directory, path -> path.toString().endsWith(ControlRequest.SUFFIX))) {
        for (Path request : requests) {
          ControlRequest.answer(request, take(request));
        }
      }
    } catch (IOException e) {
      LOG.debug("Cannot answer a request", e);
    }
  }

  private Answer take(Path file) throws IOException, InterruptedException {
    ControlRequest request;
    try {
      request = ControlRequest.read(file);
      LOG.info(
          "User {} asks for: {} {}",
          Files.getOwner(file).getName(),
          request.action(),
          String.join(" ", request.arguments()));
    } catch (IOException e) {
      return new Answer(ExitCode.USAGE, "The daemon cannot read the request: " + e.getMessage());
    } finally {
      Files.delete(file);
    }
    return carryOut(request);
  }

  private Answer carryOut(ControlRequest request) throws InterruptedException {
    Handler handler = handlers.get(request.action());
    if (handler == null) {
      return new Answer(
          ExitCode.USAGE, "This daemon does not know the request '" + request.action() + "'");
    }
    try {
      return handler.handle(request.arguments());
    } catch (IllegalArgumentException e) {
      return new Answer(ExitCode.USAGE, String.valueOf(e.getMessage()));
    } catch (IOException | IllegalStateException e) {
      return new Answer(ExitCode.SOFTWARE, String.valueOf(e.getMessage()));
    }
  }
}
