package org.evencast.bench.peers;

import java.nio.file.Path;
import java.util.List;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Job;
import org.evencast.common.units.Rate;
import org.evencast.probe.workload.WorkloadFile;

/** libnorm at a fixed rate, with parity only on request. Its tuning is in {@code norm-peer.cpp}. */
record Libnorm(Stage stage, Rate wireRate) implements Contender {
  private static final NormPeer PEER = new NormPeer("239.255.99.1", 6003);
  // Its rate counts the UDP payload: a segment and a 32-byte header.
  private static final double COUNTED_SHARE = 1432 / 1474.0;

  @Override
  public List<Job> listen(List<WorkloadFile> files) {
    return stage.receivers().stream().map(h -> PEER.receive(h, destination(h), true)).toList();
  }

  @Override
  public List<Job> send(List<WorkloadFile> files) {
    Rate rate = new Rate(Math.round(wireRate.bitsPerSecond() * COUNTED_SHARE));
    return List.of(PEER.send(stage.sender(), files, rate, 5, 0));
  }

  @Override
  public Path destination(Host receiver) {
    return receiver.directory("libnorm");
  }
}
