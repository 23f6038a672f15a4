package org.evencast.bench.peers;

import java.util.List;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Job;

/** The hosts that all contenders share. The files to send are in the sender's own directory. */
record Stage(Host sender, List<Host> receivers) {
  /** Runs a script under a shell that outlives it, so that its CPU time can be read afterwards. */
  static Job startAndStay(Host host, String script) {
    return host.start("sh", "-c", script + "; echo ended with $?; exec sleep 1d");
  }
}
