package org.evencast.bench.lab;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.evencast.probe.workload.WorkloadFile;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A server and a station each have a disk of their own. Both hang at once. */
@Tag("lab")
class HungDiskTest {
  private final Lab lab = Lab.open();
  private final List<LoopDisk> frozen = new ArrayList<>();

  @AfterEach
  void close() {
    // A process that waits for a frozen disk cannot even be killed.
    try (lab) {
      List.copyOf(frozen).forEach(this::thaw);
    }
  }

  @Test
  void eitherSideSaysThatItsDiskHangsStillAnswersAndRecovers() {
    Host hung = lab.host("hung");
    Host site = lab.host("site");
    LoopDisk serverDisk = new LoopDisk(hung, "disk", "ext4", 400);
    LoopDisk stationDisk = new LoopDisk(site, "disk", "ext4", 400);
    Daemon hungServer =
        Daemon.server(hung, "name = 'hung'", "rate = '20 Mb/s'", "state = 'disk/state'")
            .channel("late", "address = '239.255.79.1:4799'")
            .launch();
    Daemon server =
        Daemon.server(lab.host("hub"), "name = 'hub'", "rate = '20 Mb/s'").channel("data").launch();
    Daemon client =
        Daemon.client(site, "state = 'disk/state'")
            .subscribe("*", "directory = 'disk/{channel}'")
            .launch();
    List.of(hungServer, server, client).forEach(Daemon::awaitReady);
    lab.awaitFiles(hungServer.submit("late", files("first")), stationDisk.resolve("late"));
    lab.awaitFiles(server.submit("data", files("first")), stationDisk.resolve("data"));

    freeze(serverDisk);
    freeze(stationDisk);
    List<WorkloadFile> late = hungServer.submit("late", files("second"));
    List<WorkloadFile> data = server.submit("data", files("second"));

    for (Daemon daemon : List.of(hungServer, client)) {
      lab.await("a report of the disk", () -> daemon.get("/health").contains("waiting for"));
      daemon.job().awaitLine("WARN.*stuck for over.*disk");
      assertThat(daemon.metric("healthy")).isZero();
      daemon.get("/files.json"); // A search of the frozen database must not hold up what follows.
      Job status = daemon.command("status");
      assertThat(status.awaitExit()).isEqualTo(1);
      assertThat(status.log()).contains("UNHEALTHY", "stuck for over");
    }
    assertThat(server.get("/health")).isEqualTo("ok\n");

    List.copyOf(frozen).forEach(this::thaw);
    lab.awaitFiles(late, stationDisk.resolve("late"));
    lab.awaitFiles(data, stationDisk.resolve("data"));
    for (Daemon daemon : List.of(hungServer, client)) {
      lab.await("health", () -> daemon.get("/health").equals("ok\n"));
    }
    assertThat(client.job().log()).contains("recovered").doesNotContain("missed");
  }

  @Test
  void aPauseOfTheWholeProcessIsNoStall() {
    Daemon server = Daemon.server(lab.host("hub"), "rate = '8 Mb/s'").channel("data").start();
    server.submit("data", List.of(new WorkloadFile("big", 50_000_000)));
    lab.await("data", () -> server.metric("source_packets_total") > 0);

    server.job().signal("STOP");
    Lab.pause(Duration.ofSeconds(17));
    server.job().signal("CONT");

    // After so long a pause the channel starts again, and its counters with it.
    server.job().awaitLine("goes on in a new stream");
    lab.await("the channel", () -> server.get("/metrics").contains("source_packets_total"));
    lab.await("more data", () -> server.metric("source_packets_total") > 1500);
    assertThat(server.job().log()).doesNotContain("stuck", "sent nothing");
    assertThat(server.get("/health")).isEqualTo("ok\n");
  }

  private static List<WorkloadFile> files(String name) {
    return List.of(new WorkloadFile(name, 900_000), new WorkloadFile(name + "-small", 900));
  }

  private void freeze(LoopDisk disk) {
    frozen.add(disk);
    disk.freeze();
  }

  private void thaw(LoopDisk disk) {
    frozen.remove(disk);
    disk.thaw();
  }
}
