package org.evencast.bench.delivery;

import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.evencast.bench.cases.Case;
import org.evencast.bench.lab.Capture;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.report.Findings;
import org.evencast.probe.workload.WorkloadFile;
import picocli.CommandLine.Command;

/** Captures a lossy exchange on a default channel and a plain NORM one, and reads it twice. */
@Command(name = "wire", description = "What tshark makes of the packets; their TTL and DSCP.")
public final class WireCase extends Case {
  private static final List<WorkloadFile> FILES =
      List.of(
          new WorkloadFile("image", 1_000_001),
          new WorkloadFile("bulletin", 900),
          new WorkloadFile("empty", 0));

  @Override
  protected void run(Lab lab, Findings findings) {
    Host hub = lab.host("hub");
    Capture capture = hub.eth0().captureWhole("udp");
    Daemon server =
        Daemon.server(hub, "rate = '50 Mb/s'", "ttl = 16", "dscp = 46")
            .channel(CHANNEL, "parity = '0%'")
            .channel("plain", "profile = 'norm'")
            .launch();
    Daemon client = Daemon.client(lab.host("site")).start();
    client.host().eth0().lose(0.05);
    server.awaitReady().submit(CHANNEL, FILES);
    lab.awaitFiles(server.submit("plain", FILES), client.incoming("plain"));
    lab.awaitFiles(FILES, client.incoming(CHANNEL));

    Set<String> marks = new TreeSet<>();
    capture.read(
        datagram -> {
          if (datagram.destination().getAddress().isMulticastAddress()) {
            marks.add(datagram.ttl() + "/" + datagram.dscp());
          }
        });
    findings.equal("TTL/DSCP of multicast packets", marks, Set.of("16/46"));

    List<String[]> packets = decode(hub, capture.file());
    findings.atLeast("descriptions decoded", count(packets, "1", ""), 1);
    findings.atLeast("data packets decoded", count(packets, "2", ""), 1_500);
    findings.atLeast("flushes decoded", count(packets, "3", "1"), 1);
    findings.atLeast("NACKs decoded", count(packets, "4", ""), 1);
    findings.equal("packets not decoded as NORM", count(packets, "", ""), 0L);
    findings.equal(
        "packets malformed or remarked on",
        packets.stream().filter(fields -> !fields[2].isEmpty() || !fields[3].isEmpty()).count(),
        0L);
  }

  /** Each packet's type, command flavour, mark of malformation and remarks. */
  private static List<String[]> decode(Host host, Path file) {
    return host.run(
            "tshark -n -r '"
                + file
                + "' -d udp.port==1-65535,norm -T fields -e norm.type -e norm.flavor"
                + " -e _ws.malformed -e _ws.expert.message 2>tshark.err || ! cat tshark.err")
        .lines()
        .map(line -> line.split("\t", -1))
        .toList();
  }

  private static long count(List<String[]> packets, String type, String flavour) {
    return packets.stream().filter(f -> f[0].equals(type) && f[1].equals(flavour)).count();
  }
}
