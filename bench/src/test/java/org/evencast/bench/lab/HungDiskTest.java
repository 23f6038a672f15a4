package org.evencast.bench.lab;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.evencast.probe.workload.WorkloadFile;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Each daemon has a disk of its own, in a mount namespace that ends with it. Both hang at once. */
@Tag("lab")
class HungDiskTest {
  private static final String OWN_DISK =
"""
truncate -s 400M disk.img
mkfs.ext4 -q disk.img
mkdir disk
mount -o loop disk.img disk
exec "$@"
""";

  private final Lab lab = Lab.open();
  private final List<Daemon> frozen = new ArrayList<>();

  @AfterEach
  void close() {
    // A process that waits for a frozen disk cannot even be killed.
    try (lab) {
      List.copyOf(frozen).forEach(this::thaw);
    }
  }

  @Test
  void eitherSideSaysThatItsDiskHangsStillAnswersAndRecovers() {
    Daemon hungServer =
        Daemon.server(lab.host("hung"), "name = 'hung'", "rate = '20 Mb/s'", "state = 'disk/state'")
            .channel("late", "address = '239.255.79.1:4799'")
            .through(OWN_DISK)
            .launch();
    Daemon server =
        Daemon.server(lab.host("hub"), "name = 'hub'", "rate = '20 Mb/s'").channel("data").launch();
    Daemon client =
        Daemon.client(lab.host("site"), "state = 'disk/state'")
            .subscribe("*", "directory = 'disk/{channel}'")
            .through(OWN_DISK)
            .launch();
    List.of(hungServer, server, client).forEach(Daemon::awaitReady);
    lab.awaitFiles(hungServer.submit("late", files("first")), onDisk(client, "late"));
    lab.awaitFiles(server.submit("data", files("first")), onDisk(client, "data"));

    freeze(hungServer);
    freeze(client);
    List<WorkloadFile> late = hungServer.submit("late", files("second"));
    List<WorkloadFile> data = server.submit("data", files("second"));

    for (Daemon daemon : frozen) {
      lab.await("a report of the disk", () -> daemon.get("/health").contains("waiting for"));
      daemon.job().awaitLine("WARN.*stuck for over.*disk");
      assertThat(daemon.metric("healthy")).isZero();
      daemon.get("/files.json"); // A search of the frozen database must not hold up what follows.
      Job status =
          daemon
              .host()
              .start(
                  "nsenter",
                  "--mount",
                  "--target",
                  daemon.job().pid(),
                  "--wd",
                  lab.launcher(),
                  "status",
                  "-c",
                  daemon.writeConfig());
      assertThat(status.awaitExit()).isEqualTo(1);
      assertThat(status.log()).contains("UNHEALTHY", "stuck for over");
    }
    assertThat(server.get("/health")).isEqualTo("ok\n");

    List.copyOf(frozen).forEach(this::thaw);
    lab.awaitFiles(late, onDisk(client, "late"));
    lab.awaitFiles(data, onDisk(client, "data"));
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

  private void freeze(Daemon daemon) {
    frozen.add(daemon);
    fsfreeze(daemon, "--freeze");
  }

  private void thaw(Daemon daemon) {
    frozen.remove(daemon);
    fsfreeze(daemon, "--unfreeze");
  }

  /** The check keeps it from ever freezing the file system around an absent mount. */
  private static void fsfreeze(Daemon daemon, String option) {
    daemon
        .host()
        .run(
            "nsenter --mount --target %d sh -ec 'mountpoint -q %2$s; fsfreeze %3$s %2$s'"
                .formatted(daemon.job().pid(), daemon.host().directory().resolve("disk"), option));
  }

  private static Path onDisk(Daemon daemon, String name) {
    return Path.of(
        "/proc/" + daemon.job().pid() + "/root" + daemon.host().directory(), "disk", name);
  }
}
