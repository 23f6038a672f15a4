package org.evencast.bench.relays;

import static org.assertj.core.api.Assertions.assertThat;
import static org.evencast.bench.relays.Sites.amt;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.evencast.bench.lab.Capture;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.Network;
import org.evencast.bench.lab.Nic;
import org.evencast.cli.command.Main;
import org.evencast.probe.workload.WorkloadFile;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("lab")
class RelayTest {
  private final Lab lab = Lab.open();

  @AfterEach
  void close() {
    lab.close();
  }

  @Test
  void aClientFallsBackMovesOnAndReturnsWithoutLosingAnEncryptedFile() {
    Path keys = lab.directory("keys");
    assertThat(Main.commandLine().execute("keygen", keys + "/server.key")).isZero();
    assertThat(Main.commandLine().execute("keygen", "--station", keys + "/station.key")).isZero();
    Daemon server =
        Daemon.server(lab.host("hub"), "rate = '10 Mb/s'", "key = '../keys/server.key'")
            .channel("data", "stations = '../keys/station.pub'");
    Daemon first = Sites.relay(lab.host("first"));
    Daemon second = Sites.relay(lab.host("second"));
    Host site = lab.host("site");
    Capture tunnel = site.eth0().captureWhole("udp port 2268");
    Daemon client =
        Daemon.client(
            site,
            "key = '../keys/station.key'",
            "trust = '../keys/server.pub'",
            "via = ['multicast', %s, %s]".formatted(amt(first.host()), amt(second.host())));
    Sites.start(server, first, second);
    Sites.awaitChannel(client.start(), "data");
    lab.await("multicast", () -> client.metric("via", "multicast") == 1);

    List<WorkloadFile> files = new ArrayList<>(Sites.begin(server, client, Sites.file("a", 2)));
    Nic.Fault cut = site.eth0().drop("ip daddr 224.0.0.0/4");
    lab.awaitFiles(files, client.incoming("data"));
    lab.await("the first relay", () -> client.metric("via", first.host().eth0().ipv4()) == 1);
    lab.await("its joins", () -> first.metric("groups") == 2);
    lab.await("no joins at the second", () -> second.metric("groups") == 0);

    files.addAll(Sites.begin(server, client, Sites.file("b", 2)));
    first.job().kill();
    lab.awaitFiles(files, client.incoming("data"));
    lab.await("the second relay", () -> client.metric("via", second.host().eth0().ipv4()) == 1);

    files.addAll(Sites.begin(server, client, Sites.file("c", 5)));
    cut.remove();
    lab.await("the tunnel to end", () -> second.metric("tunnels") + second.metric("groups") == 0);
    lab.awaitFiles(files, client.incoming("data"));
    assertThat(client.metric("via", "multicast")).isEqualTo(1);
    assertThat(client.metric("duplicate_packets_total")).isPositive();
    assertThat(client.metric("packets_total")).isLessThanOrEqualTo(server.metric("packets_total"));
    assertThat(second.job().stop()).isZero();

    List<String> decoded = decode(site, tunnel);
    assertThat(decoded.stream().map(line -> line.split("\t", -1)[0]).distinct())
        .containsExactlyInAnyOrder("1", "2", "3", "4", "5", "6", "7");
    assertThat(decoded)
        .filteredOn(line -> line.matches("[45].*"))
        .allMatch(line -> line.contains(":igmp"));
    assertThat(decoded)
        .filteredOn(line -> line.startsWith("6"))
        .allMatch(line -> line.contains(":norm"));
  }

  @Test
  void aChainCarriesEachKindOfGroupAndRepublishesWithRepair() {
    Host hub = lab.host("hub");
    Daemon server =
        Daemon.server(hub, "rate = '20 Mb/s'")
            .channel("data", "parity = '0%'")
            .channel("six", "address = '[ff15::78:2]:4702'")
            .channel("ssm", "address = '232.1.1.1:4703'");
    String policy =
        """
        gateways = ['10.77.0.0/16', 'fd77::/16']
        groups = ['239.255.77.1:4700', '239.255.78.1:4701', '[ff15::/16]:4702', '%s@232.1.1.1:4703']
        """
            .formatted(hub.eth0().ipv4());
    Host top = lab.host("top");
    Host edge = lab.host("edge");
    Network local = lab.newNetwork();
    edge.connect(local);
    Daemon upper =
        Daemon.relay(top, "interface = 'eth0'", "listen = '" + top.eth0().ipv6() + "'", policy);
    Daemon lower =
        Daemon.relay(
                edge,
                "via = 'amt://[" + top.eth0().ipv6() + "]'",
                "listen = '" + edge.eth0().ipv4() + "'",
                policy)
            .section(
                "[republish]",
                "interface = 'eth1'",
                "groups = ['239.255.77.1:4700', '239.255.78.1:4701']");
    Daemon tunnelled = Daemon.client(lab.host("tunnelled"), "via = " + amt(edge));
    Daemon behind = Daemon.client(lab.host("behind", local)).subscribe("data");
    behind.host().eth0().lose(0.03);
    Capture tunnel = top.eth0().captureWhole("udp port 2268");
    Sites.start(server, upper, lower);
    Sites.start(tunnelled, behind);

    for (String channel : List.of("data", "six", "ssm")) {
      lab.awaitFiles(server.submit(channel, Sites.file(channel, 1)), tunnelled.incoming(channel));
    }
    lab.awaitFiles(Sites.file("data", 1), behind.incoming("data"));
    assertThat(lower.metric("nacks_forwarded_total")).isPositive();
    assertThat(behind.metric("symbols_from_repair_total")).isPositive();
    assertThat(decode(top, tunnel))
        .anyMatch(line -> line.matches("4.*:icmpv6.*"))
        .anyMatch(line -> line.matches("5.*:icmpv6.*"))
        .anyMatch(line -> line.matches("6.*amt:.*ipv6:udp:norm.*"));
  }

