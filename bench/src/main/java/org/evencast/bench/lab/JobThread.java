package org.evencast.bench.lab;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Stream;

/**
 * A thread of a job, as {@code /proc} shows it. It may end at any moment.
 *
 * @param pool its name without a trailing number, which the threads of a pool share
 */
public record JobThread(Path directory, String pool) {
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

  /** Its time on a core so far, in the kernel too. Empty once it has ended. */
  public OptionalLong cpuNs() {
    String line = read(directory, "schedstat");
    return line.isEmpty()
        ? OptionalLong.empty()
        : OptionalLong.of(Long.parseLong(line.substring(0, line.indexOf(' '))));
  }

  /** Whether it has work now: it is on a core, or waits for nothing but a core. */
  public boolean isRunnable() {
    String line = read(directory, "stat");
    return line.startsWith(") R", line.lastIndexOf(')'));
  }

  private static String read(Path task, String file) {
    try {
      return Files.readString(task.resolve(file));
    } catch (IOException justEnded) {
      return "";
    }
  }
}
