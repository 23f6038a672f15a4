package org.evencast.bench.compression;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.util.Objects.requireNonNull;
import static org.evencast.bench.lab.LabException.attempt;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.evencast.bench.cases.Case;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.JobThread;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.LabException;
import org.evencast.bench.lab.Trees;
import org.evencast.bench.report.Findings;
import org.evencast.common.units.Rate;
import org.evencast.probe.workload.StandardWorkload;
import org.evencast.probe.workload.WorkloadFile;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * One server has a channel that compresses and one that does not. They get the same work in turns,
 * so both run on the same compiled code and meet the same noise.
 */
@Command(
    name = "compression",
    description = "Time saved on netCDF samples, and CPU spent on data that does not compress.")
public final class CompressionCase extends Case {
  private static final String OFF = "off";
  private static final String ON = "on";

  @Option(
      names = "--samples",
      description =
          "Directories of netCDF files; these are Debian's ferret-datasets and libncarg-data.")
  List<Path> samples =
      List.of(Path.of("/usr/share/ferret-vis/data"), Path.of("/usr/share/ncarg/data"));

  @Option(names = "--rate", description = "The link's rate.")
  Rate rate = Rate.parse("300 Mb/s");

  @Option(names = "--sample-rounds", description = "How often each channel sends the samples.")
  int sampleRounds = 3;

  @Option(
      names = "--noise-rounds",
      description = "How often each channel sends noise, after a quarter as many to warm up.")
  int noiseRounds = 36;

  @Option(
      names = "--noise-files",
      description = "Files in each such round, with the standard workload's sizes.")
  int noiseFiles = 100;

  /** Tests judge no time. */
  boolean judgeTimes = true;

  /** What one channel has taken, over its rounds. */
  private static final class Cost {
    double seconds;
    double serverCpu;
    double stationCpu;
    double intakeCpu;
    double wireBytes;
    final List<Double> cpuByRound = new ArrayList<>();
  }

  @Override
  protected void run(Lab lab, Findings findings) {
    if (judgeTimes) {
      lab.useFullCompiler();
    }
    Daemon server =
        Daemon.server(lab.host("hub"), "rate = '" + rate + "'")
            .channel(OFF, "retain = '5 s'")
            .channel(ON, "retain = '5 s'", "compress = true");
    server.host().eth0().offload(true);
    server.launch();
    Daemon client = Daemon.client(lab.host("site")).start();
    server.awaitReady();

    Path noise = writeNoise(lab.directory("noise"));
    compare(server, client, noise, noiseRounds / 4);
    Map<String, Cost> costs = compare(server, client, noise, noiseRounds);
    reportNoise(requireNonNull(costs.get(OFF)), requireNonNull(costs.get(ON)), findings);
    findings.equal("noise: bytes saved", (long) server.metric("bytes_saved_total"), 0L);

    Path netcdf = copySamples(lab.directory("netcdf"));
    List<WorkloadFile> files = filesIn(netcdf);
    findings.note("netCDF: files", files.size());
    findings.note("netCDF: MB", (double) bytes(files) / 1e6);
    costs = compare(server, client, netcdf, sampleRounds);
    reportSamples(requireNonNull(costs.get(OFF)), requireNonNull(costs.get(ON)), findings);
  }

  private void reportNoise(Cost off, Cost on, Findings findings) {
    double total = off.serverCpu + off.stationCpu;
    findings.note("noise: CPU s of both ends, off", total);
    // Only the intake's work differs, so this figure has far less noise than the next.
    double added = 100 * (on.intakeCpu - off.intakeCpu) / total;
    findings.check(
        "noise: CPU that the intake adds, % of that", added, "under 3", added < 3 || !judgeTimes);
    double more = 100 * ((on.serverCpu + on.stationCpu) / total - 1);
    findings.check("noise: % more CPU at both ends", more, "under 3", more < 3 || !judgeTimes);
    double mean = more / 100 * total / noiseRounds;
    double squares = 0;
    for (int round = 0; round < noiseRounds; round++) {
      squares += Math.pow(on.cpuByRound.get(round) - off.cpuByRound.get(round) - mean, 2);
    }
    findings.note("noise: that figure's standard error", 100 * Math.sqrt(squares) / total);
  }

  private void reportSamples(Cost off, Cost on, Findings findings) {
    findings.atLeast("netCDF: bytes on the wire, off over on", off.wireBytes / on.wireBytes, 1.8);
    findings.note("netCDF: s from inbox to destination, off", off.seconds / sampleRounds);
    findings.note("netCDF: s from inbox to destination, on", on.seconds / sampleRounds);
    findings.atLeast("netCDF: times as fast", off.seconds / on.seconds, judgeTimes ? 1.8 : 0);
    findings.note("netCDF: server's CPU, on over off", on.serverCpu / off.serverCpu);
    findings.note("netCDF: station's CPU, on over off", on.stationCpu / off.stationCpu);
  }