  @Test
  void aSlowGatewayHurtsNoOtherAndTheLimitsHold() {
    Daemon server =
        Daemon.server(lab.host("hub"), "rate = '20 Mb/s'").channel("data", "parity = '0%'");
    server.channel("private", "address = '239.255.99.1:4702'");
    Host host = lab.host("relay");
    Daemon relay = Sites.relay(host, "max-tunnels = 2");
    Network thin = lab.newNetwork();
    Host far = lab.host("slow", thin);
    // The queue is on the relay's own interface, where waiting packets fill its socket's buffer.
    host.connect(thin);
    host.run("tc qdisc replace dev eth1 root tbf rate 500kbit burst 4000 limit 50000000");
    far.run("ip route add " + host.eth0().ipv4() + " dev eth0");
    String settings = "nack = false\nvia = " + amt(host);
    Daemon slow = Daemon.client(far, settings).subscribe("data");
    Daemon fast = Daemon.client(lab.host("fast"), settings);
    Sites.start(server, relay);
    Sites.start(slow, fast);
    Sites.awaitChannel(slow, "data");
    Sites.awaitChannel(fast, "data");
    Daemon third = Daemon.client(lab.host("third"), settings).launch();

    lab.awaitFiles(server.submit("data", Sites.file("a", 5)), fast.incoming("data"));
    assertThat(fast.metric("packets_lost_total")).isZero();
    assertThat(relay.metric("packets_dropped_total")).isPositive();
    assertThat(relay.job().log()).contains("239.255.99.1 is not in groups");
    third.job().awaitLine("takes no more tunnels");
    assertThat(relay.metric("groups")).isEqualTo(2);

    fast.job().kill();
    Sites.awaitChannel(third, "data");
  }

  @Test
  void loopsAreFoundAndStopped() {
    Host a = lab.host("a");
    Host b = lab.host("b");
    String serve = "via = %s\nlisten = '%s'\ngateways = '10.77.0.0/16'\n" + Sites.GROUPS;
    String[] republish = {"interface = 'eth0'", "groups = '239.255.78.1:4701'"};
    Daemon one =
        Daemon.relay(a, serve.formatted(amt(b), a.eth0().ipv4())).section("[republish]", republish);
    Daemon other = Daemon.relay(b, serve.formatted(amt(a), b.eth0().ipv4()));
    // The second kind: a feed is put back on the network that it was taken from.
    Daemon top = Sites.relay(lab.host("top"));
    Daemon back =
        Daemon.relay(lab.host("back"), "via = " + amt(top.host()))
            .section("[republish]", republish);
    Sites.start(one, other, top, back);
    lab.await(
        "a relay to see the loop",
        () -> (one.get("/health") + other.get("/health")).contains("a loop"));

    lab.await("the join", () -> top.metric("groups") == 1);
    lab.host("hub")
        .evencast(
            (Object[])
                "probe send --to 239.255.78.1:4701 --interface eth0 --rate 10Mb/s --count 500"
                    .split(" "))
        .awaitSuccess();
    top.job().awaitLine("loop: " + back.host().eth0().ipv4());
    top.job().awaitLine("loop: recovered");
    // A busy host may drop some, but none may go round again once the loop is known.
    double republished = back.metric("packets_sent_total");
    assertThat(republished).isBetween(1.0, 520.0);
    assertThat(top.metric("packets_looped_total")).isPositive().isGreaterThan(republished - 21);
  }

  /** Each packet's AMT type and protocols, as tshark sees them. It must find no fault. */
  private static List<String> decode(Host host, Capture capture) {
    String command =
        "tshark -n -r %s -d udp.port==4700-4703,norm -o ip.check_checksum:TRUE -T fields -e amt.type"
            + " -e frame.protocols -e _ws.expert.message -e _ws.expert.severity 2>/dev/null";
    List<String> lines = host.run(command.formatted(capture.file())).lines().toList();
    // Wireshark's severities of warning and error.
    assertThat(lines)
        .isNotEmpty()
        .noneMatch(line -> line.matches(".*(6291456|8388608|alformed).*"));
    return lines;
  }
}
