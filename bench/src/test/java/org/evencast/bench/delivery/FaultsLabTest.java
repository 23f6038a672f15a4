package org.evencast.bench.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.time.Year;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.Nic;
import org.evencast.bench.lab.Trees;
import org.evencast.common.units.Rate;
import org.evencast.probe.workload.StandardWorkload;
import org.evencast.probe.workload.WorkloadFile;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What hosts and networks do to an unattended service. */
@Tag("lab")
class FaultsLabTest {
  private static final String FAKE_TIME =
      "echo $$ >>faked; export LD_PRELOAD=$(ls /usr/lib/*/faketime/libfaketimeMT.so.1); exec \"$@\"";

  private final Lab lab = Lab.open();
  private final Host hub = lab.host("hub");
  private final Host site = lab.host("site");
  private final Daemon server = Daemon.server(hub, "rate = '100 Mb/s'").channel("data");
  private final Daemon client = Daemon.client(site);

  @AfterEach
  void close() {
    try (lab) {
      // A process that is killed leaves libfaketime's shared memory behind.
      for (Host host : List.of(hub, site)) {
        host.run("touch faked; for pid in $(cat faked); do rm -f /dev/shm/*faketime_s*_$pid; done");
      }
    }
  }

  private void startBoth() {
    server.launch();
    client.start();
    server.awaitReady();
  }

  private List<WorkloadFile> submit(String name, long size) {
    return server.submit("data", List.of(new WorkloadFile(name, size)));
  }

  private void await(List<WorkloadFile> files) {
    lab.awaitFiles(files, client.incoming("data"));
  }

  private void awaitTrouble(Daemon daemon, String word) {
    lab.await("/health to name " + word, () -> daemon.get("/health").contains(word));
  }

  private void awaitSending() {
    lab.await("the first blocks", () -> client.metric("packets_total") > 1000);
  }

  @Test
  void resumesWhenAnInterfaceComesLateIsMadeAgainOrGoesDown() {
    site.eth0().unplug();
    startBoth();
    awaitTrouble(client, "eth0");
    List<WorkloadFile> early = submit("early", 100_000);
    site.eth0().plugIn();
    await(early);

    for (Nic nic : List.of(site.eth0(), hub.eth0())) {
      nic.unplug();
      awaitTrouble(nic == hub.eth0() ? server : client, "eth0");
      List<WorkloadFile> meanwhile = submit("while-" + nic.ipv4() + "-was-gone", 100_000);
      nic.plugIn();
      await(meanwhile);
    }

    hub.run("ip link set eth0 down");
    awaitTrouble(server, "eth0");
    List<WorkloadFile> queued = submit("queued", 100_000);
    hub.run("ip link set eth0 up");
    await(queued);
    lab.await("health", () -> server.metric("healthy") == 1);
  }

  @Test
  void warnsOfASmallReceiveBufferAndRepairsWhatAPauseCost() {
    client.through("exec setpriv --bounding-set -net_admin \"$@\"");
    startBoth();
    List<WorkloadFile> files = submit("image", 60_000_000);
    awaitSending();
    client.job().signal("STOP");
    double sent = server.metric("bytes_total");
    lab.await("more than any buffer", () -> server.metric("bytes_total") > sent + 35e6);
    client.job().signal("CONT");

    await(files);
    assertThat(client.metric("kernel_drops_total")).isPositive();
    long allowed = Long.parseLong(site.run("cat /proc/sys/net/core/rmem_max").strip());
    assertThat(client.job().log().contains("rmem_max")).isEqualTo(allowed < 16 << 20);
  }

  @Test
  void raisesASilenceAlarmAndJoinsAgain() {
    startBoth();
    await(submit("before", 1000));
    Nic.Fault reports = site.eth0().dropOutgoing("ip protocol igmp");
    Nic.Fault forgotten = site.eth0().drop("udp dport " + Daemon.FIRST_PORT);
    awaitTrouble(client, "nothing has arrived");
    lab.await("a fresh membership report", () -> reports.dropped() > 0);
    List<WorkloadFile> files = submit("during", 1000);
    forgotten.remove();

    await(files);
  }

  @Test
  void aClockThatIsADayOffAndStepsMidFileHasNoEffect() throws IOException {
    Path offset = Files.writeString(site.directory().resolve("offset"), "+1d");
    client
        .environment("FAKETIME_TIMESTAMP_FILE", offset.toString())
        .environment("FAKETIME_CACHE_DURATION", "1")
        .environment("FAKETIME_DONT_FAKE_MONOTONIC", "1")
        .environment("FAKETIME_FORCE_MONOTONIC_FIX", "0")
        .through(FAKE_TIME);
    site.eth0().lose(0.02);
    startBoth();
    List<WorkloadFile> files = submit("image", 40_000_000);
    awaitSending();
    Files.writeString(offset, "-1d");

    await(files);
    await(submit("after", 1000));
    client.job().stop();
    LocalDate started = LocalDate.parse(client.job().awaitLine("ready").substring(0, 10));
    try (Stream<String> rows =
        client
            .host()
            .evencast("files", "--json", "-c", client.writeConfig())
            .awaitSuccess()
            .lines()) {
      assertThat(rows)
          .anyMatch(row -> row.contains("after") && row.contains(started.minusDays(2) + "T"));
    }
  }

