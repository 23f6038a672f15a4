package org.evencast.bench.routed;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.evencast.bench.cases.Case;
import org.evencast.bench.cases.Offer;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.Trees;
import org.evencast.bench.report.Findings;
import org.evencast.probe.workload.WorkloadFile;

/** Feeds a server bulletins and image segments, about 1.2 Mb/s in all, until it is finished. */
final class Trickle {
  private static final Duration GAP = Duration.ofMillis(100);
  private static final int BULLETINS_PER_SEGMENT = 9;

  /** An unfinished trickle must not outlive its lab by much. */
  private static final int MOST_FILES = 10_000;

  private final List<WorkloadFile> offered = new CopyOnWriteArrayList<>();
  private final CompletableFuture<?> running;
  private final Daemon server;
  private volatile boolean wanted = true;

  /** The files' names begin with {@code prefix}. */
  Trickle(Daemon server, String prefix) {
    this.server = server;
    running = Offer.inBackground(() -> produce(prefix));
  }

  /** Waits until a file that is offered after this call has reached each station. */
  void awaitFlow(List<Daemon> stations) {
    int next = offered.size() + 1;
    for (Daemon station : stations) {
      station
          .host()
          .lab()
          .await(
              "a new file at " + station.host().name(),
              Duration.ofMinutes(5),
              () ->
                  offered.stream()
                      .skip(next)
                      .anyMatch(file -> Trees.holds(station.incoming(Case.CHANNEL), file)));
    }
  }

  /** Stops, and returns all that was offered. */
  List<WorkloadFile> finish() {
    wanted = false;
    running.join();
    return List.copyOf(offered);
  }

  /** Stops, and checks that each station gets every file. */
  void expectAll(String what, List<Daemon> stations, Findings findings) {
    RoutedDaemons.expectAll(what, finish(), stations, findings);
  }

  private int produce(String prefix) {
    for (int n = 0; wanted && n < MOST_FILES; n++) {
      long size = n % (BULLETINS_PER_SEGMENT + 1) == 0 ? 150_000 : 1_000;
      offered.addAll(
          server.submit(Case.CHANNEL, List.of(new WorkloadFile(prefix + "-" + n, size))));
      Lab.pause(GAP);
    }
    return offered.size();
  }
}
