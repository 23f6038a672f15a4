package org.evencast.bench.speed;

import static org.evencast.bench.lab.LabException.attempt;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import org.evencast.bench.cases.Case;
import org.evencast.bench.cases.Flood;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.Network;
import org.evencast.bench.lab.Trees;
import org.evencast.bench.report.Findings;
import org.evencast.bench.report.Samples;
import org.evencast.common.keys.KeyFiles;
import org.evencast.common.keys.KeyType;
import org.evencast.common.keys.OwnKey;
import org.evencast.probe.workload.StandardWorkload;
import org.evencast.probe.workload.WorkloadFile;
import org.evencast.server.settings.Coding;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Sends the same work over an open channel and over a signed, restricted one. */
@Command(name = "keys", description = "Speed with signing and encryption, beside an open channel.")
public final class KeysCase extends Case {
  private static final double RATE_MBPS = 640;
  private static final int SMALL_BYTES = 2000;

  @Option(names = "--files", description = "Files of the standard workload; a hundred hold 32 MB.")
  int count = 3000;

  @Option(names = "--small-files", description = "Files of 2 kB.")
  int smallCount = 40_000;

  @Option(names = "--stations", description = "Entitled stations, of which one runs.")
  int stations = 4000;

  @Option(names = "--rounds", description = "The runs of each channel that count.")
  int rounds = 3;

  /** One server and its station, and what each round has measured. */
  private record Link(String name, Daemon server, Daemon client, List<Round> rounds) {
    double median(ToDoubleFunction<Round> figure) {
      return Samples.median(rounds.stream().mapToDouble(figure));
    }
  }

  private record Round(
      double megabits, double cpuForGigabyte, double repairPercent, double smallPerSecond) {}

  /** The channels take turns, so that a slow spell of the machine hits both. */
  @Override
  protected void run(Lab lab, Findings findings) {
    Link open = start(lab, false);
    Link restricted = start(lab, true);
    List<Link> both = List.of(open, restricted);
    for (int round = 1; round <= rounds; round++) {
      for (Link link : both) {
        link.rounds.add(measure(link.server, link.client, round));
      }
    }
    for (Link link : both) {
      findings.note(link.name + ": CPU s for a GB, both ends", link.median(Round::cpuForGigabyte));
      findings.atMost(link.name + ": repairs, % of packets", link.median(Round::repairPercent), 1);
      findings.note(link.name + ": 2 kB files a second", link.median(Round::smallPerSecond));
    }
    findings.atLeast("open: sustained Mb/s", open.median(Round::megabits), 0.98 * RATE_MBPS);
    findings.note("restricted: sustained Mb/s", restricted.median(Round::megabits));
    findings.atLeast(
        "sustained Mb/s, restricted over open",
        restricted.median(Round::megabits) / open.median(Round::megabits),
        0.97);
    findings.atLeast(
        "2 kB files a second, restricted over open",
        restricted.median(Round::smallPerSecond) / open.median(Round::smallPerSecond),
        0.7);
  }

  /** Starts both ends on a network of their own, and warms them with half of each kind of work. */
  private Link start(Lab lab, boolean restricted) {
    String name = restricted ? "restricted" : "open";
    Network network = lab.newNetwork();
    Host hub = lab.host(name + "-hub", network);
    Host site = lab.host(name + "-site", network);
    hub.eth0().offload(true);
    String rate = "rate = '" + RATE_MBPS + " Mb/s'";
    Daemon server =
        restricted
            ? Daemon.server(hub, rate, "key = 'server.key'")
                .channel(CHANNEL, "stations = 'stations'")
            : Daemon.server(hub, rate).channel(CHANNEL);
    Daemon client = restricted ? Daemon.client(site, makeKeys(hub, site)) : Daemon.client(site);
    server.launch();
    client.start();
    server.awaitReady();
    Flood.deliver(server, client, StandardWorkload.first(count / 2, 0));
    Flood.deliver(server, client, Flood.files("warm-", smallCount / 2, SMALL_BYTES));
    return new Link(name, server, client, new ArrayList<>());
  }

  /** Every byte is checked, and a wrong one ends the run. */
  private Round measure(Daemon server, Daemon client, int round) {
    Lab lab = server.host().lab();
    List<WorkloadFile> files = StandardWorkload.first(count, round);
    double repairs = server.metric("repair_packets_total");
    double packets = server.metric("packets_total");
    Duration cpu = cpuTime(server, client);
    Flood.offer(server, Map.of(CHANNEL, files));
    long bytes = files.stream().mapToLong(WorkloadFile::size).sum();
    double megabits = sustainedRate(server, packets, bytes);
    lab.awaitArrival(files, client.incoming(CHANNEL), Lab.PATIENCE);
    double cpuForGigabyte = cpuTime(server, client).minus(cpu).toMillis() * 1e6 / bytes;
    double repaired = server.metric("repair_packets_total") - repairs;
    double repairPercent = 100 * repaired / (server.metric("packets_total") - packets);
    lab.awaitFiles(files, client.incoming(CHANNEL));
    Trees.empty(client.incoming(CHANNEL));

    List<WorkloadFile> small = Flood.files("small-" + round + "-", smallCount, SMALL_BYTES);
    double smallPerSecond = smallCount / Flood.deliver(server, client, small);
    return new Round(megabits, cpuForGigabyte, repairPercent, smallPerSecond);
  }

  /** Returns the station's settings. */
  private String makeKeys(Host hub, Host site) {
    return attempt(
        () -> {
          Path trust =
              KeyFiles.create(
                  hub.directory().resolve("server.key"), OwnKey.generate(KeyType.SERVER));
          Path own =
              KeyFiles.create(
                  site.directory().resolve("station.key"), OwnKey.generate(KeyType.STATION));
          List<String> roster = new ArrayList<>(Files.readAllLines(own));
          while (roster.size() < stations) {
            roster.add(OwnKey.generate(KeyType.STATION).identity().text());
          }
          Files.write(hub.directory().resolve("stations"), roster);
          return "key = 'station.key'\ntrust = '" + trust.toAbsolutePath() + "'";
        });
  }

  /** The rate on the wire over the middle of the transfer, without its start and its tail. */
  private static double sustainedRate(Daemon server, double packetsBefore, long bytes) {
    Lab lab = server.host().lab();
    double packets = bytes / (double) Coding.DEFAULT_SEGMENT;
    lab.await("the start", () -> server.metric("packets_total") > packetsBefore + 0.1 * packets);
    double first = server.metric("bytes_total");
    long firstNs = System.nanoTime();
    Lab.pause(Duration.ofNanos((long) (0.7 * bytes * 8000 / RATE_MBPS)));
    return (server.metric("bytes_total") - first) * 8000 / (System.nanoTime() - firstNs);
  }

  private static Duration cpuTime(Daemon server, Daemon client) {
    return server.job().cpuTime().plus(client.job().cpuTime());
  }
}
