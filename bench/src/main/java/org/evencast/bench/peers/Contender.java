package org.evencast.bench.peers;

import java.nio.file.Path;
import java.util.List;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Job;
import org.evencast.probe.workload.WorkloadFile;

/** A program that takes files from one host's directory to several other hosts. */
interface Contender {
  /** Gets the receivers listening, and returns the processes whose CPU time counts. */
  List<Job> listen(List<WorkloadFile> files, Candidate settings);

  /** Hands the files over, and returns any new processes. They stay until they are killed. */
  List<Job> send(List<WorkloadFile> files, Candidate settings);

  Path destination(Host receiver);

  /** The processes that live on from one run to the next, with the sender's first. */
  default List<Job> daemons() {
    return List.of();
  }
}