  /** The channels take turns at going first, so that a drift favours neither. */
  private static Map<String, Cost> compare(
      Daemon server, Daemon client, Path originals, int rounds) {
    Map<String, Cost> costs = new HashMap<>();
    for (int round = 0; round < rounds; round++) {
      for (String channel : round % 2 == 0 ? List.of(OFF, ON) : List.of(ON, OFF)) {
        deliver(
            server,
            client,
            channel,
            originals,
            costs.computeIfAbsent(channel, unused -> new Cost()));
      }
    }
    return costs;
  }

  /** Sends copies of a directory's files, checks every byte, and adds up what that took. */
  private static void deliver(
      Daemon server, Daemon client, String channel, Path originals, Cost cost) {
    Lab lab = server.host().lab();
    List<WorkloadFile> files = filesIn(originals);
    Path drafts = server.host().directory("drafts");
    Path inbox = server.inbox(channel);
    for (WorkloadFile file : files) {
      attempt(() -> Files.copy(originals.resolve(file.name()), drafts.resolve(file.name())));
    }
    lab.warmMemory(2 * bytes(files));
    String label = "channel=\"" + channel + "\"";
    double wireBytes = server.metric("bytes_total", label);
    Duration serverCpu = server.job().cpuTime();
    Duration stationCpu = client.job().cpuTime();
    Map<JobThread, Long> intakeNs = intakeNs(server);
    long startNs = System.nanoTime();

    for (WorkloadFile file : files) {
      attempt(
          () -> Files.move(drafts.resolve(file.name()), inbox.resolve(file.name()), ATOMIC_MOVE));
    }
    lab.awaitArrival(files, client.incoming(channel), Lab.PATIENCE);

    cost.seconds += (System.nanoTime() - startNs) / 1e9;
    double serverSpent = server.job().cpuTime().minus(serverCpu).toMillis() / 1e3;
    double stationSpent = client.job().cpuTime().minus(stationCpu).toMillis() / 1e3;
    intakeNs(server)
        .forEach((thread, ns) -> cost.intakeCpu += (ns - intakeNs.getOrDefault(thread, 0L)) / 1e9);
    cost.serverCpu += serverSpent;
    cost.stationCpu += stationSpent;
    cost.cpuByRound.add(serverSpent + stationSpent);
    cost.wireBytes += server.metric("bytes_total", label) - wireBytes;
    List<String> differences = Trees.differences(originals, client.incoming(channel));
    if (!differences.isEmpty()) {
      throw new LabException("channel " + channel + " delivered other files: " + differences);
    }
    Trees.empty(client.incoming(channel));
  }

  /** The CPU time of each thread that tries, compresses and hashes files. */
  private static Map<JobThread, Long> intakeNs(Daemon server) {
    Map<JobThread, Long> times = new HashMap<>();
    for (JobThread thread : JobThread.of(server.job())) {
      if (thread.pool().matches("intake|hash-.*")) {
        thread.state().ifPresent(state -> times.put(thread, state.cpuNs()));
      }
    }
    return times;
  }

  /** Generated workloads repeat their noise, which zstd would find. */
  private Path writeNoise(Path directory) {
    SplittableRandom random = new SplittableRandom(1);
    int number = 0;
    for (WorkloadFile file : StandardWorkload.first(noiseFiles, 1)) {
      byte[] content = new byte[(int) file.size()];
      random.nextBytes(content);
      Path path = directory.resolve("noise-" + number++);
      attempt(() -> Files.write(path, content));
    }
    return directory;
  }

  private Path copySamples(Path directory) {
    for (Path source : samples) {
      if (!Files.isDirectory(source)) {
        throw new LabException("no " + source + ": apt install ferret-datasets libncarg-data");
      }
      for (Path name : Trees.list(source)) {
        if (name.toString().matches(".*\\.(nc|cdf)")) {
          Path copy = directory.resolve(name.toString().replace('/', '-'));
          attempt(() -> Files.copy(source.resolve(name), copy));
        }
      }
    }
    return directory;
  }

  private static List<WorkloadFile> filesIn(Path directory) {
    return Trees.list(directory).stream()
        .map(name -> new WorkloadFile(name.toString(), directory.resolve(name).toFile().length()))
        .toList();
  }

  private static long bytes(List<WorkloadFile> files) {
    return files.stream().mapToLong(WorkloadFile::size).sum();
  }
}