  @Test
  void deliversFilesThatWereQueuedADayBeforeARestart() {
    server
        .environment("FAKETIME", "-1d")
        .environment("FAKETIME_DONT_FAKE_MONOTONIC", "1")
        .environment("FAKETIME_FORCE_MONOTONIC_FIX", "0")
        .through(FAKE_TIME);
    startBoth();
    hub.run("ip link set eth0 down");
    awaitTrouble(server, "is down");
    List<WorkloadFile> files = server.submit("data", StandardWorkload.first(20, 1));
    lab.await("the queue", () -> server.metric("files_queued_total") == files.size());
    server.job().kill();

    server.environment("FAKETIME", "+0d").start();
    assertThat(server.metric("queue_age_seconds")).isGreaterThan(86_000);
    hub.run("ip link set eth0 up");
    await(files);
    lab.await("the ledger", () -> client.metric("files_total") >= files.size());
    assertThat(client.metric("files_total", "delivered")).isEqualTo(files.size());
  }

  @Test
  void aClockThatWasOnceAYearAheadLeavesDatesAgesAndVersionsRight() {
    Daemon dated =
        Daemon.client(site)
            .subscribe("data", "directory = 'incoming/{year}'")
            .subscribe("latest")
            .subscribe("aging");
    server
        .channel("latest")
        .channel("aging", "max-age = '1 s'", "retain = '2 s'", "max-rate = '8 Mb/s'")
        .environment("FAKETIME", "+366d")
        .environment("FAKETIME_DONT_FAKE_MONOTONIC", "1")
        .environment("FAKETIME_FORCE_MONOTONIC_FIX", "0")
        .through(FAKE_TIME)
        .start();
    dated.start();
    for (String channel : List.of("latest", "aging")) {
      lab.awaitFiles(
          server.submit(channel, List.of(new WorkloadFile("name", 100))), dated.incoming(channel));
    }
    server.job().stop();

    server.environment("FAKETIME", "+0d").start();
    List<WorkloadFile> files = submit("file", 1000);
    server.submit("latest", List.of(new WorkloadFile("name", 200)));
    server.submit(
        "aging",
        IntStream.range(0, 8).mapToObj(i -> new WorkloadFile("f" + i, 1_000_000)).toList());

    lab.awaitFiles(files, dated.incoming(Year.now(ZoneOffset.UTC).toString()));
    lab.await(
        "the later version",
        () -> dated.incoming("latest").resolve("name").toFile().length() == 200);
    lab.await("expiry", () -> server.metric("files_expired_total") > 0);
    lab.await("retention", () -> server.state().resolve("store/aging").toFile().list().length == 2);
    assertThat(dated.command("files", "--json", "--name", "file").awaitSuccess())
        .containsPattern("\"latency_ms\":\\d{1,5},");
  }

  @Test
  void aServerWithoutDescriptorsForAMomentGoesOnWithItsFile() {
    server.start();
    Daemon oneWay = Daemon.client(site, "nack = false").start();
    List<WorkloadFile> files = submit("large", 40_000_000);
    lab.await("the first blocks", () -> oneWay.metric("packets_total") > 1000);
    String limit = "prlimit --pid " + server.job().pid() + " --nofile=";

    hub.run(limit + "3:");
    Lab.pause(Duration.ofSeconds(2));
    hub.run(limit + "1024:");

    lab.awaitFiles(files, oneWay.incoming("data"));
    assertThat(server.job().log()).contains("too many files are open");
    assertThat(server.metric("files_unreadable_total")).isZero();
  }

  @Test
  void startsWithANoexecTempAndLeavesNoPileAfterKills() {
    Path temp = site.directory("temp");
    Path home = site.directory("home");
    client
        .environment("HOME", home.toString())
        .environment("JAVA_OPTS", "-Djava.io.tmpdir=" + temp + " -Duser.home=" + home)
        .through("mount --bind temp temp; mount -o remount,bind,noexec temp; exec \"$@\"");
    server.start();
    client.start().job().kill();
    long once = libraries();
    client.start().job().kill();
    client.start();

    await(submit("file", 1000));
    assertThat(client.job().log()).doesNotContain("NIO");
    assertThat(libraries()).isLessThanOrEqualTo(once);
  }

  @Test
  void losesNothingInADiskStallWithNoReturnPath() {
    StallCase run = new StallCase();
    run.rate = Rate.parse("100 Mb/s");
    run.count = 200;

    assertThat(run.run().unmet()).isEmpty();
  }

  private long libraries() {
    return Trees.list(site.directory()).stream().filter(f -> f.toString().endsWith(".so")).count();
  }
}
