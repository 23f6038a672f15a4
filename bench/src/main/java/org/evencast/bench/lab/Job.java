package org.evencast.bench.lab;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.evencast.bench.lab.LabException.attempt;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A process on a host. Its standard output and error go to one log. */
public final class Job {
  private static final int MILLIS_PER_TICK = 10; // USER_HZ is 100 on every Linux port in use.
  private static final int TAIL_LINES = 12;

  private final Lab lab;
  private final Path log;
  private final Process process;

  Job(Lab lab, ProcessBuilder builder, Path log) {
    this.lab = lab;
    this.log = log;
    this.process = attempt(builder.redirectErrorStream(true).redirectOutput(log.toFile())::start);
  }

  public long pid() {
    return process.pid();
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  /** All that it has printed. */
  public String log() {
    return new String(attempt(() -> Files.readAllBytes(log)), UTF_8);
  }

  /** Waits for a line in which this regular expression is found, and returns it. */
  public String awaitLine(String regex) {
    Pattern pattern = Pattern.compile(regex);
    lab.await(
        "\"" + regex + "\" in " + log.getFileName(), () -> !isAlive() || find(pattern).isPresent());
    return find(pattern)
        .orElseThrow(() -> new LabException("ended without \"" + regex + "\": " + this));
  }

  /** Waits for it to end, and returns its exit status. */
  public int awaitExit() {
    lab.await("the end of " + log.getFileName(), () -> !isAlive());
    return process.exitValue();
  }

  /** Waits for it to end with status 0, and returns what it printed. */
  public String awaitSuccess() {
    if (awaitExit() != 0) {
      throw new LabException("failed: " + this);
    }
    return log();
  }

  /** Sends SIGTERM, waits, and returns the exit status. */
  public int stop() {
    process.destroy();
    return awaitExit();
  }

  /** Sends SIGKILL to it and its children, and waits. */
  public void kill() {
    family().toList().forEach(ProcessHandle::destroyForcibly);
    awaitExit();
  }

  /** Sends a signal such as {@code STOP}, {@code CONT} or {@code HUP}. */
  public void signal(String name) {
    ProcessBuilder kill = new ProcessBuilder("sh", "-c", "kill -s " + name + " " + pid());
    if (!isAlive() || attempt(() -> kill.start().waitFor()) != 0) {
      throw new LabException("cannot signal " + this);
    }
  }

  /** User and system time so far, its children's included. It must still be running. */
  public Duration cpuTime() {
    if (!isAlive()) {
      throw new LabException("cannot read the CPU time of " + this);
    }
    return cpuTimeOf(process.toHandle());
  }

  /** The same for a process that the lab did not start itself. */
  public static Duration cpuTimeOf(ProcessHandle process) {
    long ticks = ticks(process) + process.descendants().mapToLong(Job::ticks).sum();
    return Duration.ofMillis(MILLIS_PER_TICK * ticks);
  }

  public long residentBytes() {
    return status("VmRSS") * 1024;
  }

  public long peakResidentBytes() {
    return status("VmHWM") * 1024;
  }

  public int openFiles() {
    return attempt(
        () -> {
          try (Stream<Path> open = Files.list(proc(pid(), "fd"))) {
            return (int) open.count();
          }
        });
  }

  /** Where its log is, whether it runs, and its last lines. */
  @Override
  public String toString() {
    List<String> lines = log().lines().toList();
    return "== %s (%s)%n%s"
        .formatted(
            log,
            isAlive() ? "running" : "exit status " + process.exitValue(),
            String.join("\n", lines.subList(Math.max(0, lines.size() - TAIL_LINES), lines.size())));
  }

  /** Sends SIGKILL to it alone, and returns at once. */
  void sendKill() {
    process.toHandle().destroyForcibly();
  }

  private Optional<String> find(Pattern pattern) {
    return log().lines().filter(pattern.asPredicate()).findFirst();
  }

  private Stream<ProcessHandle> family() {
    return isAlive()
        ? Stream.concat(Stream.of(process.toHandle()), process.descendants())
        : Stream.empty();
  }

  private static long ticks(ProcessHandle process) {
    try {
      String stat = Files.readString(proc(process.pid(), "stat"));
      // Fields 14 to 17 of proc(5): its own times, and those of the children that it has reaped.
      return Stream.of(stat.substring(stat.lastIndexOf(')') + 2).split(" "))
          .skip(11)
          .limit(4)
          .mapToLong(Long::parseLong)
          .sum();
    } catch (IOException justEnded) {
      return 0;
    }
  }

  private long status(String key) {
    return attempt(() -> Files.readAllLines(proc(pid(), "status"))).stream()
        .filter(line -> line.startsWith(key + ":"))
        .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
        .findFirst()
        .orElseThrow();
  }

  private static Path proc(long pid, String file) {
    return Path.of("/proc", Long.toString(pid), file);
  }
}
