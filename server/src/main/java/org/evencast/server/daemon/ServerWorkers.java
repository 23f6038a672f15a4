package org.evencast.server.daemon;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.evencast.common.host.Host;
import org.evencast.common.host.Worker;
import org.evencast.server.intake.IntakePools;

/** The threads beside the packet loop. */
final class ServerWorkers implements AutoCloseable {
  /** Reads blocks and computes their parity. */
  final Worker readers;

  /** One thread, so that signed statements come back in their order. */
  final Worker signer;

  /** Does what depends on time alone, and never waits. */
  final Worker timer;

  /** Removes what is no longer needed, which may keep it waiting for the disk. */
  final Worker janitor;

  /** Follows the restricted channels' stations and wraps their keys, which may take seconds. */
  final Worker keys;

  /** Carries out operators' orders, which may copy large files. */
  final Worker orders;

  final IntakePools intake;

  private final Host host;
  private final List<Worker> all = new ArrayList<>();

  ServerWorkers(Host host, int readerThreads) {
    this.host = host;
    readers = add("reader", readerThreads);
    signer = add("signer", 1);
    timer = add("timer", 1);
    janitor = add("janitor", 1);
    keys = add("keys", 1);
    orders = add("orders", 1);
    // A hash cannot be split, and one core hashes 5 to 15 Gb/s, so large files go side by side.
    int hashers = Math.max(2, Math.min(4, host.cores() / 2));
    intake =
        new IntakePools(
            add("intake", 4),
            add("hash-medium", 1),
            add("hash-large", hashers),
            hashers,
            janitor,
            timer);
  }

  private Worker add(String name, int threads) {
    Worker worker = host.newWorker(name, threads);
    all.add(worker);
    return worker;
  }

  @Override
  public void close() {
    all.forEach(Worker::close);
    all.forEach(worker -> host.await(worker.ended(), Duration.ofSeconds(2)));
  }
}
