package org.evencast.bench.kills;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.evencast.bench.cases.Case;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.LoopDisk;
import org.evencast.bench.lab.Trees;
import org.evencast.bench.report.Findings;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * Sends the standard workload over a lossy link while either side loses power. Each side has its
 * state and its files on an ext4 of its own.
 */
@Command(name = "power-cuts", description = "Cuts the power of server and station, on real ext4.")
public final class PowerCutsCommand extends Case {
  private static final Duration LONGEST_LIFE = Duration.ofSeconds(2);
  private static final int DISK_MEGABYTES = 3000;
  private static final long RETAINED_BYTES = 1_000_000_000;
  private static final int LARGEST_BURST = 20;
  private static final double SHORTEST_DELAY_NS = 1e6;
  private static final double LONGEST_DELAY_NS = 300e6;

  /** Where a server that runs as root notes how far it has numbered. A reboot empties it. */
  private static final String WITNESS = "/dev/shm/evencast-root";

  @Option(names = "--cuts", description = "How many times to cut the power of each side.")
  int cuts = 100;

  @Option(names = "--seed", description = "Chooses the files, the order of cuts and the pauses.")
  long seed = 1;

  @Option(names = "--no-flush", description = "A control that must fail: durable = false.")
  boolean noFlush;

  @Override
  protected void run(Lab lab, Findings findings) {
    lab.useQuickCompiler();
    Host hub = lab.host("hub");
    Host site = lab.host("site");
    site.eth0().lose(0.01);
    LoopDisk serverDisk = makeDisk(hub);
    LoopDisk stationDisk = makeDisk(site);
    // The mount keeps this server's witness apart from those of other servers on the machine.
    hub.run("mkdir -p -m 700 %1$s; mount -t tmpfs -o mode=700 witness %1$s".formatted(WITNESS));
    Daemon server = server(hub).launch();
    Daemon client = station(site).start();
    server.awaitReady();
    lab.await("a witness in " + WITNESS, () -> !Trees.list(hub.seen(WITNESS)).isEmpty());

    Random random = new Random(seed);
    Producer producer = new Producer(serverDisk.resolve("files"), seed);
    Traffic traffic = new Traffic(server, client, producer, stationDisk.resolve("files"), random);
    List<Daemon> victims = new ArrayList<>(Collections.nCopies(cuts, server));
    victims.addAll(Collections.nCopies(cuts, client));
    Collections.shuffle(victims, random);
    int respites = 0;
    for (Daemon victim : victims) {
      traffic.flowForUpTo(LONGEST_LIFE);
      giveWork(producer, random);
      if (victim.equals(server)) {
        reboot(server, serverDisk);
        Trees.empty(hub.seen(WITNESS));
      } else {
        reboot(client, stationDisk);
      }
      traffic.restart(victim);
      // Only retained files are promised, and a station that keeps crashing falls ever further
      // behind.
      if (traffic.lagBytes() > RETAINED_BYTES * 3 / 4) {
        respites++;
        traffic.flowUntilLagIs(RETAINED_BYTES / 4);
      }
    }
    findings.note("respites, which kept the station within retention", respites);
    findings.note("power cuts of each side", cuts);
    traffic.conclude(findings, stationDisk.resolve("state"));
  }

  private static LoopDisk makeDisk(Host host) {
    LoopDisk disk = new LoopDisk(host, "disk", "ext4", DISK_MEGABYTES);
    host.run("mkdir disk/files; sync disk");
    return disk;
  }

  /** Retention is small enough that a full run also cuts the power while files are released. */
  private static Daemon server(Host hub) {
    return Daemon.server(
            hub,
            "state = 'disk/state'",
            "rate = '200 Mb/s'",
            "repair-share = '80%'",
            "catch-up = '0.0.0.0:8472'")
        .channel(CHANNEL, "inbox = 'disk/files'", "retain-size = '" + RETAINED_BYTES + " B'");
  }

  private Daemon station(Host site) {
    return Daemon.client(site, "state = 'disk/state'", "start = 'oldest'", "durable = " + !noFlush)
        .subscribe(CHANNEL, "directory = 'disk/files'");
  }

  /**
   * Hands over a burst and waits a moment, so that the cut finds files being stored or published.
   * Those steps take from a millisecond to a large part of a second, so the delay is even on a
   * logarithmic scale. Producer and consumer rest meanwhile: a flush of theirs commits ext4's whole
   * journal, and would make up for one that a daemon left out.
   */
  private static void giveWork(Producer producer, Random random) {
    for (int left = 1 + random.nextInt(LARGEST_BURST); left > 0; left--) {
      producer.handOverNext();
    }
    double factor = Math.pow(LONGEST_DELAY_NS / SHORTEST_DELAY_NS, random.nextDouble());
    Lab.pause(Duration.ofNanos((long) (SHORTEST_DELAY_NS * factor)));
  }

  private static void reboot(Daemon daemon, LoopDisk disk) {
    disk.cutPower(daemon.job());
    disk.unmount();
    disk.mount();
  }
}
