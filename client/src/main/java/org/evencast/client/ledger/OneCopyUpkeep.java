package org.evencast.client.ledger;

import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.evencast.client.settings.Subscription;
import org.evencast.wire.StreamId;

/** What {@code duplicates} needs when the subscriptions change, and as time passes. */
public final class OneCopyUpkeep {
  /** So many pages of names expire in a tick, which keeps up with thousands of files a second. */
  private static final int EXPIRY_STEPS = 16;

  private final LedgerWriter writer;
  private final OneCopyRules rules;
  private final Supplier<List<StreamLedger>> streams;
  private final AtomicBoolean ticking = new AtomicBoolean();

  /** Whether the ledger may hold names or held rows. A station without the key does no work. */
  private volatile boolean hasState;

  OneCopyUpkeep(
      LedgerWriter writer,
      OneCopyRules rules,
      Supplier<List<StreamLedger>> streams,
      boolean hasState) {
    this.hasState = hasState;
    this.writer = writer;
    this.rules = rules;
    this.streams = streams;
  }

  static boolean hasState(LedgerChange change) throws SQLException {
    return change.sql.queryLong(
                "SELECT names + EXISTS (SELECT 1 FROM name_intents) FROM names_size")
            > 0
        || !new HeldLosses(change).isEmpty();
  }

  /** {@code ofStream} is asked on the state thread, and must not block. */
  public void subscribe(
      List<Subscription> all, Function<StreamId, Optional<Subscription>> ofStream) {
    rules.subscribe(all, ofStream);
    List<Long> scopes = rules.scopes();
    if (hasState) {
      writer.post(
          change -> {
            new NameMemory(change).keepOnly(scopes);
            if (scopes.isEmpty()) {
              change.sql.update("DELETE FROM name_intents");
            }
            new HeldLosses(change).releaseDue();
          });
    }
    if (!scopes.isEmpty()) {
      hasState = true;
    }
  }

  public boolean isInUse() {
    return rules.areInUse();
  }

  /** Call about once a second while it {@linkplain #isInUse is in use}, from one thread. */
  @SuppressWarnings("FutureReturnValueIgnored") // The database logs a failure.
  public void tick(Predicate<StreamId> isSilent) {
    if (!ticking.compareAndSet(false, true)) {
      return; // The disk is slow.
    }
    Set<Long> silent =
        streams.get().stream()
            .filter(stream -> isSilent.test(stream.id()) && rules.of(stream.key()) != null)
            .map(StreamLedger::key)
            .collect(Collectors.toSet());
    List<Long> fallen = rules.noteSilent(silent);
    writer
        .edit(change -> tick(change, fallen))
        .whenComplete(
            (unused, failure) -> {
              if (failure != null) {
                rules.noteSilent(Set.of()); // The next tick looks at them again.
              }
              ticking.set(false);
            });
  }

  private static void tick(LedgerChange change, List<Long> fallenSilent) throws SQLException {
    for (long stream : fallenSilent) {
      new CoveredLosses(change).fellSilent(stream);
    }
    new HeldLosses(change).releaseDue();
    NameMemory memory = new NameMemory(change);
    int steps = 0;
    while (steps < EXPIRY_STEPS && memory.forgetExpired()) {
      steps++;
    }
  }
}
