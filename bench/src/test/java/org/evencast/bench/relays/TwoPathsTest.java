package org.evencast.bench.relays;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.Network;
import org.evencast.bench.lab.Nic;
import org.evencast.probe.workload.WorkloadFile;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("lab")
class TwoPathsTest {
  private final Lab lab = Lab.open();

  @AfterEach
  void close() {
    lab.close();
  }

  @Test
  void eitherPathMayBeCutMidFileWithNoParityAndNoWayBack() {
    String both = "interface = ['eth0', 'eth1']";
    Host hub = lab.host("hub");
    Host site = lab.host("site");
    Network second = lab.newNetwork();
    hub.connect(second);
    Nic other = site.connect(second);
    Daemon server =
        Daemon.server(hub, "rate = '12 Mb/s'", both, "announce = '[ff15::77:1]:4700'")
            .channel("data", "parity = '0%'");
    Daemon client = Daemon.client(site, both, "nack = false", "announce = '[ff15::77:1]:4700'");
    Sites.start(server, client);
    Sites.awaitChannel(client, "data");

    // Each path loses half of the packets, so the file is whole only if the two are merged.
    String norm = "udp dport 4701 @th,88,8 & 1 == ";
    List<Nic.Fault> halves = List.of(site.eth0().drop(norm + 0), other.drop(norm + 1));
    lab.awaitFiles(server.submit("data", Sites.file("a", 1)), client.incoming("data"));
    assertThat(halves).allMatch(half -> half.dropped() > 300);
    halves.forEach(Nic.Fault::remove);

    List<WorkloadFile> file = Sites.begin(server, client, Sites.file("b", 3));
    Nic.Fault cut = other.outage();
    lab.awaitFiles(file, client.incoming("data"));
    assertThat(cut.dropped()).isGreaterThan(100);
    cut.remove();

    file = Sites.begin(server, client, Sites.file("c", 3));
    hub.run("ip link set eth0 down");
    lab.awaitFiles(file, client.incoming("data"));
    assertThat(server.metric("send_errors_total")).isGreaterThan(100);
    lab.await("the server to tell", () -> server.get("/health").contains("eth0 is down"));

    assertThat(client.metric("duplicate_packets_total")).isPositive();
    // Thousands took one path alone. A few count as lost because a heartbeat overtook them.
    assertThat(client.metric("packets_lost_total")).isLessThan(200);
    assertThat(client.metric("packets_total")).isLessThanOrEqualTo(server.metric("packets_total"));
  }

  @Test
  void twoServersOnOneAnnouncementGroupLookLikeOneService() throws IOException {
    Daemon north = Daemon.server(lab.host("north"), "rate = '20 Mb/s'").channel("radar");
    Daemon south =
        Daemon.server(lab.host("south"), "rate = '20 Mb/s'")
            .channel("ocean", "address = '239.255.78.2:4702'");
    Daemon client = Daemon.client(lab.host("site"));
    client.host().eth0().lose(0.1); // More than the parity covers, so each must hear its NACKs.
    Sites.start(north, south, client);
    List<WorkloadFile> radar = north.submit("radar", Sites.file("a", 1));
    lab.awaitFiles(south.submit("ocean", Sites.file("b", 1)), client.incoming("ocean"));
    lab.awaitFiles(radar, client.incoming("radar"));
    north.job().kill();
    lab.awaitFiles(south.submit("ocean", Sites.file("c", 1)), client.incoming("ocean"));

    String name = Files.readString(south.state().resolve("name")).strip();
    Daemon.server(lab.host("clone"), "name = '" + name + "'", "rate = '1 Mb/s'")
        .channel("more")
        .launch();
    client.job().awaitLine("two are called " + name);
  }
}
