package org.evencast.bench.peers;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Job;
import org.evencast.common.units.Rate;
import org.evencast.probe.workload.WorkloadFile;

/** Runs {@code norm-peer.cpp}, a sender and receiver on libnorm, on one group and port. */
public record NormPeer(String group, int port) {
  /** Starts a receiver and waits until it listens. */
  public Job receive(Host host, Path directory, boolean nacks) {
    return receive(host, directory, nacks, "");
  }

  /** The same with settings such as {@code "block=64 parity=0"}, which that file lists. */
  Job receive(Host host, Path directory, boolean nacks, String settings) {
    Job job = start(host, "receive", directory, nacks ? "nack" : "silent", settings);
    job.awaitLine("ready");
    return job;
  }

  /** Sends files from the host's own directory, with so much unasked parity for 64 symbols. */
  public Job send(Host host, List<WorkloadFile> files, Rate rate, int fecId, int parity) {
    return send(host, files, rate, "fec-id=" + fecId + " unasked=" + parity);
  }

  Job send(Host host, List<WorkloadFile> files, Rate rate, String settings) {
    return start(host, "send", Stage.listFile(host, files), rate.bitsPerSecond(), settings);
  }

  private Job start(Host host, String role, Path path, Object how, String settings) {
    List<Object> command =
        new ArrayList<>(List.of(NativeCode.normPeer(host), role, group, port, "eth0", path, how));
    if (!settings.isEmpty()) {
      command.addAll(List.of(settings.split(" ")));
    }
    return host.start(NativeCode.largeBuffers(host), command.toArray());
  }
}
