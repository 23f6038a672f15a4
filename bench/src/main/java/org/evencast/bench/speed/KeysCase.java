package org.evencast.bench.speed;

import static org.evencast.bench.lab.LabException.attempt;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.evencast.bench.cases.Case;
import org.evencast.bench.cases.Flood;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.Trees;
import org.evencast.bench.report.Findings;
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

  @Override
  protected void run(Lab lab, Findings findings) {
    double open = measure(lab, false, findings);
    double restricted = measure(lab, true, findings);
    findings.atLeast("2 kB files a second, restricted over open", restricted / open, 0.7);
  }

  /** Returns the small files a second. Each kind of work follows a warm-up of half its size. */
  private double measure(Lab lab, boolean restricted, Findings findings) {
    String name = restricted ? "restricted" : "open";
    Host hub = lab.host(name + "-hub");
    Host site = lab.host(name + "-site");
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

    Flood.deliver(server, client, StandardWorkload.first(count / 2, 1));
    List<WorkloadFile> files = StandardWorkload.first(count, 2);
    double repairs = server.metric("repair_packets_total");
    double packets = server.metric("packets_total");
    Duration cpu = cpuTime(server, client);
    Flood.offer(server, Map.of(CHANNEL, files));
    long bytes = files.stream().mapToLong(WorkloadFile::size).sum();
    double megabits = sustainedRate(server, packets, bytes);
    lab.awaitArrival(files, client.incoming(CHANNEL), Lab.PATIENCE);
    findings.note(
        name + ": CPU s for a GB, both ends",
        cpuTime(server, client).minus(cpu).toMillis() * 1e6 / bytes);
    findings.atLeast(name + ": sustained Mb/s", megabits, 0.98 * RATE_MBPS);
    double repaired = server.metric("repair_packets_total") - repairs;
    findings.atMost(
        name + ": repairs, % of packets",
        100 * repaired / (server.metric("packets_total") - packets),
        1);
    findings.equal(name + ": files intact", Trees.intact(files, client.incoming(CHANNEL)), count);

    Flood.deliver(server, client, Flood.files("warm-", smallCount / 2, SMALL_BYTES));
    double perSecond =
        smallCount / Flood.deliver(server, client, Flood.files("small-", smallCount, SMALL_BYTES));
    findings.note(name + ": 2 kB files a second", perSecond);
    server.remove();
    client.remove();
    return perSecond;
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
