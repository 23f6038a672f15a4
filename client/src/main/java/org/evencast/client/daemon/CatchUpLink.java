package org.evencast.client.daemon;

import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import org.evencast.client.access.StationKeys;
import org.evencast.client.catchup.CatchUp;
import org.evencast.client.catchup.Fetcher;
import org.evencast.client.catchup.StreamAccess;
import org.evencast.client.core.Stream;
import org.evencast.client.ledger.PartialObject;
import org.evencast.client.ledger.StreamLedger;
import org.evencast.common.keys.SharedKey;
import org.evencast.common.util.Ranges;
import org.evencast.wire.Description;
import org.evencast.wire.Statement;
import org.evencast.wire.Status;
import org.jspecify.annotations.Nullable;

/**
 * Stands between one stream's live reception and its {@link Fetcher}. It carries catch-up's calls
 * to the packet loop, which owns the limits.
 */
final class CatchUpLink implements StreamAccess {
  private final Stream stream;
  private final StreamLedger ledger;
  private final BooleanSupplier ledgerIsCongested;
  private final StreamStaging staging;
  private final StationKeys keys;
  private final Executor loop;
  private final Fetcher fetcher;

  CatchUpLink(
      Stream stream,
      StreamLedger ledger,
      BooleanSupplier ledgerIsCongested,
      StreamStaging staging,
      CatchUp catchUp,
      StationKeys keys,
      Executor loop) {
    this.stream = stream;
    this.ledger = ledger;
    this.ledgerIsCongested = ledgerIsCongested;
    this.staging = staging;
    this.keys = keys;
    this.loop = loop;
    fetcher = catchUp.attach(ledger, this);
  }

  /** On the packet loop: tells the fetcher where the stream's status says that its service is. */
  void followStatus() {
    Status status = stream.status();
    if (status != null) {
      // A URL may stand for the sender's host, and a packet's source is not signed.
      InetSocketAddress signed = keys.isTrusting() ? status.nackAddress() : null;
      fetcher.onStatus(
          status.catchUpUrl(),
          (signed != null ? signed : stream.statusSource()).getAddress(),
          status.retained().object());
    }
  }

  boolean isWorking() {
    return fetcher.isWorking();
  }

  boolean hasWork() {
    return fetcher.hasWork();
  }

  void close() {
    fetcher.retire();
  }

  @Override
  public CompletableFuture<Admission> admit(Description description) {
    return CompletableFuture.supplyAsync(() -> findRoom(description), loop);
  }

  @Override
  public boolean believes(byte[] info) {
    return keys.isAuthentic(Statement.DESCRIPTION, info);
  }

  @Override
  public @Nullable SharedKey channelKey() {
    return keys.channelKey(ledger.id());
  }

  @Override
  public CompletableFuture<Boolean> awaitTurn(Slot slot, Description description, Runnable onWait) {
    CompletableFuture<Boolean> turn = new CompletableFuture<>();
    loop.execute(
        () -> {
          if (staging.order.completed(slot.incoming(), description, turn::complete)) {
            onWait.run();
          }
        });
    return turn;
  }

  @Override
  public void release(Slot slot, @Nullable PartialObject left) {
    loop.execute(() -> staging.takeBack(slot, left));
  }

  @Override
  public void handBack(Ranges objects) {
    evict(objects);
    eachRun(objects, this::wantAgain);
  }

  @Override
  public void evict(Ranges objects) {
    eachRun(objects, staging::removePaused);
  }

  private Admission findRoom(Description description) {
    if (!staging.accepts(description)) {
      return Refusal.NOT_NOW;
    }
    ledger.described(description);
    if (!staging.couldEverLend(description)) {
      return Refusal.TOO_LARGE;
    }
    return ledgerIsCongested.getAsBoolean() ? Refusal.NOT_NOW : staging.lend(description);
  }

  private void wantAgain(long from, long to) {
    if (!staging.isClosed()) {
      stream.wantAgain(from, to);
      ledger.wantAgain(from, to);
    }
  }

  private void eachRun(Ranges objects, BiConsumer<Long, Long> action) {
    loop.execute(
        () -> {
          for (int run = 0; run < objects.runs(); run++) {
            action.accept(objects.start(run), objects.end(run));
          }
        });
  }
}
