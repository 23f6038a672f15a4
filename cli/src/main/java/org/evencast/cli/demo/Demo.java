package org.evencast.cli.demo;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Future;
import org.evencast.cli.process.Progress;
import org.evencast.client.daemon.ClientSnapshot;
import org.evencast.common.config.ConfigFile;
import org.evencast.common.files.Utf8Paths;
import org.evencast.common.host.SystemHost;
import org.evencast.common.units.ByteSize;
import org.evencast.common.units.Rate;
import org.evencast.fec.code.ReedSolomon;
import org.evencast.probe.workload.WorkloadFile;
import org.evencast.server.core.ServerCounter;
import org.evencast.server.daemon.Server;
import org.evencast.server.settings.ServerConfig;
import org.evencast.wire.Sha256;

/** A real server and two real stations in one process, and an account of what happened. */
public final class Demo {
  /** One in the server's store, and one at each station. */
  private static final int COPIES = 3;

  private static final long POLL_MS = 100;
  private static final int POLLS_PER_LOG_LINE = 15;
  private static final long STALL_NS = Duration.ofSeconds(60).toNanos();

  private final Path root;
  private final DemoFiles demoFiles;
  private final Rate rate;
  private final PrintWriter out;
  private final DemoSettings settings;
  private final Map<WorkloadFile, Sha256> hashes = new HashMap<>();

  public Demo(Path root, DemoFiles demoFiles, Rate rate, PrintWriter out) throws IOException {
    this.root = root;
    this.demoFiles = demoFiles;
    this.rate = rate;
    this.out = out;
    settings = new DemoSettings(rate);
  }

  /** Returns whether every file reached both stations intact. */
  public boolean run(Future<?> stop) throws IOException, InterruptedException {
    requireRoom();
    introduce();
    prepareFiles(stop);
    ServerConfig config =
        ServerConfig.read(ConfigFile.parse(settings.server("off", ""), root.resolve("s.toml")));
    try (DemoStation north =
            new DemoStation(root.resolve("north"), "north", 0.01, settings.station());
        DemoStation south =
            new DemoStation(root.resolve("south"), "south", 0.05, settings.station());
        Server server = Server.start(SystemHost.INSTANCE, config)) {
      List<DemoStation> stations = List.of(north, south);
      say("Of all packets, %s and %s, at random.%n", north.describe(), south.describe());
      stations.forEach(station -> station.client.ready().join());
      long startNs = System.nanoTime();
      handOver();
      follow(stations, stop);
      if (stop.isDone()) {
        say("%nStopped.");
        return false;
      }
      return conclude(stations, server, System.nanoTime() - startNs);
    }
  }

  private void requireRoom() throws IOException {
    ByteSize needed = new ByteSize(COPIES * demoFiles.bytes());
    if (Files.getFileStore(root).getUsableSpace() < needed.bytes()) {
      throw new IOException(
          "the demo needs %s in %s; name a smaller directory, or set JAVA_OPTS=-Djava.io.tmpdir=DIR"
              .formatted(needed, root.getParent()));
    }
  }

  private void introduce() {
    say(
        "Evencast demo: one server, two stations, multicast on %s at %s%n",
        settings.loopback, rate);
    say("  channel     group                   priority    files       size");
    for (DemoChannel channel : DemoChannel.values()) {
      List<WorkloadFile> files =
          demoFiles.files().stream().filter(file -> DemoChannel.of(file) == channel).toList();
      say(
          "  %-11s %-23s %8d %,8d %10s",
          channel,
          settings.address(channel),
          channel.priority,
          files.size(),
          new ByteSize(files.stream().mapToLong(WorkloadFile::size).sum()));
    }
    if (demoFiles.skipped() > 0) {
      say(
          "%nLeft out, as an inbox would: %d hidden, temporary, linked or unreadable.",
          demoFiles.skipped());
    }
    say(
        "%nEach block has %s of Reed-Solomon parity; the kernel is %s.",
        DemoSettings.PARITY, ReedSolomon.kernelName());
  }

