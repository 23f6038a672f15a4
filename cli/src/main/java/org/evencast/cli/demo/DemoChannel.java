package org.evencast.cli.demo;

import java.util.Locale;
import java.util.stream.Stream;
import org.evencast.probe.workload.WorkloadFile;

/** The demo's channels, the most urgent first. A file goes to the first that takes its size. */
enum DemoChannel {
  BULLETINS(10_000, 2),
  IMAGES(5_000_000, 1),
  ARCHIVES(Long.MAX_VALUE, 0);

  final long largest;
  final int priority;

  DemoChannel(long largest, int priority) {
    this.largest = largest;
    this.priority = priority;
  }

  static DemoChannel of(WorkloadFile file) {
    return Stream.of(values()).filter(c -> file.size() <= c.largest).findFirst().orElseThrow();
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
