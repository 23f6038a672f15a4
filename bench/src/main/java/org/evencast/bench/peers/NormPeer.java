package org.evencast.bench.peers;

import static org.evencast.bench.lab.LabException.attempt;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Installation;
import org.evencast.bench.lab.Job;
import org.evencast.common.units.Rate;
import org.evencast.probe.workload.WorkloadFile;

/** Runs {@code norm-peer.cpp}, a sender and receiver on libnorm, on one group and port. */
public record NormPeer(String group, int port) {
  /** Starts a receiver and waits until it listens. */
  public Job receive(Host host, Path directory, boolean nacks) {
    Job job =
        host.start(
            program(host), "receive", group, port, "eth0", directory, nacks ? "nack" : "silent");
    job.awaitLine("ready");
    return job;
  }

  /** Sends files from the host's own directory, with so much unasked parity for 64 symbols. */
  public Job send(Host host, List<WorkloadFile> files, Rate rate, int fecId, int parity) {
    Path list = listFile(host, files);
    return host.start(
        program(host), "send", group, port, "eth0", list, rate.bitsPerSecond(), fecId, parity);
  }

  /** Writes the files' names, one a line, as all three peers take them. */
  static Path listFile(Host host, List<WorkloadFile> files) {
    List<String> names = files.stream().map(WorkloadFile::name).toList();
    return attempt(() -> Files.write(host.directory().resolve("list"), names));
  }

  private static synchronized Path program(Host host) {
    Path source = Installation.projectRoot().resolve("bench/src/main/cpp/norm-peer.cpp");
    Path program = Installation.projectRoot().resolve("bench/target/norm-peer");
    if (program.toFile().lastModified() < source.toFile().lastModified()) {
      Path fresh = program.resolveSibling("norm-peer." + ProcessHandle.current().pid());
      host.start("g++", "-std=c++17", "-O2", "-Wall", "-o", fresh, source, "-lnorm").awaitSuccess();
      attempt(() -> Files.move(fresh, program, StandardCopyOption.ATOMIC_MOVE));
    }
    return program;
  }
}