  private void prepareFiles(Future<?> stop) throws IOException {
    Files.createDirectory(root.resolve("prepared"));
    for (int i = 0; i < demoFiles.files().size() && !stop.isDone(); i++) {
      demoFiles.write(demoFiles.files().get(i), prepared(i));
      hashes.put(demoFiles.files().get(i), DemoFiles.hash(prepared(i)));
    }
  }

  /** Moves the files into the inboxes, as a producer would. */
  private void handOver() throws IOException {
    for (int i = 0; i < hashes.size(); i++) {
      WorkloadFile file = demoFiles.files().get(i);
      Path inbox = root.resolve("outgoing").resolve(DemoChannel.of(file).toString());
      Path target = Utf8Paths.resolve(inbox, file.name());
      Files.createDirectories(Objects.requireNonNull(target.getParent()));
      Files.move(prepared(i), target);
    }
  }

  private Path prepared(int index) {
    return root.resolve("prepared/" + index);
  }

  private void follow(List<DemoStation> stations, Future<?> stop) throws InterruptedException {
    Progress progress = new Progress(out);
    long movedNs = System.nanoTime();
    long lastSum = -1;
    for (int polls = 1; ; polls++) {
      List<String> lines = new ArrayList<>();
      boolean complete = true;
      long sum = 0;
      for (DemoStation station : stations) {
        ClientSnapshot now = station.client.snapshot();
        lines.add(station.progress(now, demoFiles));
        complete &= now.deliveredFiles() >= demoFiles.files().size();
        sum += DemoStation.receivedBytes(now) + now.deliveredFiles();
      }
      movedNs = sum == lastSum ? movedNs : System.nanoTime();
      lastSum = sum;
      boolean over = complete || stop.isDone() || System.nanoTime() - movedNs > STALL_NS;
      progress.show(lines);
      if (!progress.isVisible() && (over || polls % POLLS_PER_LOG_LINE == 0)) {
        lines.forEach(line -> say("%s", line));
      }
      if (over) {
        progress.keep();
        return;
      }
      Thread.sleep(POLL_MS);
    }
  }

  private boolean conclude(List<DemoStation> stations, Server server, long elapsedNs)
      throws IOException {
    int files = demoFiles.files().size();
    boolean allIntact = true;
    say("%n%s", DemoStation.HEADING.indent(2).stripTrailing());
    for (DemoStation station : stations) {
      int intact = station.countIntact(hashes);
      allIntact &= intact == files;
      say("  %s", station.result(intact, files));
    }
    say(
        "%nThe server sent %,d packets of data, %,d of parity and %,d of repair,",
        sent(server, ServerCounter.SOURCE_PACKETS),
        sent(server, ServerCounter.PARITY_PACKETS),
        sent(server, ServerCounter.REPAIR_PACKETS));
    say("once for both stations. A dropped packet of parity needs no mending.%n");
    if (allIntact) {
      say(
          "%s (%s) reached both stations intact in %.1f s.",
          files == 1 ? "The file" : "All " + files + " files",
          new ByteSize(demoFiles.bytes()),
          (double) elapsedNs / 1e9);
    } else {
      say("FAILED: some files did not arrive. Run again with EVENCAST_LOG=info to see why.");
      server.problems().forEach(problem -> say("  server: %s", problem));
      for (DemoStation station : stations) {
        station
            .client
            .snapshot()
            .problems()
            .forEach(problem -> say("  %s: %s", station.name, problem));
      }
    }
    return allIntact;
  }

  private static long sent(Server server, ServerCounter kind) {
    return server.snapshot().channels().stream().mapToLong(channel -> channel.count(kind)).sum();
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation is not among the dependencies.
  private void say(String format, Object... values) {
    out.printf(format + "%n", values);
    out.flush();
  }
}
