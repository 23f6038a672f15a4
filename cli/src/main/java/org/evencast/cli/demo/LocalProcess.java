package org.evencast.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A child process, whose output goes to a log. */
public final class LocalProcess {
  private static final Duration PATIENCE = Duration.ofMinutes(1);
  private static final Duration STOP_LIMIT = Duration.ofSeconds(10);
  private static final Duration POLL = Duration.ofMillis(20);
  private static final int TAIL_LINES = 12;

  private final Process process;
  private final Path log;

  /** It inherits no setting of PostgreSQL, MinIO or AWS, and no proxy, which could lead outside. */
  LocalProcess(List<String> command, Map<String, String> environment, Path log) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(new File("/"))
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    builder
        .environment()
        .keySet()
        .removeIf(name -> name.matches("(PG|MINIO_|AWS_).*|(?i).*_proxy"));
    builder.environment().putAll(environment);
    this.log = log;
    process = builder.start();
    process.getOutputStream().close();
  }

  /** The first program of this name on the PATH. */
  static Optional<Path> onPath(String name) {
    return Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator))
        .map(directory -> Path.of(directory, name).toAbsolutePath())
        .filter(program -> Files.isRegularFile(program) && Files.isExecutable(program))
        .findFirst();
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  /** Stops it and its children where they are, as if their host hung. */
  public void pause() throws IOException {
    signal("STOP", family());
  }

  public void resume() throws IOException {
    signal("CONT", family());
  }

  /** Ends it and its children with no warning, and waits. */
  public void kill() throws IOException {
    family().forEach(ProcessHandle::destroyForcibly);
    endsWithin(STOP_LIMIT);
  }

  public ProcessHandle handle() {
    return process.toHandle();
  }

  /** Asks it to end with this signal, even if it is paused, and kills it if it does not. */
  void stop(String signal) throws IOException {
    if (isAlive()) {
      signal(signal, List.of(process.toHandle()));
      resume();
      if (!endsWithin(STOP_LIMIT)) {
        kill();
      }
    }
  }

  String output() throws IOException {
    return new String(Files.readAllBytes(log), UTF_8);
  }

  /** Waits until it has printed this text. It is killed if it does not. */
  void awaitOutput(String text) throws IOException {
    long startNs = System.nanoTime();
    while (!output().contains(text)) {
      if (endsWithin(POLL) || System.nanoTime() - startNs > PATIENCE.toNanos()) {
        throw failure("did not start");
      }
    }
  }

  /** Waits for it to end with status 0, and returns what it printed. */
  String awaitSuccess() throws IOException {
    if (!endsWithin(PATIENCE) || process.exitValue() != 0) {
      throw failure("failed");
    }
    return output();
  }

  private IOException failure(String what) throws IOException {
    kill();
    List<String> lines = output().lines().toList();
    List<String> tail = lines.subList(Math.max(0, lines.size() - TAIL_LINES), lines.size());
    String name = log.getFileName().toString().replace(".log", "");
    return new IOException(name + " " + what + ":\n" + String.join("\n", tail));
  }

  private List<ProcessHandle> family() {
    return isAlive()
        ? Stream.concat(Stream.of(process.toHandle()), process.descendants()).toList()
        : List.of();
  }

  private boolean endsWithin(Duration limit) throws InterruptedIOException {
    return endsWithin(process, limit);
  }

  private static boolean endsWithin(Process process, Duration limit) throws InterruptedIOException {
    try {
      return process.waitFor(limit.toNanos(), TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted while waiting for a process");
    }
  }

  /** One that has just ended is no error. */
  private static void signal(String name, List<ProcessHandle> targets) throws IOException {
    List<String> command = new ArrayList<>(List.of("sh", "-c", "kill -s \"$@\"", "sh", name));
    targets.forEach(target -> command.add(Long.toString(target.pid())));
    endsWithin(
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.DISCARD).start(),
        PATIENCE);
  }
}
