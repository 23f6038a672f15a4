package org.evencast.bench.cluster;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.evencast.bench.cases.Case;
import org.evencast.bench.cases.Offer;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Job;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.LabException;
import org.evencast.bench.lab.Trees;
import org.evencast.bench.report.Findings;
import org.evencast.bench.report.Samples;
import org.evencast.common.units.Rate;
import org.evencast.probe.workload.StandardWorkload;
import org.evencast.probe.workload.WorkloadFile;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * Offers the same workload to a lone server, beside an idle database and bucket, then to a
 * cluster's sender, then to its standby. Meanwhile it times bulletins on an urgent channel.
 */
@Command(
    name = "cluster-cost",
    description = "A cluster beside a lone server: rate, CPU and bulletin latency.")
public final class CostCase extends Case {
  private static final String URGENT = "urgent";
  private static final Duration BULLETIN_GAP = Duration.ofMillis(100);

  /** Packets for each source packet, with the usual parity. */
  private static final double OVERHEAD = 1.07;

  @Option(names = "--rate", description = "The link's rate.")
  Rate rate = Rate.parse("300 Mb/s");

  @Option(names = "--files", description = "The files of each run; a hundred hold about 32 MB.")
  int count = 4_000;

  @Option(names = "--warm-up", description = "The files before each run, which are not measured.")
  int warmUp = 1_500;

  @Option(
      names = "--grace",
      description = "By how much a cluster may end later than a lone server.")
  Duration grace = Duration.ofSeconds(2);

  @Option(names = "--tls", description = "Use TLS to the database and the bucket.")
  boolean tls;

  private final StandardWorkload workload = new StandardWorkload(1);
  private int bulletins;

  @Override
  protected void run(Lab lab, Findings findings) {
    try (Centre centre = new Centre(lab, tls)) {
      Daemon station = Daemon.client(lab.host("site")).launch();
      Daemon lone = server(lab.host("lone"), "name = 'lone'").start();
      Map<String, ProcessHandle> loneParts = parts(centre, Map.of("server", lone));
      double limit =
          measure("lone", lone, station.awaitReady(), loneParts, findings) + grace.toMillis() / 1e3;
      lone.remove();
      station.remove();

      centre.startNodes(host -> server(host, Centre.NAME));
      station.start();
      Daemon sender = centre.sender();
      Daemon standby = centre.other(sender);
      Map<String, ProcessHandle> parts =
          parts(centre, Map.of("sender", sender, "standby", standby));
      for (Daemon fed : List.of(sender, standby)) {
        String run = fed.equals(sender) ? "fed at the sender" : "fed at the standby";
        findings.atMost(
            run + ": keeps up with the lone server, s",
            measure(run, fed, station, parts, findings),
            limit);
      }
      findings.equal("the same node still sends", Centre.isSending(sender), true);
    }
  }

  private Daemon server(Host host, String name) {
    return Daemon.server(host, name, "rate = '" + rate + "'")
        .channel(CHANNEL, "retain-size = '1 GB'")
        .channel(URGENT, "priority = 10");
  }

  private static Map<String, ProcessHandle> parts(Centre centre, Map<String, Daemon> servers) {
    Map<String, ProcessHandle> parts = new TreeMap<>();
    servers.forEach(
        (role, server) -> parts.put(role, ProcessHandle.of(server.job().pid()).orElseThrow()));
    parts.put("PostgreSQL", centre.database.primary().process().handle());
    parts.put("MinIO", centre.bucket.minio.process().handle());
    return parts;
  }

  /** Returns the seconds from the first offer to the last arrival. */
  private double measure(
      String run, Daemon fed, Daemon station, Map<String, ProcessHandle> parts, Findings findings) {
    Lab lab = fed.host().lab();
    Path incoming = station.incoming(CHANNEL);
    timeBulletin(fed, station);
    lab.awaitArrival(Offer.start(fed, next(warmUp), rate, OVERHEAD).join(), incoming, Lab.PATIENCE);
    Trees.empty(incoming);

    Map<String, Duration> before = new TreeMap<>();
    parts.forEach((part, process) -> before.put(part, Job.cpuTimeOf(process)));
    List<WorkloadFile> files = next(count);
    long startNs = System.nanoTime();
    CompletableFuture<?> offer = Offer.start(fed, files, rate, OVERHEAD);
    DoubleStream.Builder latencies = DoubleStream.builder();
    do {
      latencies.add(timeBulletin(fed, station));
      Lab.pause(BULLETIN_GAP);
    } while (!offer.isDone());
    offer.join();
    lab.awaitArrival(files, incoming, Lab.PATIENCE);
    double seconds = (System.nanoTime() - startNs) / 1e9;

    parts.forEach(
        (part, process) ->
            findings.note(
                run + ": " + part + ", cores",
                Job.cpuTimeOf(process).minus(before.get(part)).toMillis() / 1e3 / seconds));
    double[] millis = latencies.build().toArray();
    findings.note(
        run + ": files, Mb/s",
        files.stream().mapToLong(WorkloadFile::size).sum() * 8 / 1e6 / seconds);
    findings.note(run + ": bulletin, median ms", Samples.median(Arrays.stream(millis)));
    findings.note(
        run + ": bulletin, 99th percentile ms", Samples.percentile(Arrays.stream(millis), 0.99));
    findings.equal(run + ": files intact", Trees.intact(files, incoming), count);
    Trees.empty(incoming);
    return seconds;
  }

  private List<WorkloadFile> next(int files) {
    return Stream.generate(workload::next).limit(files).toList();
  }

  private double timeBulletin(Daemon fed, Daemon station) {
    WorkloadFile file = new WorkloadFile("bulletin-" + bulletins++, 1_000);
    Path incoming = station.incoming(URGENT);
    long startNs = System.nanoTime();
    fed.submit(URGENT, List.of(file));
    while (!Trees.holds(incoming, file)) {
      if (System.nanoTime() - startNs > Lab.PATIENCE.toNanos()) {
        throw new LabException(file.name() + " did not arrive: " + fed.job());
      }
      Lab.pause(Duration.ofMillis(1));
    }
    return (System.nanoTime() - startNs) / 1e6;
  }
}
