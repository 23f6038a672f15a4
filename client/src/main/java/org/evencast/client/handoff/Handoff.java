package org.evencast.client.handoff;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.evencast.client.ledger.FeedHold;
import org.evencast.client.publish.FileListener;
import org.evencast.client.publish.PublishedFile;
import org.evencast.client.publish.StreamSubscriptions;
import org.evencast.client.settings.Subscription;
import org.evencast.client.staging.Mounts;
import org.evencast.common.db.Database;
import org.evencast.common.db.DatabaseException;
import org.evencast.common.db.DatabaseOptions;
import org.evencast.common.db.DatabaseReader;
import org.evencast.common.host.Host;
import org.evencast.common.host.Services;
import org.evencast.common.metrics.Counters;
import org.evencast.common.metrics.Health;
import org.evencast.common.metrics.Metrics;
import org.jspecify.annotations.Nullable;

/**
 * Runs the outbox and retention on threads and a database of their own. It follows the ledger's
 * feed, so reception never waits for a target. All of it exists only once a subscription needs it.
 */
public final class Handoff implements FileListener, AutoCloseable {

  /** The parts of the station that it follows. */
  public record Station(FeedHold hold, StreamSubscriptions subscriptions, Mounts mounts) {}

  private final Counters<HandoffCounter> counters = new Counters<>(HandoffCounter.class);
  private final Host host;
  private final Path state;
  private final Path file;
  private final Health health;
  private final OutboxMonitor monitor;
  private volatile @Nullable HandoffLoop loop;

  public Handoff(Host host, Path state, Health health, Metrics metrics) {
    this.host = host;
    this.state = state;
    this.health = health;
    file = HandoffSchema.fileIn(state);
    monitor = new OutboxMonitor(health, metrics);
    metrics.bind(counters);
  }

  /** How far the last run copied the feed. The ledger must know that before it prunes anything. */
  public long copiedCursor() {
    try (DatabaseReader reader = DatabaseReader.open(file, HandoffSchema.SCHEMA)) {
      return reader
          .read(sql -> sql.queryOne("SELECT cursor FROM feed", row -> row.getLong(1)))
          .orElse(FeedHold.NONE);
    } catch (IOException e) {
      return FeedHold.NONE; // There is none, or else opening it for work will say what is wrong.
    }
  }

  /** Call before files arrive under the {@code next} subscriptions. */
  public synchronized void prepare(List<Subscription> next, Station station) throws IOException {
    if (next.stream().anyMatch(s -> !s.handling().outbox().forwards().isEmpty())) {
      Services unused = host.services(); // It throws if this program lacks them.
    }
    boolean needed = next.stream().anyMatch(s -> s.handling().needsHandoff());
    if (loop != null || (!needed && !Database.exists(file))) {
      return;
    }
    DatabaseOptions options =
        new DatabaseOptions().onTrouble(trouble -> health.update(HandoffLoop.SUBJECT, trouble));
    Database database = Database.open(host, file, HandoffSchema.SCHEMA, options);
    try {
      if (database.origin() == Database.Origin.REBUILT) {
        health.report(
            "outbox",
            file
                + " was damaged, so files that it owed are not handed on. A restart ends this alarm");
      }
      if (needed || hasUnfinishedWork(database)) {
        HandoffLoop started =
            new HandoffLoop(host, state, database, station, health, monitor, counters);
        loop = started;
        started.start();
      } else {
        // What arrives meanwhile must not count if a target or retention is set again.
        database.call(sql -> sql.update("DELETE FROM feed"));
        station.hold.moveTo(FeedHold.NONE);
      }
    } catch (DatabaseException e) {
      throw new IOException(e.getMessage(), e);
    } finally {
      if (loop == null) {
        database.close();
      }
    }
  }

  /** How each target fares, as of the last step. Any thread may ask. */
  public List<TargetStatus> targets() {
    return monitor.targets();
  }

  @Override
  public void delivered(PublishedFile delivery) {
    HandoffLoop running = loop;
    if (running != null) {
      running.wake();
    }
  }

  /** Breaks off the tries that run, after the step at hand. The next start makes them again. */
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

  private static boolean hasUnfinishedWork(Database database) {
    return !database.call(TargetRow::all).stream().allMatch(TargetRow::isSettled);
  }
}
