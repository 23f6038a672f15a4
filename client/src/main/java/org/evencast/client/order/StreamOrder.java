package org.evencast.client.order;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.evencast.client.ledger.StreamLedger;
import org.evencast.client.order.PublishOrder.Entry;
import org.evencast.client.pipeline.Incoming;
import org.evencast.common.threads.Supervisor;
import org.evencast.wire.Description;
import org.evencast.wire.Status;
import org.jspecify.annotations.Nullable;

/**
 * Carries out {@code in-order} for one stream. Confined to the packet loop.
 *
 * <p>An object waits before it is verified, where checkpoints keep it over a crash. Those that are
 * let go are verified side by side, and each reaches the publisher after the one before.
 */
public final class StreamOrder {
  private static final long ASK_LEDGER_NS = Duration.ofMillis(200).toNanos();

  /** Even when its time is up, an object waits this long for one that is being verified. */
  private static final long VERIFYING_NS = Duration.ofSeconds(5).toNanos();

  private enum Phase {
    OPEN,
    /** The stream will be opened again, so what would wait stays in staging until then. */
    LEFT,
    /** Nothing more will come, so nothing waits. */
    ENDED
  }

  private record Waiter(Incoming incoming, long bytes, Consumer<Boolean> then) {}

  private record Turn(CompletableFuture<Boolean> come, long latestNs) {}

  private final OrderKeeper keeper;
  private final StreamLedger ledger;
  private final Supplier<@Nullable Status> status;
  private final Supplier<Duration> longestWait;
  private final PublishOrder line = new PublishOrder();
  private final Map<Incoming, Entry> entries = new HashMap<>();
  private final Map<Entry, Waiter> waiters = new HashMap<>();
  private final Deque<Turn> turns = new ArrayDeque<>();

  /** Completes once the publisher has all that was let go. */
  private CompletableFuture<?> handedOn = completedFuture(true);

  private Phase phase = Phase.OPEN;
  private @Nullable Status seen;
  private boolean asking;
  private long askedNs;

  /** {@code longestWait} follows reloads, and is zero while order is not kept. */
  public StreamOrder(
      OrderKeeper keeper,
      StreamLedger ledger,
      Supplier<@Nullable Status> status,
      Supplier<Duration> longestWait) {
    this.keeper = keeper;
    this.ledger = ledger;
    this.status = status;
    this.longestWait = longestWait;
    askedNs = keeper.loop.clock().nanos() - ASK_LEDGER_NS;
  }

  /** An object is on its way. {@link #ended} must follow. */
  public void described(Incoming incoming, Description description) {
    if (!longestWait.get().isZero() && !entries.containsKey(incoming)) {
      entries.put(
          incoming, line.described(description.position().object(), description.queuedUs()));
      seen = null;
      if (isStock()) {
        line.numbered(description.end().object(), Status.ALL_NUMBERED);
      }
    }
  }

  /**
   * An object has all of its blocks.
   *
   * @param then is told, perhaps at once, to finish it (true) or to leave it in staging (false)
   * @return whether it has to wait
   */
  public boolean completed(Incoming incoming, Description description, Consumer<Boolean> then) {
    described(incoming, description);
    Entry entry = entries.get(incoming);
    if (entry == null || phase != Phase.OPEN) {
      then.accept(entry == null || phase == Phase.ENDED);
      return false;
    }
    long nowNs = keeper.loop.clock().nanos();
    line.completed(entry, nowNs);
    waiters.put(entry, new Waiter(incoming, description.stagingBytes(), then));
    keeper.charge(1, description.stagingBytes());
    keeper.watch(this);
    letGo(line.takeReady(), nowNs);
    while (keeper.isOverfull() && line.isHolding()) {
      keeper.overflows.incrementAndGet();
      letGo(List.of(line.takeFirst()), nowNs);
    }
    return waiters.containsKey(entry);
  }

  /** The attempt is over, and has either settled its object or not. */
  public void ended(Incoming incoming, boolean settled) {
    Entry entry = entries.remove(incoming);
    if (entry != null) {
      line.ended(entry, settled);
      if (waiters.containsKey(entry)) {
        dismiss(entry);
      }
    }
  }

  /** The station stops, or the channel moves. What waits stays in staging, and will wait again. */
  public void leave() {
    if (isStock()) {
      close(); // Its objects cannot be resumed.
      return;
    }
    phase = Phase.LEFT;
    while (line.isHolding()) {
      dismiss(line.takeFirst()).then.accept(false);
    }
  }

  /** The stream is no longer heard. */
  public void close() {
    if (phase == Phase.OPEN) {
      phase = Phase.ENDED;
      long nowNs = keeper.loop.clock().nanos();
      letGo(line.takeOverdue(0, nowNs), nowNs);
    }
  }

  /** A stock NORM sender has no status and no queue times, so its numbers give the order. */
  private boolean isStock() {
    return ledger.id().epoch() == 0;
  }

  boolean isIdle() {
    return !line.isHolding() && turns.isEmpty();
  }

  void review(long nowNs) {
    Status latest = status.get();
    if (latest != null && !latest.equals(seen)) {
      seen = latest;
      line.numbered(latest.next().object(), latest.unnumberedUs());
    }
    letGo(line.takeReady(), nowNs);
    List<Entry> overdue = line.takeOverdue(longestWait.get().toNanos(), nowNs);
    keeper.timeouts.addAndGet(overdue.size());
    letGo(overdue, nowNs);
    if (line.waitsForUnknown() && !asking && nowNs - askedNs >= ASK_LEDGER_NS) {
      askLedger(nowNs);
    }
    turns.removeIf(
        turn -> turn.come.isDone() || (nowNs - turn.latestNs > 0 && turn.come.complete(true)));
  }

  /**
   * Only the ledger knows what is filtered, lost or left to catch-up. It reports its own faults.
   */
  private void askLedger(long nowNs) {
    asking = true;
    askedNs = nowNs;
    Supervisor.follow(
        ledger
            .awaited()
            .handleAsync(
                (objects, failure) -> {
                  asking = false;
                  if (failure == null) {
                    line.awaited(objects);
                    letGo(line.takeReady(), keeper.loop.clock().nanos());
                  }
                  return true;
                },
                keeper.loop));
  }

  private void letGo(List<Entry> inOrder, long nowNs) {
    for (Entry entry : inOrder) {
      Waiter waiter = dismiss(entry);
      CompletableFuture<Boolean> come = new CompletableFuture<>();
      long leftNs = longestWait.get().toNanos() - (nowNs - entry.completedNs());
      turns.add(new Turn(come, nowNs + Math.max(leftNs, VERIFYING_NS)));
      Supervisor.follow(handedOn.thenRun(() -> come.complete(true)));
      // On the loop, or a long row of objects that have failed would complete on one stack.
      handedOn = come.runAfterBothAsync(waiter.incoming.publishAfter(come), () -> {}, keeper.loop);
      waiter.then.accept(true);
    }
  }

  private Waiter dismiss(Entry entry) {
    Waiter waiter = Objects.requireNonNull(waiters.remove(entry));
    keeper.charge(-1, -waiter.bytes);
    return waiter;
  }
}
