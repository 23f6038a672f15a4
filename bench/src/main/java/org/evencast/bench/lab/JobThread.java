package org.evencast.bench.lab;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A thread of a job, as {@code /proc} shows it. It may end at any moment.
 *
 * @param pool its name without a trailing number, which the threads of a pool share
 */
public record JobThread(Path directory, String pool) {
  private static final Pattern SWITCHES =
      Pattern.compile(
          "voluntary_ctxt_switches:\\s+(\\d+)\\s+nonvoluntary_ctxt_switches:\\s+(\\d+)");

  public static List<JobThread> of(Job job) {
    return LabException.attempt(
        () -> {
          try (Stream<Path> tasks = Files.list(Path.of("/proc/" + job.pid() + "/task"))) {
            return tasks
                .map(task -> new JobThread(task, read(task, "comm").replaceAll("[-#\\d\\s]+$", "")))
                .toList();
          }
        });
  }

  /**
   * What the scheduler knows of a thread at one moment.
   *
   * @param cpuNs its time on a core so far, in the kernel too
   * @param runnable whether it is on a core, or waits for nothing but a core
   * @param sleeps how often it has left a core of its own accord
   */
  public record State(long cpuNs, boolean runnable, boolean onCore, long sleeps) {}

  /** Empty once it has ended. */
  public Optional<State> state() {
    // Time on a core, time waiting for one, and how often it got one.
    List<String> times = List.of(read(directory, "schedstat").strip().split(" "));
    String status = read(directory, "status");
    Matcher switches = SWITCHES.matcher(status);
    if (times.size() < 3 || !switches.find()) {
      return Optional.empty();
    }
    long sleeps = Long.parseLong(switches.group(1));
    long departures = sleeps + Long.parseLong(switches.group(2));
    return Optional.of(
        new State(
            Long.parseLong(times.get(0)),
            status.contains("State:\tR"),
            Long.parseLong(times.get(2)) > departures,
            sleeps));
  }

  private static String read(Path task, String file) {
    try {
      return Files.readString(task.resolve(file));
    } catch (IOException justEnded) {
      return "";
    }
  }
}
