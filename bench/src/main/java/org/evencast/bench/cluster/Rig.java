package org.evencast.bench.cluster;

import static org.evencast.bench.cases.Case.CHANNEL;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.evencast.bench.lab.Capture;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.Nic;
import org.evencast.bench.lab.ReleaseOne;
import org.evencast.bench.report.Findings;
import org.evencast.common.units.Rate;

/**
 * A cluster under the standard workload, four stations that lose packets, and a host that hears all
 * and loses none. The stations are of this release and of release 1, two-way and one-way. Several
 * cases can take turns on one rig: each leaves both nodes running.
 */
final class Rig implements AutoCloseable {
  static final int BLOCK_LENGTH = 64;
  static final int SEGMENT_BYTES = 1_280;

  private static final double LOSS = 0.02;

  /** A file's bytes as a share of the link's, with the parity that one-way stations need. */
  private static final double PAYLOAD = 0.7;

  /** Files that have not come after so long without any that did are taken as lost. */
  private static final Duration STALL = Duration.ofSeconds(30);

  /** A second copy of the last file would come within this time. */
  private static final Duration AFTERMATH = Duration.ofMillis(500);

  private static final int NAMES_SHOWN = 10;

  final Lab lab;
  final Rate rate;
  final Centre centre;
  final Supply supply;
  final Host tap;

  private final List<Outlet> outlets = new ArrayList<>();
  private final List<Nic.Fault> losses = new ArrayList<>();
  private final Set<String> judged = new HashSet<>();

  /** The workload fills the share {@code load} of the link, on one of the channels. */
  Rig(Lab lab, Rate rate, double load, int channels) {
    this.lab = lab;
    this.rate = rate;
    tap = lab.host("tap");
    ReleaseOne old = ReleaseOne.install(lab);
    List<Daemon> stations =
        List.of(
            Daemon.client(lab.host("two-way")).launch(),
            Daemon.client(lab.host("one-way"), "nack = false").launch(),
            old.run(Daemon.client(lab.host("old-two-way"))).launch(),
            old.run(Daemon.client(lab.host("old-one-way"), "nack = false")).launch());
    centre = new Centre(lab, false);
    stations.forEach(Daemon::awaitReady);
    centre.startNodes(host -> withIdleChannels(node(host), channels - 1));
    supply =
        new Supply(centre.nodes(), new Rate(Math.round(rate.bitsPerSecond() * load * PAYLOAD)));
    stations.forEach(station -> outlets.add(new Outlet(station, supply.offered())));
    awaitFlow(centre.sender());
    stations.forEach(station -> losses.add(station.host().eth0().lose(LOSS)));
  }

  private Daemon node(Host host) {
    return Daemon.server(
            host,
            Centre.NAME,
            "rate = '" + rate + "'",
            "burst = '5 ms'", // The sender shares its cores with the stores and the stations.
            "catch-up = '" + host.eth0().ipv4() + ":8472'")
        .channel(
            CHANNEL,
            "survive-loss = '5%'",
            "retain-size = '2 GB'",
            "block-length = " + BLOCK_LENGTH,
            "segment-size = " + SEGMENT_BYTES);
  }

  private static Daemon withIdleChannels(Daemon node, int count) {
    IntStream.range(0, count).forEach(i -> node.channel("idle-" + i));
    return node;
  }

  /** Starts a capture for an {@link Airtime}, and returns once it has seen data. */
  Capture listen() {
    Capture capture = tap.eth0().capture("udp and ip multicast");
    awaitFlow(centre.sender());
    return capture;
  }

  /** Waits until a new file in this node's inbox has reached a station. */
  void awaitFlow(Daemon node) {
    Set<String> file = Set.of(supply.add(node, 1_000).name());
    lab.await(file + " to arrive", () -> outlets.get(0).lacking(file).isEmpty());
  }

  /** Waits until the other node has taken over from this one, and delivers. */
  void awaitMoveFrom(Daemon node) {
    Daemon heir = centre.other(node);
    centre.awaitSending(heir);
    awaitFlow(heir);
  }

  /** Kills a node, waits for the other to take over, and starts it again. */
  void killAndRestart(Daemon node, boolean diskToo) {
    supply.avoid(node);
    node.job().kill();
    if (diskToo) {
      supply.writeOff(node);
      Centre.loseDisk(node, CHANNEL);
    }
    restartAfterMove(node);
  }

  /** The same with SIGTERM. Returns the node's exit status. */
  int stopAndRestart(Daemon node) {
    supply.avoid(node);
    int status = node.job().stop();
    restartAfterMove(node);
    return status;
  }

  private void restartAfterMove(Daemon node) {
    awaitMoveFrom(node);
    node.start();
    supply.include(node);
  }

  /** Stops the supply, and checks that each file since the last such check has arrived once. */
  void expectEachFileOnce(Findings findings) {
    expectEachFile(findings);
    outlets.forEach(outlet -> expectNone(findings, outlet, "doubled", outlet.takeDoubled()));
  }

  /** The same where a file may rightly come twice. */
  void expectEachFileAtLeastOnce(Findings findings) {
    expectEachFile(findings);
    for (Outlet outlet : outlets) {
      findings.note(outlet.station.host().name() + ": files doubled", outlet.takeDoubled().size());
    }
  }

  private void expectEachFile(Findings findings) {
    supply.close();
    Set<String> owed = supply.owed();
    owed.removeAll(judged);
    judged.addAll(owed);
    awaitArrival(owed);
    centre.awaitHealth();
    Daemon sender = centre.sender();
    lab.await("an empty queue", () -> sender.metric("queue_files") == 0);
    Lab.pause(AFTERMATH);
    findings.atLeast("files offered", owed.size(), 1);
    findings.atLeast(
        "packets lost on the way to each station",
        losses.stream().mapToLong(Nic.Fault::dropped).min().orElseThrow(),
        1);
    for (Outlet outlet : outlets) {
      findings.note(
          outlet.station.host().name() + ": packets dropped by its kernel",
          outlet.station.metric("kernel_drops_total"));
      expectNone(findings, outlet, "lost", outlet.lacking(owed));
      expectNone(findings, outlet, "wrong", outlet.takeWrong());
    }
  }

  /** Waits for as long as files keep arriving, or the queue keeps changing. */
  private void awaitArrival(Set<String> owed) {
    long movedNs = System.nanoTime();
    double left = -1;
    for (int lacking = lacking(owed);
        lacking > 0 && System.nanoTime() - movedNs < STALL.toNanos();
        lacking = lacking(owed)) {
      double queued = centre.sender().metric("queue_bytes");
      if (lacking + queued != left) {
        left = lacking + queued;
        movedNs = System.nanoTime();
      }
      Lab.pause(AFTERMATH);
    }
  }

  private int lacking(Set<String> owed) {
    return outlets.stream().mapToInt(outlet -> outlet.lacking(owed).size()).sum();
  }

  private static void expectNone(
      Findings findings, Outlet outlet, String kind, List<String> names) {
    String what = outlet.station.host().name() + ": files " + kind;
    findings.equal(what, names.size(), 0);
    names.stream().limit(NAMES_SHOWN).forEach(name -> System.err.println(what + ": " + name));
    if (!names.isEmpty()) {
      outlet
          .station
          .job()
          .log()
          .lines()
          .filter(line -> line.contains("WARN"))
          .limit(NAMES_SHOWN)
          .forEach(System.err::println);
    }
  }

  @Override
  public void close() {
    try (centre;
        supply) {
      outlets.forEach(Outlet::close);
    }
  }
}
