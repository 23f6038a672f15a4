package org.evencast.bench.cluster;

import static org.evencast.bench.cases.Case.CHANNEL;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.evencast.bench.cases.Offer;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.Trees;
import org.evencast.common.units.Rate;
import org.evencast.probe.workload.StandardWorkload;
import org.evencast.probe.workload.WorkloadFile;

/**
 * Producers that feed the nodes in turn: the standard workload, and a steady trickle of bulletins,
 * so that a gap on the wire is never for want of a file.
 */
final class Supply implements AutoCloseable {
  private static final Duration TRICKLE = Duration.ofMillis(40);

  private final List<Daemon> fed;
  private final Rate payload;
  private final StandardWorkload workload = new StandardWorkload(1);
  private final Map<String, WorkloadFile> offered = new ConcurrentHashMap<>();
  private final Set<String> neverAccepted = ConcurrentHashMap.newKeySet();
  private CompletableFuture<?> running = CompletableFuture.completedFuture(null);
  private volatile boolean wanted;
  private int turn;
  private int extras;

  Supply(List<Daemon> nodes, Rate payload) {
    fed = new ArrayList<>(nodes);
    this.payload = payload;
  }

  void start() {
    wanted = true;
    running = Offer.inBackground(this::produce);
  }

  /** Stops it. It can be started again. */
  @Override
  public void close() {
    wanted = false;
    running.join();
  }

  /** Puts one more file of this size in a node's inbox. */
  synchronized WorkloadFile add(Daemon node, long size) {
    return place(new WorkloadFile("extra-" + extras++, size), node);
  }

  /** Feeds only the other node from now on, as producers do whose host is down. */
  synchronized void avoid(Daemon node) {
    fed.remove(node);
  }

  synchronized void include(Daemon node) {
    fed.add(node);
  }

  /** Notes that what is still in a dead node's inbox is about to be lost, and so is not owed. */
  void writeOff(Daemon node) {
    Trees.list(node.inbox(CHANNEL)).forEach(name -> neverAccepted.add(name.toString()));
  }

  /** Every file so far, by name. The view follows later ones. */
  Map<String, WorkloadFile> offered() {
    return Collections.unmodifiableMap(offered);
  }

  Set<String> owed() {
    Set<String> owed = new HashSet<>(offered.keySet());
    owed.removeAll(neverAccepted);
    return owed;
  }

  private int produce() {
    long dueNs = System.nanoTime();
    while (wanted) {
      synchronized (this) {
        while (System.nanoTime() - dueNs > 0 && wanted) {
          WorkloadFile file = place(workload.next(), nextNode());
          dueNs += (long) (1e9 * (double) file.size() / payload.bytesPerSecond());
        }
        add(nextNode(), 1_000);
      }
      Lab.pause(TRICKLE);
    }
    return offered.size();
  }

  private Daemon nextNode() {
    return fed.get(turn++ % fed.size());
  }

  private WorkloadFile place(WorkloadFile file, Daemon node) {
    offered.put(file.name(), file);
    node.submit(CHANNEL, List.of(file));
    return file;
  }
}
