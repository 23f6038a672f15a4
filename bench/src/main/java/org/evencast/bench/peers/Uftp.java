package org.evencast.bench.peers;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Job;
import org.evencast.common.units.Rate;
import org.evencast.probe.workload.WorkloadFile;

/**
 * UFTP as for a fast local network: no encryption, large buffers and blocks, a short round-trip
 * estimate, little logging, and a closed group so that it starts once all have registered.
 */
record Uftp(Stage stage, Rate wireRate) implements Contender {
  private static final int BLOCK = 1_400;
  // Its rate counts the blocks alone; its own header, UDP, IP and Ethernet come on top.
  private static final double COUNTED_SHARE = BLOCK / (BLOCK + 66.0);

  @Override
  public List<Job> listen(List<WorkloadFile> files) {
    List<Job> jobs = stage.receivers().stream().map(this::receive).toList();
    for (Host host : stage.receivers()) {
      host.lab().await("uftpd", () -> host.run("ip maddress").contains("230.4.4.1"));
    }
    return jobs;
  }

  @Override
  public List<Job> send(List<WorkloadFile> files) {
    long kilobits = Math.round(wireRate.bitsPerSecond() * COUNTED_SHARE / 1024);
    return List.of(
        Stage.startAndStay(
            stage.sender(),
            "uftp -I eth0 -Y none -x 1 -B 4194304 -r 0.01:0.001:1 -s 50 -b %d -R %d -H %s -i '%s'"
                .formatted(
                    BLOCK,
                    wireRate.equals(Rate.ZERO) ? -1 : kilobits,
                    stage.receivers().stream().map(this::id).collect(Collectors.joining(",")),
                    NormPeer.listFile(stage.sender(), files))));
  }

  @Override
  public Path destination(Host receiver) {
    return receiver.directory("uftp");
  }

  private Job receive(Host host) {
    return host.start(
        "sh",
        "-c",
        "exec uftpd -d -t -I eth0 -x 1 -B 4194304 -c 4194304 -K ec:prime256v1 -U %s -D '%s'"
            .formatted(id(host), destination(host)));
  }

  private String id(Host receiver) {
    return "0x%08x".formatted(1 + stage.receivers().indexOf(receiver));
  }
}
