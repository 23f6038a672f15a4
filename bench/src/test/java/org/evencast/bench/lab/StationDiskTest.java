package org.evencast.bench.lab;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.evencast.probe.workload.WorkloadFile;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * A station on real file systems that go away, lose power or refuse renames. It has no return path,
 * so whatever it drops stays lost. The mounts are in a namespace that ends with the lab.
 */
@Tag("lab")
class StationDiskTest {
  private final Lab lab = Lab.open();
  private Host site;
  private Daemon server;
  private Daemon client;

  @BeforeEach
  void openNamespace() {
    site = lab.host("site").keepMounts();
  }

  @AfterEach
  void close() {
    lab.close();
  }

  @Test
  void filesWaitForAnUnmountedDiskAlsoAcrossARestart() {
    LoopDisk disk = makeDisk("ext4");
    site.run("ln -s data link");
    startServer();
    client = station().subscribe("*", "directory = 'link/in/{channel}/{year}'").start();
    send("before", 1, 1000);
    awaitDelivered(1);

    disk.unmount();
    send("small", 30, 1000);
    send("large", 1, 2_000_000);
    awaitHealth("is not mounted");
    lab.await("the files to be staged", () -> count("client-state/staging -name '*-*-*'") == 31);
    client.job().stop();
    client.start();
    awaitHealth("is not mounted");
    assertThat(site.run("ls -A data")).isEmpty();
    assertThat(client.metric("files_total", "delivered")).isZero();

    disk.mount();
    awaitDelivered(31);
    awaitHealth("ok\n");
    assertThat(count("data/in/data")).isEqualTo(32);
    assertThat(client.job().log()).doesNotContain("missed");
  }

  @Test
  void missesADiskThatIsUnmountedBeforeTheFirstFile() {
    site.run("mkdir real data; mount --bind real data");
    startServer();
    client = station().subscribe("*", "directory = 'data/{channel}'").start();
    lab.await("the disk to be noted", () -> !site.run("ls client-state/mounts").isBlank());

    site.run("umount data");
    List<WorkloadFile> files = send("first", 1, 1000);
    awaitHealth("is not mounted");
    assertThat(site.run("ls -A data")).isEmpty();

    site.run("mount --bind real data");
    lab.awaitFiles(files, site.seen("real/data"));
  }

  @Test
  void tellsARemovedDirectoryAndARetiredDiskFromAnUnmountedOne() {
    // A bind mount has the device number of what lies beneath it.
    site.run("mkdir real data; mount --bind real data");
    startServer();
    client = station().subscribe("*", "directory = 'data/{channel}'").start();
    send("first", 1, 1000);
    awaitDelivered(1);
    site.run("rm -r data/data");
    lab.awaitFiles(send("second", 1, 1000), site.seen("real/data"));
    awaitDelivered(2);

    site.run("umount data");
    List<WorkloadFile> files = send("third", 1, 1000);
    awaitHealth("is not mounted");
    assertThat(site.run("ls -A data")).isEmpty();
    site.run("rm " + client.get("/health").replaceFirst("(?s).* delete (\\S+).*", "$1"));

    lab.awaitFiles(files, site.seen("data/data"));
    awaitHealth("ok\n");
  }

  @Test
  void theSecondPassCompletesAFileAfterAPowerCut() {
    LoopDisk disk = makeDisk("ext4");
    startServer("repeat = 1", "repeat-after = '4 s'", "parity = '0%'");
    client = station("state = 'data/state'").subscribe("*", "directory = 'data/in'").start();
    List<WorkloadFile> files = send("large", 1, 11_000_000);
    lab.await("70% of the file", () -> count("data/state/staging -size +7700000c") > 0);
    server.job().signal("STOP");
    // Time for a checkpoint, and too little for the kernel to write the blocks by itself.
    Lab.pause(Duration.ofMillis(2500));

    disk.cutPower(client.job());
    disk.unmount();
    disk.mount();
    client.start();
    server.job().signal("CONT");

    lab.await("an end", () -> count("data/in") > 0 || client.job().log().contains("missed"));
    assertThat(client.job().log()).doesNotContain("missed").doesNotContain("hash");
    lab.awaitFiles(files, site.seen("data/in"));
  }

