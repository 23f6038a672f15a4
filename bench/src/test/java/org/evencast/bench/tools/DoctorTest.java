package org.evencast.bench.tools;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Job;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.Network;
import org.evencast.probe.workload.WorkloadFile;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** One server sends slowly throughout. Each fault has a host, and several are examined at once. */
@Tag("lab")
class DoctorTest {
  private static Lab lab;
  private static Host hub;

  @BeforeAll
  static void startServer() {
    lab = Lab.open();
    hub = lab.host("hub");
    List.of(hub.evencast("keygen", "server.key"), hub.evencast("keygen", "other.key"))
        .forEach(Job::awaitSuccess);
    hub.directory("stations");
    Daemon server =
        Daemon.server(hub, "rate = '1500 kb/s'", "key = 'server.key'")
            .channel("seviri")
            .channel("paid", "stations = 'stations'")
            .start();
    server.submit("seviri", List.of(new WorkloadFile("long", 60_000_000)));
    lab.await("data", () -> hub.eth0().statistic("tx_bytes") > 100_000);
  }

  @AfterAll
  static void close() {
    lab.close();
  }

  private static Job doctor(Daemon daemon) {
    daemon.writeConfig();
    return daemon.command("doctor", "--time", "2s");
  }

  private static Job doctor(Host host, String... settings) {
    return doctor(Daemon.client(host, settings).subscribe("seviri"));
  }

  /** Checks that there is such a finding, and the exit status. Returns its fix. */
  private static String fix(Job doctor, String finding) {
    int status = doctor.awaitExit();
    Matcher found = Pattern.compile("(?m)^" + finding + ".*\n +fix: (.*)").matcher(doctor.log());
    assertThat(found.find()).as("%s in:%n%s", finding, doctor.log()).isTrue();
    assertThat(status).as(doctor.log()).isEqualTo(finding.startsWith("FAIL") ? 1 : 0);
    return found.group(1);
  }

  private static void assertCured(Job... doctors) {
    for (Job doctor : doctors) {
      assertThat(doctor.awaitSuccess()).contains("ok    channel: seviri");
    }
  }

  @Test
  void itsFixesCureTheInterfaceTheSourceTheFilterAndTheMtu() {
    Host down = lab.host("down");
    down.run("ip link set eth0 down");
    Host crossed = lab.host("crossed", lab.newNetwork());
    crossed.connect(lab.network());
    Host deaf = lab.host("deaf");
    Host filtered = lab.host("filtered");
    filtered.run("sysctl -q net.ipv4.conf.all.rp_filter=1; ip route delete 10.77.0.0/24");
    Host narrow = lab.host("narrow");
    narrow.run("ip link set eth0 mtu 1280");

    Job onDown = doctor(down);
    Job onCrossed = doctor(crossed);
    Job onDeaf = doctor(deaf, "announce = '10.77.0.200@" + Daemon.ANNOUNCE + "'");
    Job onFiltered = doctor(filtered);
    Job onNarrow = doctor(narrow);
    down.run(fix(onDown, "FAIL  interface: eth0 is down"));
    filtered.run(fix(onFiltered, "FAIL  rp_filter:"));
    narrow.run(fix(onNarrow, "FAIL  mtu:"));
    assertCured(
        doctor(crossed, fix(onCrossed, "FAIL  interface: .* arrives on eth1")),
        doctor(deaf, fix(onDeaf, "FAIL  source:")),
        doctor(down),
        doctor(filtered),
        doctor(narrow));
  }

