package org.evencast.bench.cluster;

import static org.evencast.bench.cases.Case.CHANNEL;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.evencast.bench.cases.Offer;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.Trees;
import org.evencast.probe.workload.GeneratedContent;
import org.evencast.probe.workload.WorkloadFile;

/**
 * A station's consumer. It checks each file as it appears and deletes it, so one that is there a
 * second time was published twice.
 */
final class Outlet implements AutoCloseable {
  private static final Duration REST = Duration.ofMillis(200);

  final Daemon station;

  private final Map<String, WorkloadFile> offered;
  private final Set<String> taken = ConcurrentHashMap.newKeySet();
  private final Queue<String> twice = new ConcurrentLinkedQueue<>();
  private final Queue<String> wrong = new ConcurrentLinkedQueue<>();
  private final CompletableFuture<?> running;
  private volatile boolean open = true;

  Outlet(Daemon station, Map<String, WorkloadFile> offered) {
    this.station = station;
    this.offered = offered;
    running = Offer.inBackground(this::consume);
  }

  List<String> lacking(Set<String> names) {
    if (running.isDone()) {
      running.join(); // It has failed.
    }
    return names.stream().filter(name -> !taken.contains(name)).sorted().toList();
  }

  /** Those since it was last asked. */
  List<String> takeDoubled() {
    return drain(twice);
  }

  /** Those since it was last asked. */
  List<String> takeWrong() {
    return drain(wrong);
  }

  @Override
  public void close() {
    open = false;
    running.join();
  }

  private int consume() throws IOException {
    Path incoming = station.incoming(CHANNEL);
    while (open) {
      for (Path relative : Trees.list(incoming)) {
        String name = relative.toString();
        WorkloadFile file = offered.get(name);
        if (file == null || !GeneratedContent.matches(file, incoming.resolve(relative))) {
          wrong.add(name);
        }
        Files.delete(incoming.resolve(relative));
        if (!taken.add(name)) {
          twice.add(name);
        }
      }
      Lab.pause(REST);
    }
    return taken.size();
  }

  private static List<String> drain(Queue<String> names) {
    return Stream.generate(names::poll).takeWhile(Objects::nonNull).toList();
  }
}
