package org.evencast.bench.peers;

import java.nio.file.Path;
import java.util.List;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Job;
import org.evencast.common.units.Rate;
import org.evencast.probe.workload.WorkloadFile;

/** udpcast in full duplex. It moves one stream a run, so several files go through tar. */
record Udpcast(Stage stage, Rate wireRate) implements Contender {
  private static final String BOTH = " --interface eth0 --nokbd --no-progress";
  // Its rate counts all of a 1,514-byte frame but the Ethernet header.
  private static final double COUNTED_SHARE = 1500 / 1514.0;

  @Override
  public List<Job> listen(List<WorkloadFile> files) {
    String output = files.size() == 1 ? " --file " + files.get(0).name() : " | tar -x";
    String script = "cd udpcast; udp-receiver" + BOTH + " --nosync --rcvbuf 4194304" + output;
    stage.receivers().forEach(this::destination);
    List<Job> jobs = stage.receivers().stream().map(h -> Stage.startAndStay(h, script)).toList();
    jobs.forEach(job -> job.awaitLine("UDP receiver for"));
    return jobs;
  }

  @Override
  public List<Job> send(List<WorkloadFile> files) {
    String command =
        "udp-sender" + BOTH + " --full-duplex --min-receivers " + stage.receivers().size();
    if (!wireRate.equals(Rate.ZERO)) {
      command += " --max-bitrate " + Math.round(wireRate.bitsPerSecond() * COUNTED_SHARE);
    }
    String script =
        files.size() == 1
            ? command + " --file " + files.get(0).name()
            : "tar -b 128 -cT '" + NormPeer.listFile(stage.sender(), files) + "' | " + command;
    return List.of(Stage.startAndStay(stage.sender(), script));
  }

  @Override
  public Path destination(Host receiver) {
    return receiver.directory("udpcast");
  }
}
