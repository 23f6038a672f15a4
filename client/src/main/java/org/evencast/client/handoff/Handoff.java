package org.evencast.client.handoff;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.evencast.client.ledger.LedgerReader;
import org.evencast.client.publish.FileListener;
import org.evencast.client.publish.PublishedFile;
import org.evencast.client.publish.Rules;
import org.evencast.client.settings.Subscription;
import org.evencast.client.staging.Mounts;
import org.evencast.common.db.Database;
import org.evencast.common.db.DatabaseOptions;
import org.evencast.common.host.Host;
import org.evencast.common.metrics.Counters;
import org.evencast.common.metrics.Health;
import org.evencast.common.threads.Threads;
import org.jspecify.annotations.Nullable;

/**
 * Runs on-file commands and retention on a thread and a database of their own. It follows the
 * ledger's feed, so reception never waits for it. Both exist only once a subscription needs them.
 */
public final class Handoff implements FileListener, AutoCloseable {
  private static final String SUBJECT = "hand-off";

  public final Counters<HandoffCounter> counters = new Counters<>(HandoffCounter.class);

  private final Host host;
  private final Path state;
  private final Health health;
  private final Semaphore wake = new Semaphore(0);
  private volatile @Nullable Worker worker;

  public Handoff(Host host, Path state, Health health) {
    this.host = host;
    this.state = state;
    this.health = health;
  }

  /** Call before files arrive under new subscriptions. It takes their terms from {@code rules}. */
  public synchronized void prepare(List<Subscription> subscriptions, Rules rules, Mounts mounts)
      throws IOException {
    Path file = state.resolve("handoff.db");
    boolean needed =
        subscriptions.stream()
            .anyMatch(s -> s.handling().retains() || !s.handling().onFile().isEmpty());
    if (worker != null || (!needed && Files.notExists(file))) {
      return;
    }
    DatabaseOptions options = new DatabaseOptions().durable(false).onTrouble(this::noteTrouble);
    Database database = Database.open(host, file, HandoffSchema.SCHEMA, options);
    if (needed) {
      Worker started = new Worker(database, LedgerReader.open(state), rules, mounts);
      started.thread.start();
      worker = started;
    } else {
      // What arrives meanwhile must not count if a command or retention is set again.
      try (database) {
        database.call(sql -> sql.update("DELETE FROM feed") + sql.update("DELETE FROM commands"));
      }
    }
  }

  @Override
  public void delivered(PublishedFile delivery) {
    if (worker != null && wake.availablePermits() == 0) {
      wake.release();
    }
  }

  @Override
  public synchronized void close() throws IOException {
    Worker running = worker;
    worker = null;
    if (running != null) {
      running.stop();
    }
  }

  private void noteTrouble(@Nullable String trouble) {
    if (trouble == null) {
      health.clear(SUBJECT);
    } else {
      health.report(SUBJECT, trouble);
    }
  }

  private final class Worker {
    private static final long STOP_MS = 5000;

    final Thread thread = Threads.daemon("handoff", this::run);
    private final Database database;
    private final LedgerReader ledger;
    private final Rules rules;
    private final Follower follower;
    private final OnFileCommands commands;
    private final DestinationRetention retention;
    private final FailedFiles failed;
    private Set<String> commanding;
    private volatile boolean stopping;

    Worker(Database database, LedgerReader ledger, Rules rules, Mounts mounts) throws IOException {
      this.database = database;
      this.ledger = ledger;
      this.rules = rules;
      follower = new Follower(database, ledger, rules);
      failed = new FailedFiles(state, mounts, health);
      commands = new OnFileCommands(database, health, counters, failed, mounts, wake::release);
      retention = new DestinationRetention(database, mounts, health, counters);
      String waiting = "SELECT DISTINCT rule FROM commands";
      commanding = new HashSet<>(database.call(sql -> sql.query(waiting, row -> row.getString(1))));
    }

    void stop() throws IOException {
      stopping = true;
      wake.release();
      try (ledger;
          database) {
        thread.join(STOP_MS);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }

    private void run() {
      try {
        while (!stopping) {
          if (!attempt() && wake.tryAcquire(1, TimeUnit.SECONDS)) {
            wake.drainPermits();
          }
        }
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      } finally {
        commands.close();
      }
    }

    private boolean attempt() {
      try {
        boolean more = step();
        health.clear(SUBJECT);
        return more;
      } catch (IOException | CompletionException e) {
        health.report(SUBJECT, String.valueOf(e.getMessage()));
        return false;
      }
    }

    /** Returns whether there is more to do at once. */
    private boolean step() throws IOException {
      boolean more = follower.step();
      commands.reap();
      failed.review();
      Set<String> dropped = commanding;
      commanding = new HashSet<>();
      for (Subscription subscription : rules.all()) {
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
}
