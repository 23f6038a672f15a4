package org.evencast.bench.delivery;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.evencast.bench.cases.Case;
import org.evencast.bench.lab.Capture;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.Network;
import org.evencast.bench.lab.Nic;
import org.evencast.bench.lab.Trees;
import org.evencast.bench.report.Findings;
import org.evencast.probe.flow.Flow;
import org.evencast.probe.workload.WorkloadFile;
import picocli.CommandLine.Command;

/** Sends the same files over each kind of network. With loss, NACKs must find their way too. */
@Command(name = "networks", description = "IPv6, source-specific groups, routes and offload.")
public final class NetworksCase extends Case {
  private static final String RATE = "rate = '100 Mb/s'";
  private static final int FRAME_BYTES = 1_514;
  private static final List<WorkloadFile> FILES =
      List.of(new WorkloadFile("band 1/image", 2_000_001), new WorkloadFile("bulletin", 900));

  @Override
  protected void run(Lab lab, Findings findings) {
    sourceSpecific(lab, false, findings);
    sourceSpecific(lab, true, findings);
    withRoutesElsewhere(lab, "IPv6", "[ff15::77:1]:4700", "[ff15::77:2]:4701", findings);
    withRoutesElsewhere(lab, "IPv4", Daemon.ANNOUNCE, "239.255.77.2:4701", findings);
    offload(lab, true, findings);
    offload(lab, false, findings);
  }

  private static void sourceSpecific(Lab lab, boolean v6, Findings findings) {
    String what = "source-specific " + (v6 ? "IPv6" : "IPv4");
    Host hub = lab.host("ssm-hub-" + v6);
    Host site = lab.host("ssm-site-" + v6);
    String source = v6 ? "[" + hub.eth0().ipv6() + "]" : hub.eth0().ipv4();
    String announce = v6 ? "[ff35::8000:1]:4700" : "232.1.1.1:4700";
    String address = v6 ? "[ff35::8000:2]:4701" : "232.1.1.2:4701";
    site.eth0().lose(0.05);
    Daemon server = server(hub, announce, address);
    Daemon client = Daemon.client(site, "announce = '" + source + "@" + announce + "'");
    deliver(what, server, client, findings);
    // After its heading, this file has a line for each group and source.
    long joins = site.run("cat /proc/net/mcfilter" + (v6 ? "6" : "")).lines().skip(1).count();
    findings.equal(what + ": groups joined with a source", joins, 2L);
    stop(server, client);
  }

  private static void withRoutesElsewhere(
      Lab lab, String family, String announce, String address, Findings findings) {
    String what = family + ", default route elsewhere";
    Host hub = lab.host("hub-" + family);
    Host site = lab.host("site-" + family);
    Network other = lab.newNetwork();
    Nic.Fault strays = routeElsewhere(hub, other).dropOutgoing("meta l4proto udp");
    routeElsewhere(site, other);
    site.eth0().lose(0.05);
    Daemon server = server(hub, announce, address);
    Daemon client = Daemon.client(site, "announce = '" + announce + "'");
    deliver(what, server, client, findings);
    findings.equal(what + ": packets on the other interface", strays.dropped(), 0L);
    stop(server, client);
  }

  private static Nic routeElsewhere(Host host, Network other) {
    Nic nic = host.connect(other);
    host.run(
        """
        ip route delete 224.0.0.0/4
        ip route add default dev eth1
        ip -6 route add default dev eth1
        ip -6 route add multicast ff00::/8 dev eth1 table local metric 1
        """);
    return nic;
  }

  private static void offload(Lab lab, boolean on, Findings findings) {
    String what = "offload = " + on;
    Host hub = lab.host("offload-hub-" + on);
    hub.eth0().offload(true);
    Capture capture = hub.eth0().capture("udp");
    Daemon server = Daemon.server(hub, RATE, what).channel(CHANNEL);
    Daemon client = Daemon.client(lab.host("offload-site-" + on));
    deliver(what, server, client, findings);
    stop(server, client);
    Flow flow = capture.flow();
    long batches =
        IntStream.range(0, flow.packets()).filter(i -> flow.size(i) > FRAME_BYTES).count();
    findings.check(what + ": batches", batches, on ? "some" : "0", on == (batches > 0));
  }

  private static Daemon server(Host hub, String announce, String address) {
    return Daemon.server(hub, RATE, "announce = '" + announce + "'")
        .channel(CHANNEL, "address = '" + address + "'", "parity = '0%'");
  }

  private static void deliver(String what, Daemon server, Daemon client, Findings findings) {
    server.launch();
    Path destination = client.start().incoming(CHANNEL);
    server.awaitReady().submit(CHANNEL, FILES);
    server.host().lab().awaitArrival(FILES, destination, Lab.PATIENCE);
    findings.equal(what + ": files intact", Trees.intact(FILES, destination), FILES.size());
  }

  private static void stop(Daemon server, Daemon client) {
    client.job().stop();
    server.job().stop();
  }
}
