package org.evencast.client.ledger;

import java.sql.SQLException;
import java.time.InstantSource;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import org.evencast.common.db.Database;
import org.evencast.common.db.Sql;
import org.evencast.common.files.FileNames;
import org.evencast.common.metrics.Counters;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs changes on the state thread and, once they are committed, tells the log and listeners. */
final class LedgerWriter {
  private static final Logger LOG = LoggerFactory.getLogger(Ledger.class);

  @FunctionalInterface
  interface Query<T> {
    T run(LedgerChange change) throws SQLException;
  }

  @FunctionalInterface
  interface Edit {
    void run(LedgerChange change) throws SQLException;
  }

  private record Outcome<T>(T value, LedgerChange change) {}

  final Counters<OneCopyCounter> counters = new Counters<>(OneCopyCounter.class);

  final FeedHold hold;

  volatile ObjLongConsumer<LedgerChange.Settled> onSettled = (kind, files) -> {};

  private final Database database;
  private final OneCopyRules rules;
  private final InstantSource clock;
  private final Consumer<LedgerChange.Abandoned> onAbandoned;
  private final AtomicLongArray settled = new AtomicLongArray(FileState.values().length);

  LedgerWriter(
      Database database,
      InstantSource clock,
      OneCopyRules rules,
      FeedHold hold,
      Consumer<LedgerChange.Abandoned> onAbandoned) {
    this.rules = rules;
    this.hold = hold;
    this.clock = clock;
    this.database = database;
    this.onAbandoned = onAbandoned;
  }

  <T> CompletableFuture<T> ask(Query<T> query) {
    return database.submit(sql -> run(query, sql)).thenApply(this::announce);
  }

  /** Commits on the calling thread, which only start-up may do. */
  <T> T call(Query<T> query) {
    return announce(database.call(sql -> run(query, sql)));
  }

  CompletableFuture<@Nullable Void> edit(Edit edit) {
    return ask(change -> {
          edit.run(change);
          return true;
        })
        .thenAccept(done -> {});
  }

  /** For an edit that removes rows: it waits until the outbox has all deliveries so far. */
  CompletableFuture<@Nullable Void> editOnceCopied(Edit edit) {
    return hold.cursor() == FeedHold.NONE
        ? edit(edit)
        : ask(LedgerChange::lastCursor)
            .thenCompose(hold::whenPast)
            .thenCompose(copied -> edit(edit));
  }

  /** For an edit that nobody waits for. The database logs a failure. */
  void post(Edit edit) {
    CompletableFuture<@Nullable Void> unused = edit(edit);
  }

  long settled(FileState state) {
    return settled.get(state.code());
  }

  private <T> Outcome<T> run(Query<T> query, Sql sql) throws SQLException {
    LedgerChange change = new LedgerChange(sql, clock.millis(), rules, hold.cursor());
    LedgerPruner.keepRoom(change);
    T value = query.run(change);
    change.finish();
    return new Outcome<>(value, change);
  }

  private <T> T announce(Outcome<T> outcome) {
    LedgerChange change = outcome.change;
    change.losses.forEach(LedgerWriter::report);
    change.settled.forEach(
        (kind, files) -> {
          settled.addAndGet(kind.state().code(), files);
          onSettled.accept(kind, files);
        });
    change.counted.forEach(counters::add);
    change.abandoned.forEach(onAbandoned);
    return outcome.value;
  }

  private static void report(LedgerChange.Loss loss) {
    LedgerRow row = loss.row();
    if (row.state() == FileState.UNKNOWN) {
      LOG.warn("{}: {}", loss.channel(), row.cause());
      return;
    }
    String what;
    if (row.name() != null) {
      what = FileNames.printable(row.name());
    } else if (row.count() == 1) {
      what = "1 file (number " + row.file() + ")";
    } else {
      what = "%s files (numbers %s to %s)".formatted(row.count(), row.file(), row.endFile() - 1);
    }
    String cause = FileNames.printable(String.valueOf(row.cause()));
    if (loss.again()) {
      LOG.warn("{}: another try for {} failed: {}", loss.channel(), what, cause);
    } else {
      LOG.warn("{}: missed {}: {}", loss.channel(), what, cause);
    }
  }
}
