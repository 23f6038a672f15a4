package org.evencast.bench.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Job;
import org.evencast.bench.lab.Lab;
import org.evencast.probe.workload.WorkloadFile;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * The server's state is on a small disk of its own, which only the server's process has mounted.
 */
@Tag("lab")
class ServerFaultsLabTest {
  private final Lab lab = Lab.open();
  private final Host hub = lab.host("hub");
  private Daemon server;
  private Daemon client;
  private int offered;

  @AfterEach
  void closeLab() {
    lab.close();
  }

  private void start() {
    start("");
  }

  private void start(String script) {
    server = Daemon.server(hub, "rate = '200 Mb/s'").channel("data");
    server
        .through(script + "mount -t tmpfs -o size=40m state '" + server.state() + "'; exec \"$@\"")
        .start();
    client = Daemon.client(lab.host("site")).start();
  }

  @Test
  void waitsOutAFullDiskAndThenAReadOnlyStore() {
    start();
    onStateDisk("cat /dev/zero > ballast || true");
    List<WorkloadFile> files = offer(20, 1000);
    files.addAll(offer(3, 500_000));
    lab.await("the reason", () -> server.get("/health").contains("full"));
    onStateDisk("rm ballast");
    awaitRecovery(files);

    onStateDisk("mount --bind store store; mount -o remount,bind,ro store");
    files = offer(20, 1000);
    files.addAll(offer(3, 500_000));
    lab.await("the reason", () -> server.get("/health").contains("read-only"));
    onStateDisk("umount -l store");
    awaitRecovery(files);
  }

  @Test
  void moreThanTheDiskHoldsPassesThroughIt() {
    start();
    lab.awaitFiles(offer(60, 1_000_000), client.incoming("data"));
  }

  @Test
  void understandsTheSystemsErrorsInAnotherLanguage() {
    Path locales = lab.directory("locales");
    hub.run("localedef -i de_DE -f UTF-8 " + locales.resolve("de_DE.UTF-8"));
    String german = "export LOCPATH=" + locales + " LC_ALL=de_DE.UTF-8; ";
    assertThat(hub.run(german + "cat / 2>&1 || true")).contains("Verzeichnis");
    start(german);

    onStateDisk("mount --bind store store; mount -o remount,bind,ro store");
    offer(1, 1000);

    lab.await("the advice", () -> server.get("/health").contains("mount it for writing"));
  }

  @Test
  void aSegmentAboveTheMtuIsRefusedWithTheSizeThatFits() {
    hub.run("ip link set eth0 mtu 1300");
    Job job = Daemon.server(hub, "rate = '10 Mb/s'").channel("data").launch().job();
    assertThat(job.awaitExit()).isEqualTo(2);
    assertThat(job.log()).contains("the most that fits is 1208");
  }

  private List<WorkloadFile> offer(int count, int size) {
    return new ArrayList<>(
        server.submit(
            "data",
            Stream.generate(() -> new WorkloadFile("file-" + offered++, size))
                .limit(count)
                .toList()));
  }

  private void awaitRecovery(List<WorkloadFile> files) {
    lab.awaitFiles(files, client.incoming("data"));
    lab.await("health", () -> server.get("/health").startsWith("ok"));
    assertThat(server.metric("files_queued_total")).isEqualTo(offered);
  }

  private void onStateDisk(String script) {
    hub.run(
        "nsenter -t %d -m sh -ec 'cd %s; %s'"
            .formatted(server.job().pid(), server.state(), script));
  }
}
