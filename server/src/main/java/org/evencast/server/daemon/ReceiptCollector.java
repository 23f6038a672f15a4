package org.evencast.server.daemon;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.evencast.common.threads.Supervisor;
import org.evencast.server.core.ReceiptGate;
import org.evencast.server.queue.QueueState;
import org.evencast.server.receipts.AccountWrites;
import org.evencast.server.receipts.ChannelAccounts;
import org.evencast.server.receipts.SentDays;
import org.evencast.server.store.ChannelStore;
import org.evencast.wire.receipts.DayTotals;
import org.jspecify.annotations.Nullable;

/**
 * Stores what a channel's stations send of their journals. Confined to the janitor. What a crash
 * loses here is asked for again, since the stored position is where each journal goes on.
 *
 * <pre>
 * reports -> {@link ReceiptGate} -> {@link ChannelAccounts} -> the database
 * </pre>
 */
final class ReceiptCollector {
  /** A clock that is wrong for less than this costs no station its account. */
  private static final long EXPIRY_NS = Duration.ofDays(1).toNanos();

  private record Open(ChannelAccounts accounts, ReceiptGate gate) {}

  private final SendingRuntime runtime;
  private final Channel channel;
  private volatile @Nullable Open open;
  private CompletableFuture<?> commit;
  private long markedDay = -1;
  private long expiredNs;

  /** Call {@link #markDay} before the channel numbers its first file. */
  ReceiptCollector(SendingRuntime runtime, Channel channel) {
    this.runtime = runtime;
    this.channel = channel;
    expiredNs = runtime.clock.nanos();
    commit =
        channel
            .store
            .database()
            .submit(sql -> ChannelAccounts.load(sql, channel.store.key()))
            .thenAcceptAsync(this::begin, runtime.loop);
    Supervisor.follow(commit);
  }

  /** Notes the day, and the stream, of the files from this number on. */
  static void markDay(ChannelStore store, long nextFile, long nowMs) {
    Supervisor.follow(
        store
            .database()
            .submit(
                sql ->
                    new SentDays(store.key())
                        .mark(sql, store.history(), nextFile, DayTotals.dayOf(nowMs))));
  }

  /** On the packet loop. */
  private void begin(ChannelAccounts accounts) {
    ReceiptGate gate =
        new ReceiptGate(accounts.journalEnds(), channel.packets, runtime.clock.nanos());
    open = new Open(accounts, gate);
    channel.feedback.askForReceipts(gate);
  }

  /** About once a second. {@code history} is how many released files are listed. */
  void store(int history) {
    Open now = open;
    // After a commit that has failed, the channel is about to be closed.
    if (now == null || !commit.isDone() || commit.isCompletedExceptionally()) {
      return;
    }
    long nowMs = runtime.clock.millis();
    if (DayTotals.dayOf(nowMs) != markedDay) {
      markedDay = DayTotals.dayOf(nowMs);
      markDay(channel.store, channel.queueState().next().file(), nowMs);
    }
    List<ReceiptGate.Reporter> expired = expired(now.accounts, nowMs);
    ReceiptGate.Harvest harvest =
        runtime.loop.call(
            () -> {
              now.gate.evict(expired);
              return now.gate.harvest();
            });
    QueueState queue = channel.queueState();
    AccountWrites writes =
        now.accounts.take(harvest, queue.retained().file() - history, queue.next().file(), nowMs);
    if (!writes.isEmpty()) {
      commit = channel.store.database().submit(writes::run);
      Supervisor.follow(commit);
    }
  }

  private List<ReceiptGate.Reporter> expired(ChannelAccounts accounts, long nowMs) {
    if (runtime.clock.nanos() - expiredNs < EXPIRY_NS) {
      return List.of();
    }
    expiredNs = runtime.clock.nanos();
    return accounts.longUnheard(nowMs);
  }
}
