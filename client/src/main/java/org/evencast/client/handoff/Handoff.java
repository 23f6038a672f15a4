package org.evencast.client.handoff;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.evencast.client.publish.FileListener;
import org.evencast.client.publish.PublishedFile;
import org.evencast.client.publish.StreamSubscriptions;
import org.evencast.client.settings.Subscription;
import org.evencast.client.staging.Mounts;
import org.evencast.common.db.Database;
import org.evencast.common.db.DatabaseOptions;
import org.evencast.common.host.Host;
import org.evencast.common.metrics.Counters;
import org.evencast.common.metrics.Health;
import org.jspecify.annotations.Nullable;

/**
 * Runs on-file commands and retention on a thread and a database of their own. It follows the
 * ledger's feed, so reception never waits for it. Both exist only once a subscription needs them.
 */
public final class Handoff implements FileListener, AutoCloseable {

  public final Counters<HandoffCounter> counters = new Counters<>(HandoffCounter.class);

  private final Host host;
  private final Path state;
  private final Health health;
  private volatile @Nullable HandoffLoop loop;

  public Handoff(Host host, Path state, Health health) {
    this.host = host;
    this.state = state;
    this.health = health;
  }

  /** Call before files arrive under the {@code next} subscriptions. */
  public synchronized void prepare(
      List<Subscription> next, StreamSubscriptions subscriptions, Mounts mounts)
      throws IOException {
    Path file = state.resolve("handoff.db");
    boolean needed =
        next.stream().anyMatch(s -> s.handling().retains() || !s.handling().onFile().isEmpty());
    if (loop != null || (!needed && !Database.exists(file))) {
      return;
    }
    DatabaseOptions options =
        new DatabaseOptions().onTrouble(trouble -> health.update(HandoffLoop.SUBJECT, trouble));
    // Where the work begins must outlast a power cut. Later commits need not, since their work is
    // then done again.
    try (Database durable = Database.open(host, file, HandoffSchema.SCHEMA, options)) {
      if (!needed) {
        // What arrives meanwhile must not count if a command or retention is set again.
        durable.call(sql -> sql.update("DELETE FROM feed") + sql.update("DELETE FROM commands"));
        return;
      }
      DeliveryCopier.beginUnlessBegun(durable, state);
    }
    Database database = Database.open(host, file, HandoffSchema.SCHEMA, options.durable(false));
    HandoffLoop started =
        new HandoffLoop(host, state, database, subscriptions, mounts, health, counters);
    loop = started;
    started.start();
  }

  @Override
  public void delivered(PublishedFile delivery) {
    HandoffLoop running = loop;
    if (running != null) {
      running.wake();
    }
  }

  /** Ends the commands that run, after the step at hand. The next start runs them again. */
  public synchronized CompletableFuture<?> stop() {
    HandoffLoop running = loop;
    return running == null ? CompletableFuture.completedFuture(true) : running.stop();
  }

  /** Closes the databases, and waits for nothing. Call {@link #stop} first. */
  @Override
  public synchronized void close() throws IOException {
    HandoffLoop running = loop;
    loop = null;
    if (running != null) {
      running.close();
    }
  }
}
