package org.evencast.bench.peers;

import java.util.HashMap;
import java.util.Map;
import java.util.stream.DoubleStream;
import org.evencast.bench.lab.Job;
import org.evencast.bench.lab.JobThread;

/** The CPU seconds of each of a process's threads. */
record ThreadTimes(Job job, Map<JobThread, Double> seconds) {
  static ThreadTimes of(Job job) {
    Map<JobThread, Double> seconds = new HashMap<>();
    for (JobThread thread : JobThread.of(job)) {
      thread.state().ifPresent(state -> seconds.put(thread, state.cpuNs() / 1e9));
    }
    return new ThreadTimes(job, seconds);
  }

  /** What the threads have used between this reading and now. */
  ThreadTimes usedSince() {
    ThreadTimes now = of(job);
    now.seconds.replaceAll((thread, total) -> total - seconds.getOrDefault(thread, 0.0));
    return now;
  }

  /** The times of one pool's threads. */
  DoubleStream in(String pool) {
    return seconds.entrySet().stream()
        .filter(entry -> entry.getKey().pool().equals(pool))
        .mapToDouble(Map.Entry::getValue);
  }
}
