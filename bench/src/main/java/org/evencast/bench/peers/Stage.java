package org.evencast.bench.peers;

import static org.evencast.bench.lab.LabException.attempt;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Job;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.Network;
import org.evencast.probe.workload.WorkloadFile;

/** One program's hosts. The files to send are in the sender's own directory. */
record Stage(Host sender, List<Host> receivers) {
  /** Builds a row's network. Each program has its own, so that none hears another's daemons. */
  static Stage build(Lab lab, Row row, Program program) {
    Network network = lab.newNetwork();
    Host sender = lab.host(program + "-sender", network);
    sender.eth0().offload(row.offload);
    List<Host> receivers =
        IntStream.rangeClosed(1, row.receivers)
            .mapToObj(i -> lab.host(program + "-receiver" + i, network))
            .toList();
    if (row.loss > 0) {
      receivers.forEach(host -> host.eth0().lose(row.loss));
    }
    return new Stage(sender, receivers);
  }

  /** Runs a script under a shell that outlives it, so that its CPU time can be read afterwards. */
  static Job startAndStay(Host host, String script) {
    return host.start(
        NativeCode.largeBuffers(host), "sh", "-c", script + "; echo ended with $?; exec sleep 1d");
  }

  /** Writes the files' names, one a line, as all the peers take them. */
  static Path listFile(Host host, List<WorkloadFile> files) {
    List<String> names = files.stream().map(WorkloadFile::name).toList();
    return attempt(() -> Files.write(host.directory().resolve("list"), names));
  }
}
