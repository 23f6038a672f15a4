package org.evencast.bench.peers;

import static org.evencast.bench.lab.LabException.attempt;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.evencast.bench.lab.Capture;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Job;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.LabException;
import org.evencast.bench.lab.Nic;
import org.evencast.bench.lab.Trees;
import org.evencast.probe.flow.Flow;
import org.evencast.probe.workload.Generator;
import org.evencast.probe.workload.WorkloadFile;

/**
 * One verified run of one contender. Both clocks stop when the last file is complete at the last
 * receiver, by the time of change that the kernel gave it.
 *
 * @param seconds from the first data packet
 * @param wholeSeconds from handing the files over, so with handshakes and with all hashing
 * @param flow the sender's data packets: all of them if asked for, else the first
 * @param threads for each of the contender's daemons, what its threads used
 */
record Transfer(
    int files,
    long bytes,
    double seconds,
    double wholeSeconds,
    double cpuSeconds,
    long wireBytes,
    Flow flow,
    List<ThreadTimes> threads) {
  private static final String DATA = "udp and greater 900 and src host ";
  private static final Duration REST_CHECK = Duration.ofMillis(200);
  private static final double RESTING_CPU_SECONDS = 0.015; // One tick of the clock, but not two.
  private static final int MOST_REST_CHECKS = 15;

  static Transfer run(
      Stage stage,
      Contender contender,
      Candidate settings,
      List<WorkloadFile> files,
      boolean wholeFlow,
      Duration limit) {
    Host sender = stage.sender();
    Lab lab = sender.lab();
    Nic nic = sender.eth0();
    files.forEach(file -> attempt(() -> Generator.place(file, sender.directory())));
    List<Path> destinations = stage.receivers().stream().map(contender::destination).toList();
    List<Job> jobs = new ArrayList<>(contender.listen(files, settings));
    Capture capture =
        wholeFlow ? nic.capture(DATA + nic.ipv4()) : nic.captureFirst(DATA + nic.ipv4());
    long bytes = files.stream().mapToLong(WorkloadFile::size).sum();
    try {
      lab.warmMemory(bytes * destinations.size());
      sender.run("sync --file-system ."); // On a disk, the run must not pay for making its files.
      long sentBefore = nic.statistic("tx_bytes");
      double cpuBefore = cpuSeconds(jobs);
      List<ThreadTimes> threadsBefore = contender.daemons().stream().map(ThreadTimes::of).toList();
      Instant handedOver = Instant.now();
      jobs.addAll(contender.send(files, settings));
      destinations.forEach(destination -> lab.awaitArrival(files, destination, limit));
      double cpu = cpuSeconds(jobs) - cpuBefore;
      List<ThreadTimes> threads = threadsBefore.stream().map(ThreadTimes::usedSince).toList();
      long wireBytes = nic.statistic("tx_bytes") - sentBefore;

      destinations.forEach(destination -> lab.awaitFiles(files, destination));
      Instant done =
          destinations.stream()
              .flatMap(to -> files.stream().map(file -> Trees.changed(to.resolve(file.name()))))
              .reduce(handedOver, (a, b) -> a.isAfter(b) ? a : b);
      Flow flow = capture.flow();
      if (flow.packets() == 0) {
        throw new LabException("no data packet was captured: the files are too small");
      }
      // A daemon's control packet can be as large as data, and may come before the hand-over.
      Instant began = Collections.max(List.of(handedOver, Instant.EPOCH.plusNanos(flow.timeNs(0))));
      return new Transfer(
          files.size(),
          bytes,
          Duration.between(began, done).toNanos() / 1e9,
          Duration.between(handedOver, done).toNanos() / 1e9,
          cpu,
          wireBytes,
          flow,
          threads);
    } finally {
      capture.close();
      if (contender.daemons().isEmpty()) {
        jobs.forEach(Job::kill);
      }
      destinations.forEach(Trees::empty);
      files.forEach(f -> attempt(() -> Files.deleteIfExists(sender.directory().resolve(f.name()))));
      awaitRest(contender.daemons());
    }
  }

  double wireMegabits() {
    return wireBytes * 8e-6 / seconds;
  }

  /** A daemon goes on compiling and tidying after a run, which must not slow the next program. */
  private static void awaitRest(List<Job> daemons) {
    for (int i = 0; i < MOST_REST_CHECKS && !daemons.isEmpty(); i++) {
      double before = cpuSeconds(daemons);
      Lab.pause(REST_CHECK);
      if (cpuSeconds(daemons) - before < RESTING_CPU_SECONDS) {
        return;
      }
    }
  }

  private static double cpuSeconds(List<Job> jobs) {
    return jobs.stream().mapToLong(job -> job.cpuTime().toMillis()).sum() / 1e3;
  }
}
