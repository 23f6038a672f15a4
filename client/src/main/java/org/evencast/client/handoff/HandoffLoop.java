package org.evencast.client.handoff;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.TreeSet;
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
 * The hand-off thread. It takes a step after a delivery, when a command ends, and once a second:
 * note new deliveries, reap and start commands, and remove what retention no longer keeps.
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
  private final DeliveryCopier copier;
  private final OnFileCommands commands;
  private final DestinationRetention retention;
  private final FailedFiles failed;
  private final AtomicBoolean stepIsQueued = new AtomicBoolean();

  /** The subscriptions that had a command at the last step. One that loses it loses its queue. */
  private Set<String> commanding;

  private volatile boolean stopping;

  HandoffLoop(
      Host host,
      Path state,
      Database database,
      StreamSubscriptions subscriptions,
      Mounts mounts,
      Health health,
      Counters<HandoffCounter> counters)
      throws IOException {
    this.database = database;
    this.subscriptions = subscriptions;
    this.health = health;
    FileSystem files = state.getFileSystem();
    follower = new LedgerFollower(state, 0);
    copier = new DeliveryCopier(files, database, follower, subscriptions);
    failed = new FailedFiles(host.clock(), state, mounts, health);
    commands =
        new OnFileCommands(host, files, database, health, counters, failed, mounts, this::wake);
    retention = new DestinationRetention(host.clock(), files, database, mounts, health, counters);
    String waiting = "SELECT DISTINCT rule FROM commands";
    commanding = database.call(sql -> new TreeSet<>(sql.query(waiting, row -> row.getString(1))));
    worker = host.newWorker("handoff", 1);
  }

  void start() {
    worker.every(TICK, this::wake);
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
    worker.execute(commands::close);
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
    boolean more = copier.step();
    commands.reap();
    failed.review();
    Set<String> dropped = commanding;
    commanding = new TreeSet<>();
    for (Subscription subscription : subscriptions.all()) {
      if (!subscription.handling().onFile().isEmpty()) {
        commanding.add(subscription.key());
        commands.start(subscription);
      }
      more |= subscription.handling().retains() && retention.step(subscription);
    }
    dropped.stream().filter(rule -> !commanding.contains(rule)).forEach(commands::drop);
    return more;
  }
}
