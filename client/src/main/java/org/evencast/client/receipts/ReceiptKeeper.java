package org.evencast.client.receipts;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.evencast.client.core.ReceiptSenders;
import org.evencast.client.core.ReceiptSenders.Hearing;
import org.evencast.client.ledger.Ledger;
import org.evencast.client.ledger.LedgerExtents;
import org.evencast.client.ledger.LedgerFollower;
import org.evencast.common.db.Database;
import org.evencast.common.db.DatabaseOptions;
import org.evencast.common.files.OpenResources;
import org.evencast.common.host.Host;
import org.evencast.common.host.HostClock;
import org.evencast.common.host.Worker;
import org.evencast.common.metrics.Health;
import org.evencast.common.net.PacketLoop;
import org.evencast.common.threads.Supervisor;

/**
 * Follows the ledger's feed on a thread and with a database of its own, so reception never waits
 * for it. Nothing is sent before it is committed.
 *
 * <pre>
 * ledger -> {@link StationAccounts} -> receipts.db -> {@link ReceiptSenders} -> the reports
 * </pre>
 */
public final class ReceiptKeeper implements AutoCloseable {
  private static final String SUBJECT = "receipts";
  private static final Duration TICK = Duration.ofSeconds(1);

  /** Far fewer than a ledger holds, so that a crash finds them all still there. */
  private static final int MOST_UNSTORED_EVENTS = 10_000;

  private static final long HEARINGS_NS = Duration.ofMinutes(1).toNanos();

  private final OpenResources parts = new OpenResources();
  private final HostClock clock;
  private final Health health;
  private final Database database;
  private final LedgerFollower feed;
  private final LedgerExtents extents;
  private final Worker worker;
  private final PacketLoop loop;
  private final AtomicBoolean ticking = new AtomicBoolean();

  // Confined to the worker.
  private final StationAccounts accounts;
  private CompletableFuture<?> commit = CompletableFuture.completedFuture(true);
  private long storedNs;
  private long hearingsStoredNs;
  private boolean outrun;
  private boolean hasCounted;

  /** Confined to the packet loop. */
  private final ReceiptSenders senders;

  /** {@code aliveMs} is when the station last ran, or 0. */
  public ReceiptKeeper(
      Host host,
      Path state,
      Ledger ledger,
      boolean durable,
      long aliveMs,
      PacketLoop loop,
      ReceiptSenders senders,
      Health health)
      throws IOException {
    clock = host.clock();
    this.health = health;
    this.loop = loop;
    this.senders = senders;
    DatabaseOptions options =
        new DatabaseOptions()
            .durable(durable)
            .onTrouble(trouble -> health.update(SUBJECT, trouble));
    try {
      database =
          parts.own(
              Database.open(host, ReceiptSchema.fileIn(state), ReceiptSchema.SCHEMA, options));
      accounts =
          database.call(
              sql ->
                  StationAccounts.load(
                      sql, ledger.stationId(), ledger.firstCursor(), aliveMs, host.random()));
      feed = parts.own(new LedgerFollower(state, accounts.cursor()));
      extents = parts.own(new LedgerExtents(state));
      worker = parts.own(host.newWorker("receipts", 1));
    } catch (IOException | RuntimeException e) {
      parts.close();
      throw e instanceof IOException io ? io : new IOException(e.getMessage(), e);
    }
    hasCounted = accounts.cursor() > 0 || ledger.firstCursor() == 0;
    storedNs = clock.nanos();
    hearingsStoredNs = storedNs;
  }

  public void start() {
    Map<Long, Long> ends = Map.copyOf(accounts.journalEnds());
    loop.execute(
        () -> {
          senders.start(this::load);
          ends.forEach((channel, end) -> senders.written(channel, end, List.of()));
        });
    worker.every(TICK, this::tick);
  }

  /** Counts and stores all that the ledger has committed. */
  public CompletableFuture<?> stop() {
    return CompletableFuture.runAsync(
            () -> {
              while (follow()) {
                store(true);
              }
              store(true);
              worker.close();
            },
            worker)
        .thenCompose(stored -> commit.thenApply(done -> true));
  }

  /** Waits for nothing. Call {@link #stop} first. */
  @Override
  public void close() {
    parts.close();
  }

  /** It goes by way of the packet loop, to fetch what that has heard. */
  private void tick() {
    if (commit.isDone() && ticking.compareAndSet(false, true)) {
      loop.execute(
          () -> {
            List<Hearing> hearings = senders.takeHearings();
            worker.execute(() -> step(hearings));
          });
    }
  }

  private void step(List<Hearing> hearings) {
    boolean more = follow();
    long nowNs = clock.nanos();
    hearings.forEach(hearing -> accounts.hear(hearing, clock.millis(), nowNs));
    if (more || (nowNs - storedNs + TICK.toNanos() / 2) / 1_000_000 >= accounts.intervalMs()) {
      store(nowNs - hearingsStoredNs > HEARINGS_NS);
    }
    ticking.set(false);
    if (more) {
      Supervisor.follow(commit.thenRunAsync(this::tick, worker));
    }
  }

  /** Returns whether the feed has more, which must wait until this much is stored. */
  private boolean follow() {
    try {
      while (accounts.unstoredEvents() < MOST_UNSTORED_EVENTS) {
        List<LedgerFollower.Event> events = feed.next(upTo -> outrun = true);
        // After the events, so that it has all of their streams and numbers.
        List<LedgerExtents.Extent> streams = extents.all();
        accounts.follow(streams, clock.millis());
        events.forEach(event -> accounts.settle(event.stream(), event.row()));
        feed.moveTo(accounts.cursor());
        if (outrun) {
          accounts.writeOffPruned(streams, extents, !hasCounted, clock.millis());
          outrun = false;
        }
        hasCounted = true;
        if (events.isEmpty()) {
          health.clear("the ledger's feed");
          return false;
        }
      }
      return true;
    } catch (IOException e) {
      health.report("the ledger's feed", String.valueOf(e.getMessage()));
      return false;
    }
  }

  private void store(boolean hearings) {
    storedNs = clock.nanos();
    hearingsStoredNs = hearings ? storedNs : hearingsStoredNs;
    StationAccounts.Changes changes = accounts.takeChanges(clock.millis(), storedNs, hearings);
    if (!changes.writes().isEmpty()) {
      commit = database.submit(changes::write).thenRun(() -> loop.execute(() -> offer(changes)));
      Supervisor.follow(commit);
    }
  }

  private void offer(StationAccounts.Changes changes) {
    changes
        .pages()
        .forEach((channel, pages) -> senders.written(channel, pages.get(0).previous(), pages));
    changes.forgotten().forEach(senders::forget);
  }

  /** On the packet loop. */
  private void load(long channel, long position) {
    Supervisor.follow(
        database
            .submit(sql -> JournalTable.from(sql, channel, position))
            .thenAcceptAsync(
                window -> {
                  if (window.anew()) {
                    accounts.restate(channel, window.pages().get(0).position());
                  }
                  loop.execute(() -> senders.loaded(channel, window.pages()));
                },
                worker));
  }
}
