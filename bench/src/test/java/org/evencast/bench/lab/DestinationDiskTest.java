package org.evencast.bench.lab;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.evencast.probe.workload.WorkloadFile;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A station's disks fail and recover. Only its host sees the mounts. */
@Tag("lab")
class DestinationDiskTest {
  private final Lab lab = Lab.open();
  private Daemon server;
  private Daemon client;
  private Path incoming;

  @BeforeEach
  void start() {
    server = Daemon.server(lab.host("hub"), "rate = '100 Mb/s'").channel("data").launch();
    client = Daemon.client(lab.host("site").keepMounts()).start();
    server.awaitReady();
    incoming = client.incoming("data");
  }

  @AfterEach
  void close() {
    lab.close();
  }

  @Test
  void recoversFromAFullDiskAndThenAReadOnlyOne() {
    besideClient("mount -t tmpfs -o size=8m tmpfs " + incoming);
    besideClient("fallocate -l 6m " + incoming.resolve("ballast"));
    List<WorkloadFile> big = server.submit("data", List.of(new WorkloadFile("big", 5_000_000)));
    awaitHealth("the disk is full");
    assertThat(asClientSees(incoming).resolve("big")).doesNotExist();
    besideClient("rm " + incoming.resolve("ballast"));
    lab.awaitFiles(big, asClientSees(incoming));
    awaitHealth("ok\n");

    besideClient("mount -o remount,ro " + incoming);
    List<WorkloadFile> small = server.submit("data", List.of(new WorkloadFile("a/small", 900)));
    awaitHealth("read-only");
    besideClient("mount -o remount,rw " + incoming);
    lab.awaitFiles(small, asClientSees(incoming));
    awaitHealth("ok\n");

    assertThat(client.job().log()).doesNotContain("missed");
  }

  @Test
  void publishesIntoAMountBelowTheDestination() {
    Path below = incoming.resolve("below");
    besideClient("mkdir " + below);
    besideClient("mount -t tmpfs tmpfs " + below);

    lab.awaitFiles(
        server.submit("data", List.of(new WorkloadFile("below/deeper/file", 2_000_000))),
        asClientSees(incoming));

    assertThat(Files.exists(below.resolve("deeper"))).isFalse();
  }

  private void awaitHealth(String text) {
    lab.await("/health to say " + text, () -> client.get("/health").contains(text));
  }

  private void besideClient(String command) {
    client.host().run(command);
  }

  private Path asClientSees(Path path) {
    return client.host().seen(path.toString());
  }
}
