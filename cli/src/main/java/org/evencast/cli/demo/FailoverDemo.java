package org.evencast.cli.demo;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Future;
import org.evencast.common.units.ByteSize;
import org.evencast.common.units.Rate;
import org.evencast.probe.workload.WorkloadFile;
import org.evencast.wire.Sha256;

/** Two nodes on a real database and bucket, a station, and the death of the node that sends. */
public final class FailoverDemo {
  private interface Condition {
    boolean holds() throws IOException;
  }

  private static final double LOSS = 0.01;

  /** Files come this often, so the gap on the wire is not for want of something to send. */
  private static final long FILE_EVERY_MS = 30;

  private static final int FILES_PER_LINE = 50;
  private static final long STALL_NS = Duration.ofSeconds(60).toNanos();

  /** A second copy of a file would come within this time. */
  private static final long AFTERMATH_MS = 1_000;

  private final Path root;
  private final DemoFiles demoFiles;
  private final Rate rate;
  private final Class<?> main;
  private final PrintWriter out;
  private final Map<WorkloadFile, Sha256> hashes = new HashMap<>();

  /** The nodes run the class {@code main}, as the {@code evencast} command. */
  public FailoverDemo(Path root, DemoFiles demoFiles, Rate rate, Class<?> main, PrintWriter out) {
    this.root = root;
    this.demoFiles = demoFiles;
    this.rate = rate;
    this.main = main;
    this.out = out;
  }

  /** Returns whether the other node took over, and every file arrived once and intact. */
  public boolean run(Future<?> stop) throws IOException, InterruptedException {
    if (!isInstalled()) {
      return false;
    }
    DemoSettings settings = new DemoSettings(rate);
    say("Evencast demo: two nodes as one server, multicast on %s at %s%n", settings.loopback, rate);
    say("Starting PostgreSQL, MinIO, the nodes a and b, and a station.");
    LocalPostgres.letThrough(root);
    try (LocalPostgres database = LocalPostgres.create(Berth.onLoopback(root.resolve("database")));
        LocalMinio store = LocalMinio.create(Berth.onLoopback(root.resolve("bucket")));
        DemoStation station =
            new DemoStation(root.resolve("north"), "north", LOSS, settings.station());
        GapMeter meter = new GapMeter(settings.group(DemoChannel.BULLETINS));
        DemoNode a = new DemoNode(root.resolve("a"), settings, database, store, main);
        DemoNode b = new DemoNode(root.resolve("b"), settings, database, store, main)) {
      a.awaitReady();
      b.awaitReady();
      station.client.ready().join();
      boolean passed =
          await(() -> a.isSending() || b.isSending(), station, stop)
              && (a.isSending() ? failOver(a, b, station, stop) : failOver(b, a, station, stop))
              && conclude(station, meter);
      if (stop.isDone()) {
        say("%nStopped.");
      } else if (!passed) {
        say("%nFAILED: the cluster did not deliver every file once.");
        for (DemoNode node : List.of(a, b)) {
          node.complaints().forEach(line -> say("  %s: %s", node.name, line));
        }
        station.client.snapshot().problems().forEach(line -> say("  %s: %s", station.name, line));
      }
      return passed;
    }
  }

  private boolean isInstalled() throws IOException {
    List<String> absent = new ArrayList<>();
    if (LocalPostgres.find().isEmpty()) {
      absent.add(LocalPostgres.HOW_TO_INSTALL);
    }
    if (LocalMinio.find().isEmpty()) {
      absent.add(LocalMinio.HOW_TO_INSTALL);
    }
    if (!absent.isEmpty()) {
      say(
          "A cluster needs a database and an object store. The demo starts its own, once you install:");
      absent.forEach(advice -> say("  %s", advice));
    }
    return absent.isEmpty();
  }

  private boolean failOver(DemoNode sender, DemoNode standby, DemoStation station, Future<?> stop)
      throws IOException, InterruptedException {
    List<WorkloadFile> files = demoFiles.files();
    List<WorkloadFile> early = files.subList(0, files.size() / 3);
    int half = files.size() / 2;
    say(
        "Node %s sends and %s stands by. Of all packets, %s.",
        sender.name, standby.name, station.describe());
    say("%nFiles go into the inboxes of %s.", sender.name);
    feed(sender, early, station, stop);
    Condition flowing =
        () ->
            early.stream().allMatch(sender::hasAccepted) && delivered(station) >= early.size() / 2;
    if (!await(flowing, station, stop)) {
      return false;
    }
    say("Now into those of %s: any node takes files in.", standby.name);
    feed(standby, files.subList(early.size(), half), station, stop);
    sender.kill();
    say(
        "Killed %s with SIGKILL. Files keep coming, and %s waits for the lease to end.",
        sender.name, standby.name);
    feed(standby, files.subList(half, files.size()), station, stop);
    if (!await(() -> delivered(station) >= files.size(), station, stop)) {
      return false;
    }
    Thread.sleep(AFTERMATH_MS);
    show(station);
    return standby.isSending();
  }

  private void feed(DemoNode node, List<WorkloadFile> files, DemoStation station, Future<?> stop)
      throws IOException, InterruptedException {
    for (int i = 0; i < files.size() && !stop.isDone(); i++) {
      hashes.put(files.get(i), node.submit(files.get(i)));
      Thread.sleep(FILE_EVERY_MS);
      if (hashes.size() % FILES_PER_LINE == 0) {
        show(station);
      }
    }
  }

  private boolean conclude(DemoStation station, GapMeter meter) throws IOException {
    int files = demoFiles.files().size();
    int intact = station.countIntact(hashes);
    Optional<Duration> gap = meter.gap();
    say("");
    gap.ifPresent(
        pause ->
            say(
                "The other node took over. Data paused for %.1f s on the wire.",
                pause.toMillis() / 1e3));
    if (gap.isEmpty() || intact != files || delivered(station) != files) {
      say("Of %d files %d are intact, after %d deliveries.", files, intact, delivered(station));
      return false;
    }
    say("All %d files (%s) arrived once and intact.", files, new ByteSize(demoFiles.bytes()));
    return true;
  }

  /** False if the demo is stopped, or if the station has had nothing for a long time. */
  private static boolean await(Condition condition, DemoStation station, Future<?> stop)
      throws IOException, InterruptedException {
    long movedNs = System.nanoTime();
    long bytes = -1;
    while (!stop.isDone() && System.nanoTime() - movedNs < STALL_NS) {
      if (condition.holds()) {
        return true;
      }
      long latest = DemoStation.receivedBytes(station.client.snapshot());
      movedNs = latest == bytes ? movedNs : System.nanoTime();
      bytes = latest;
      Thread.sleep(FILE_EVERY_MS);
    }
    return false;
  }

  private static long delivered(DemoStation station) {
    return station.client.snapshot().deliveredFiles();
  }

  private void show(DemoStation station) {
    say("%s", station.progress(station.client.snapshot(), demoFiles));
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation is not among the dependencies.
  private void say(String format, Object... values) {
    out.printf(format + "%n", values);
    out.flush();
  }
}