  @Test
  void namesWhatIsWrongInTheFileOrOnTheWay() {
    Host blocked = lab.host("blocked");
    blocked.eth0().drop("udp dport " + Daemon.FIRST_PORT);
    Host lossy = lab.host("lossy");
    lossy.eth0().drop("udp dport " + Daemon.FIRST_PORT + " numgen inc mod 5 0");
    Job onBlocked = doctor(blocked);
    Job onLossy = doctor(lossy, "trust = '" + hub.directory().resolve("server.pub") + "'");
    Job absent = doctor(lab.host("absent"), "interface = 'eth7'");
    Job elsewhere = doctor(lab.host("elsewhere"), "announce = '239.255.77.9:4700'");
    Job misspelt = doctor(Daemon.client(lab.host("misspelt")).subscribe("Sevri*"));
    Job untrusting =
        doctor(
            Daemon.client(
                    lab.host("untrusting"),
                    "trust = '" + hub.directory().resolve("other.pub") + "'")
                .subscribe("paid"));
    Job jumbo =
        doctor(
            Daemon.server(lab.host("jumbo"), "rate = '1 Mb/s'")
                .channel("big", "segment-size = 8900"));
    Job tight =
        doctor(
            Daemon.server(lab.host("tight"), "rate = '1 Mb/s'")
                .channel("full", "segment-size = 1416", "ttl = 1"));

    assertThat(fix(absent, "FAIL  interface: there is no")).isEqualTo("interface = \"eth0\"");
    assertThat(fix(elsewhere, "FAIL  announcements: nothing")).contains("239.255.77.9:4700");
    assertThat(fix(misspelt, "FAIL  subscription:")).isEqualTo("channel = \"seviri\"");
    assertThat(fix(untrusting, "FAIL  trust:")).startsWith("trust = ");
    assertThat(fix(untrusting, "FAIL  key: paid is restricted")).contains("keygen --station");
    assertThat(untrusting.log()).contains("ok    channel: paid");
    assertThat(fix(onBlocked, "FAIL  channel: seviri")).contains("udp port 4701");
    assertThat(fix(onLossy, "WARN  loss:")).startsWith("survive-loss = ");
    assertThat(onLossy.log()).contains("ok    trust:");
    assertThat(fix(onLossy, "WARN  querier: none answers")).contains("igmp");
    assertThat(fix(jumbo, "FAIL  mtu:")).isEqualTo("segment-size = 1408");
    assertThat(fix(tight, "WARN  ttl: .* no router")).startsWith("ttl = 16");
    assertThat(fix(tight, "WARN  mtu: full: .* no room for a checksum"))
        .isEqualTo("segment-size = 1408");
  }

  @Test
  void findsAQuerierAndCountsTheRoutersThatPassNoMulticast() {
    Network beyond = lab.newNetwork();
    beyond.snoop();
    Host router = lab.host("router");
    String gateway = router.connect(beyond).ipv4();
    router.run("sysctl -q net.ipv4.ip_forward=1");
    hub.run("ip route add %s via %s".formatted(beyond.ipv4Prefix(), router.eth0().ipv4()));
    Host far = lab.host("far", beyond);
    far.run("ip route add default via " + gateway);
    Job onFar = doctor(far, "announce = '" + hub.eth0().ipv4() + "@" + Daemon.ANNOUNCE + "'");
    Job overIpv6 = doctor(lab.host("far6", beyond), "announce = '[ff15::77:1]:4700'");

    assertThat(fix(onFar, "FAIL  routers: .* beyond 1 router\\. .* ttl is under 2"))
        .startsWith("ttl = 16");
    overIpv6.awaitExit();
    assertThat(List.of(onFar.log(), overIpv6.log()))
        .allMatch(log -> log.contains("ok    querier:"));
  }

  @Test
  void findsTheHostsOwnDropsAndItsUnusableDirectories() throws IOException {
    Host paused = lab.host("paused");
    Daemon client = Daemon.client(paused, "announce = '239.255.77.8:4700'").launch();
    Host cramped = lab.host("cramped");
    Daemon.client(cramped)
        .subscribe("a", "directory = 'full'")
        .subscribe("b", "directory = 'fixed'")
        .subscribe("c", "directory = \"it's locked\"")
        .writeConfig();
    // The mounts are private to the command. Without that capability, root heeds permissions.
    Job onCramped =
        cramped.start(
            "sh",
            "-ec",
            """
        mkdir full fixed; mkdir -m 555 "it's locked"
        mount -t tmpfs -o size=64k none full
        mount -t tmpfs -o ro none fixed
        exec setpriv --bounding-set=-dac_override "$0" doctor -c client.toml --time 2s
        """,
            lab.launcher());

    client.awaitReady().job().signal("STOP");
    // 48 MB, which is more than its socket can hold.
    paused
        .evencast(
            (Object[])
                "probe send --to 239.255.77.8:4700 --interface eth0 --ttl 0 --rate 2Gb/s --size 60000 --count 800"
                    .split(" "))
        .awaitSuccess();
    Job onPaused = doctor(paused, "announce = ['239.255.77.8:4700', '" + Daemon.ANNOUNCE + "']");
    onPaused.awaitExit();
    assertThat(onPaused.log())
        .containsPattern("WARN  drops: the kernel has dropped \\d+ .*\n +fix: ");
    // The limit belongs to the whole machine, so the test cannot choose it.
    long limit = Long.parseLong(Files.readAllLines(Path.of("/proc/sys/net/core/rmem_max")).get(0));
    assertThat(onPaused.log()).contains(limit < 16 << 20 ? "WARN  buffer:" : "ok    buffer:");

    assertThat(fix(onCramped, "FAIL  directory: .*full is on a full disk")).startsWith("du ");
    assertThat(fix(onCramped, "FAIL  directory: .*fixed is on a read-only")).contains("remount,rw");
    cramped.run(fix(onCramped, "FAIL  directory: user root may not write"));
    assertThat(cramped.run("stat -c %a \"it's locked\"")).startsWith("755");
  }
}
