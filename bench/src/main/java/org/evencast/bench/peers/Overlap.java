package org.evencast.bench.peers;

import static java.util.stream.Collectors.groupingBy;

import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import org.evencast.bench.cases.Offer;
import org.evencast.bench.lab.Job;
import org.evencast.bench.lab.JobThread;
import org.evencast.bench.lab.Lab;

/**
 * Finds out whether the threads of a pool work side by side or only take turns, which their CPU
 * times cannot tell. It samples which are in the midst of work, on a core or pushed off one.
 */
final class Overlap {
  private static final Duration BETWEEN_SAMPLES = Duration.ofMillis(2);
  private static final JobThread.State ENDED = new JobThread.State(0, false, false, -1);

  private final Map<String, List<JobThread>> pools;
  private final Map<String, Integer> samplesWithOne = new HashMap<>();
  private final Map<String, Integer> samplesWithMore = new HashMap<>();
  private final Map<JobThread, JobThread.State> lastSeen = new HashMap<>();
  private final Set<JobThread> working = new HashSet<>();

  private Overlap(Job job) {
    pools = JobThread.of(job).stream().collect(groupingBy(JobThread::pool));
  }

  /** Watches each job while some work is done. That takes CPU, so the work must not be timed. */
  static List<Overlap> during(List<Job> jobs, Runnable work) {
    List<Overlap> overlaps = jobs.stream().map(Overlap::new).toList();
    CompletableFuture<?> done = Offer.inBackground(Executors.callable(work));
    while (!done.isDone()) {
      overlaps.forEach(Overlap::sample);
      Lab.pause(BETWEEN_SAMPLES);
    }
    done.join();
    return overlaps;
  }

  /** Of the time in which a pool had work, the share in which several of its threads had. */
  double share(String pool) {
    double more = samplesWithMore.getOrDefault(pool, 0);
    return more / Math.max(1, more + samplesWithOne.getOrDefault(pool, 0));
  }

  private void sample() {
    pools.forEach(
        (pool, threads) -> {
          long busy = threads.size() == 1 ? 0 : threads.stream().filter(this::isWorking).count();
          if (busy > 0) {
            (busy == 1 ? samplesWithOne : samplesWithMore).merge(pool, 1, Integer::sum);
          }
        });
  }

  /**
   * A pool also wakes threads that then find nothing to do, and on full cores they stay runnable
   * for long. So a runnable thread counts only once it has run since it last slept.
   */
  private boolean isWorking(JobThread thread) {
    JobThread.State now = thread.state().orElse(ENDED);
    JobThread.State before = Objects.requireNonNullElse(lastSeen.put(thread, now), ENDED);
    boolean hadRun = working.remove(thread) || now.cpuNs() > before.cpuNs();
    if (now.runnable() && (now.onCore() || (hadRun && now.sleeps() == before.sleeps()))) {
      working.add(thread);
    }
    return working.contains(thread);
  }
}
