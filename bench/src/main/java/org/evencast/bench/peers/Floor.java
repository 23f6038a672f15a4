package org.evencast.bench.peers;

import java.nio.file.Path;
import java.util.List;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Job;
import org.evencast.common.units.Rate;
import org.evencast.probe.workload.WorkloadFile;

/** Runs {@code floor.cpp}: the work of a transfer without a protocol, to one receiver. */
record Floor(Stage stage, boolean offload) implements Contender {
  private static final String GROUP = "239.255.99.2";
  private static final int PORT = 6004;
  private static final String INLINE = "hash inline";
  private static final String PARALLEL = "hash in a second thread";
  private static final int WINDOW_BYTES = 16_000_000;

  /** Which end needs the help of a second thread depends on the cores and on offload. */
  static List<Candidate> candidates() {
    return List.of(
        new Candidate(Rate.ZERO, PARALLEL, PARALLEL),
        new Candidate(Rate.ZERO, INLINE, INLINE),
        new Candidate(Rate.ZERO, PARALLEL, INLINE),
        new Candidate(Rate.ZERO, INLINE, PARALLEL));
  }

  @Override
  public List<Job> listen(List<WorkloadFile> files, Candidate settings) {
    Host host = stage.receivers().get(0);
    String arrival = offload ? "batches" : "packets";
    Job job = start(host, "receive", settings.receiver(), destination(host), arrival);
    job.awaitLine("ready");
    return List.of(job);
  }

  @Override
  public List<Job> send(List<WorkloadFile> files, Candidate settings) {
    Host host = stage.sender();
    return List.of(
        start(host, "send", settings.sender(), Stage.listFile(host, files), WINDOW_BYTES));
  }

  @Override
  public Path destination(Host receiver) {
    return receiver.directory("floor");
  }

  private Job start(Host host, String role, String hashing, Path path, Object last) {
    String receiver = stage.receivers().get(0).eth0().ipv4();
    int parallel = hashing.equals(PARALLEL) ? 1 : 0;
    return Stage.startAndStay(
        host,
        "'%s' %s %s %d %s %d '%s' %s"
            .formatted(NativeCode.floor(host), role, GROUP, PORT, receiver, parallel, path, last));
  }
}
