package org.evencast.client.handoff;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.evencast.client.ledger.LedgerFollower;
import org.evencast.client.publish.StreamSubscriptions;
import org.evencast.client.settings.Subscription;
import org.evencast.client.staging.Mounts;
import org.evencast.common.db.Database;
import org.evencast.common.db.DatabaseException;
import org.evencast.common.host.Host;
import org.evencast.common.host.Worker;
import org.evencast.common.metrics.Counters;
import org.evencast.common.metrics.Health;

/**
 * The hand-off thread. It takes a step after a delivery, when a try ends, and once a second: note
 * new deliveries, record tries and give out more, and remove what retention no longer keeps. It
 * never waits for a target.
 */
final class HandoffLoop implements AutoCloseable {
  /** Its name in the station's health. */
  static final String SUBJECT = "hand-off";

  private static final Duration TICK = Duration.ofSeconds(1);

  private final Worker worker;
  private final Database database;
  private final LedgerFollower follower;
  private final StreamSubscriptions subscriptions;
  private final Health health;
  private final OutboxMonitor monitor;
  private final Dispatcher dispatcher;
  private final DeliveryCopier copier;
  private final DestinationRetention retention;
  private final FailedFiles failed;
  private final OutboxRequests requests;
  private final AtomicBoolean stepIsQueued = new AtomicBoolean();
  private boolean ticked = true;
  private volatile boolean stopping;

  HandoffLoop(
      Host host,
      Path state,
      Database database,
      Handoff.Station station,
      Health health,
      OutboxMonitor monitor,
      Counters<HandoffCounter> counters)
      throws IOException {
    this.database = database;
    this.health = health;
    this.monitor = monitor;
    subscriptions = station.subscriptions();
    FileSystem files = state.getFileSystem();
    Mounts mounts = station.mounts();
    dispatcher = new Dispatcher(host, files, database, mounts, counters, this::wake);
    failed = new FailedFiles(host.clock(), state, database, mounts, health);
    retention = new DestinationRetention(host.clock(), files, database, mounts, health, counters);
    requests = new OutboxRequests(state);
    follower = new LedgerFollower(state, 0);
    try {
      copier = new DeliveryCopier(files, database, follower, station, dispatcher, counters);
    } catch (IOException | RuntimeException e) {
      follower.close();
      throw e;
    }
    worker = host.newWorker("handoff", 1);
  }

  void start() {
    worker.every(
        TICK,
        () -> {
          ticked = true;
          wake();
        });
    wake();
  }

  /** Asks for a step, from any thread. */
  void wake() {
    if (stepIsQueued.compareAndSet(false, true)) {
      worker.execute(this::takeStep);
    }
  }

  CompletableFuture<?> stop() {
    stopping = true;
    worker.execute(dispatcher::close);
    worker.close();
    return worker.ended();
  }

  @Override
  public void close() throws IOException {
    CompletableFuture<?> unused = stop();
    database.close();
    follower.close();
  }

  private void takeStep() {
    stepIsQueued.set(false);
    if (stopping) {
      return;
    }
    try {
      if (step()) {
        wake();
      }
      health.clear(SUBJECT);
    } catch (IOException | DatabaseException e) {
      health.report(SUBJECT, String.valueOf(e.getMessage()));
    }
  }

  /** Returns whether there is more to do at once. */
  private boolean step() throws IOException {
    List<Subscription> all = subscriptions.all();
    dispatcher.follow(all);
    boolean more = copier.step();
    if (ticked) {
      requests.pickUp(database, all, dispatcher::endPause);
    }
    boolean review = dispatcher.step() || ticked;
    ticked = false;
    for (Subscription subscription : all) {
      more |= subscription.handling().retains() && retention.step(subscription);
    }
    try {
      if (review) {
        failed.review();
      }
      failed.tidy();
    } finally {
      monitor.show(dispatcher.review());
    }
    return more;
  }
}