  @Test
  void filesOnAFuseFilesystemSurviveAPowerCut() {
    LoopDisk disk = makeDisk("ext4");
    site.run("mkdir fuse; bindfs data fuse");
    server = Daemon.server(lab.host("hub"), "rate = '20 Mb/s'").channel("data");
    client = station("start = 'oldest'").subscribe("*", "directory = 'fuse/in'").start();
    // Files that wait for the server's start are sure to share a bundle.
    List<WorkloadFile> files = send("small", 50, 1000);
    server.start();
    awaitDelivered(50);

    // bindfs passes no flush of a directory on. This commits the names, and no other content.
    site.run("touch data/mark; sync data/mark");
    disk.cutPower(client.job());
    site.run("umount fuse");
    disk.unmount();
    disk.mount();

    assertThat(count("data/in -size 1000c")).isEqualTo(50);
    lab.awaitFiles(files, site.seen("data/in"));
  }

  @Test
  void stagesInADestinationThatIsAnXfsProject() {
    makeDisk("xfs");
    site.run("mkdir data/in; xfs_io -c 'chproj 7' -c 'chattr +P' data/in");
    startServer();
    client = station("state = 'data/state'").subscribe("*", "directory = 'data/in/{year}'").start();
    List<WorkloadFile> files = new ArrayList<>(send("sub/small", 20, 1000));
    awaitDelivered(20);

    files.addAll(send("large", 1, 5_000_000));

    lab.await("staging in the project", () -> count("data/in/.evencast-* -size +9k") > 0);
    lab.awaitFiles(files, site.seen(site.run("echo data/in/2*").strip()));
    assertThat(client.job().log()).doesNotContain("missed");
  }

  @Test
  void outlastsAMomentWithoutDescriptors() {
    startServer();
    client = station().start();
    send("before", 1, 1000);
    awaitDelivered(1);
    String limit = "prlimit --pid " + client.job().pid() + " --nofile=";

    site.run(limit + "3:");
    List<WorkloadFile> files = new ArrayList<>(send("small", 20, 1000));
    files.addAll(send("large", 1, 1_500_000));
    Lab.pause(Duration.ofSeconds(3));
    site.run(limit + "1024:");

    lab.awaitFiles(files, site.seen("incoming/data"));
    assertThat(client.job().log()).doesNotContain("does not exist");
  }

  private void startServer(String... channel) {
    server = Daemon.server(lab.host("hub"), "rate = '20 Mb/s'").channel("data", channel).start();
  }

  private Daemon station(String... settings) {
    return Daemon.client(site, "nack = false\n" + String.join("\n", settings));
  }

  private List<WorkloadFile> send(String name, int count, long size) {
    return server.submit(
        "data", IntStream.range(0, count).mapToObj(i -> new WorkloadFile(name + i, size)).toList());
  }

  private LoopDisk makeDisk(String type) {
    return new LoopDisk(site, "data", type, 320);
  }

  private void awaitDelivered(int files) {
    lab.await(
        files + " deliveries",
        () -> client.metric("files_total", "delivered") == files || hasLostAny());
    assertThat(hasLostAny()).as(client.job().log()).isFalse();
  }

  private boolean hasLostAny() {
    return client.job().log().contains("missed");
  }

  private void awaitHealth(String text) {
    lab.await("/health to say " + text, () -> client.get("/health").contains(text));
  }

  /** The regular files that {@code find} finds. */
  private int count(String arguments) {
    return Integer.parseInt(site.run("find " + arguments + " -type f 2>/dev/null | wc -l").strip());
  }
}
