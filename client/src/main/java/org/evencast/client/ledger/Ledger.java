package org.evencast.client.ledger;

import static org.evencast.client.ledger.LedgerSchema.AWAITED;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.evencast.client.core.Encounter;
import org.evencast.common.db.Database;
import org.evencast.common.db.DatabaseOptions;
import org.evencast.common.db.Sql;
import org.evencast.common.host.Host;
import org.evencast.common.metrics.Counters;
import org.evencast.common.metrics.Health;
import org.evencast.common.threads.Futures;
import org.evencast.wire.Position;
import org.evencast.wire.Status;
import org.evencast.wire.StreamId;
import org.jspecify.annotations.Nullable;

/**
 * The station's account of every file. After {@link #open(Host, Path, long, boolean, Health)} no
 * call waits for the disk, and any thread may make it. Futures complete on the state thread.
 */
public final class Ledger implements AutoCloseable {
  /** So many uncommitted changes are minutes of work at the usual rates, and a few megabytes. */
  private static final int CONGESTED_BACKLOG = 20_000;

  private static final String SUBJECT = "state disk";

  /** Hears, on the state thread, of objects that the ledger gave up by itself. */
  @FunctionalInterface
  public interface AbandonListener {
    void abandoned(StreamLedger stream, long from, long to);
  }

  /** Hears, on the state thread, of files that have reached a final state. */
  @FunctionalInterface
  public interface SettleListener {
    void settled(StreamId stream, FileState state, long files);
  }

  private record Start(
      long stationId, long cursor, long capacity, List<Intent> intents, boolean hasNames) {}

  private final Database database;
  private final LedgerWriter writer;
  private final Start start;
  private final StreamRegistry streams;
  private final OneCopyUpkeep oneCopy;
  private volatile AbandonListener listener = (stream, from, to) -> {};

  private Ledger(Host host, Database database, FeedHold hold) {
    this.database = database;
    OneCopyRules rules =
        new OneCopyRules(key -> Optional.ofNullable(stream(key)).map(StreamLedger::id));
    this.writer = new LedgerWriter(database, host.clock(), rules, hold, this::abandoned);
    database.call(sql -> createStation(host, sql, database.origin()));
    this.start = writer.call(Ledger::readStart);
    this.streams = new StreamRegistry(writer);
    streams.load();
    oneCopy = new OneCopyUpkeep(writer, rules, streams::all, start.hasNames);
  }

  /**
   * Opens or creates the ledger. A damaged one is set aside and reported, and a new one begun.
   *
   * @param durable whether what is committed survives a power cut
   * @throws IOException with a message for the operator
   */
  public static Ledger open(
      Host host, Path stateDirectory, long limitBytes, boolean durable, Health health)
      throws IOException {
    return open(host, stateDirectory, limitBytes, durable, health, FeedHold.NONE);
  }

  /** The same, for a station whose outbox has copied the feed up to {@code copied}. */
  public static Ledger open(
      Host host, Path stateDirectory, long limitBytes, boolean durable, Health health, long copied)
      throws IOException {
    FeedHold hold = new FeedHold(copied);
    DatabaseOptions options =
        new DatabaseOptions()
            .durable(durable)
            .limit(limitBytes, sql -> LedgerPruner.makeRoom(sql, hold.cursor()))
            .onTrouble(trouble -> health.update(SUBJECT, trouble));
    Database database =
        Database.open(host, LedgerSchema.fileIn(stateDirectory), LedgerSchema.SCHEMA, options);
    try {
      return new Ledger(host, database, hold);
    } catch (RuntimeException e) {
      database.close();
      Throwable cause = Futures.causeOf(e);
      throw new IOException(cause.getMessage(), cause);
    }
  }

  /** A random positive number that stays the same for the life of the ledger. */
  public long stationId() {
    return start.stationId;
  }

  /** The end of the feed when the ledger was opened. */
  public long firstCursor() {
    return start.cursor;
  }

  /** Whether the disk is so far behind that callers should start and end nothing. */
  public boolean isCongested() {
    return database.backlog() > CONGESTED_BACKLOG;
  }

  /** The most files that may be between {@link StreamLedger#intend} and {@link #done}. */
  public int batchFiles() {
    return (int) Math.min(start.capacity / 4 / LedgerPruner.ROW_BYTES, 8192);
  }

  public FeedHold feedHold() {
    return writer.hold;
  }

  /** Completes, on any thread, once the outbox is near enough for another batch of deliveries. */
  public CompletableFuture<@Nullable Void> whenRoomForDeliveries() {
    return writer.hold.whenBehindByAtMost(batchFiles() / 2);
  }

  /** How many files have entered a final state since the ledger was opened. */
  public long settledFiles(FileState state) {
    return writer.settled(state);
  }

  public OneCopyUpkeep oneCopy() {
    return oneCopy;
  }

  public Counters<OneCopyCounter> oneCopyCounters() {
    return writer.counters;
  }

  public void onAbandoned(AbandonListener listener) {
    this.listener = listener;
  }

  public void onSettled(SettleListener heard) {
    writer.onSettled =
        (kind, files) ->
            Optional.ofNullable(stream(kind.stream()))
                .ifPresent(stream -> heard.settled(stream.id(), kind.state(), files));
  }

  /** When each stream's latest delivered row was settled. It reads the whole table, at start-up. */
  public Map<StreamId, Long> lastDeliveries() {
    String query = "SELECT stream, max(time_ms) FROM files WHERE state = ? GROUP BY stream";
    Map<StreamId, Long> times = new LinkedHashMap<>();
    for (long[] row :
        writer.call(
            change ->
                change.sql.query(
                    query,
                    found -> new long[] {found.getLong(1), found.getLong(2)},
                    FileState.DELIVERED.code()))) {
      Optional.ofNullable(stream(row[0])).ifPresent(stream -> times.put(stream.id(), row[1]));
    }
    return times;
  }

  public List<StreamLedger> streams() {
    return streams.all();
  }

  public @Nullable StreamLedger stream(long key) {
    return streams.find(key);
  }

  /** Whether any stream of the same channel is on record. */
  public boolean hasChannelOf(StreamId id) {
    return streams.hasChannelOf(id);
  }

  /** Whether a signed status is so old that somebody must be replaying a recording of it. */
  public boolean isReplayed(Status status) {
    return streams.isReplayed(status);
  }

  /**
   * Opens a stream for reception. What the channel's older, closed streams wait for is lost, unless
   * its lineage allows that they are still served.
   *
   * @param start where the account begins, if the channel is new
   * @return null while the stream is still open or closing, or if it has been folded into the
   *     totals
   */
  public @Nullable StreamLedger open(StreamId id, Position start, Encounter encounter) {
    return streams.open(id, start, encounter);
  }

  /** Opens a stream whose status is not known. */
  public @Nullable StreamLedger open(StreamId id, Position start) {
    return open(id, start, Encounter.WITHOUT_STATUS);
  }

  /** Takes in where a stream's ancestors end, and which earlier streams are no longer served. */
  public void settleEarlier(Status status) {
    streams.settleEarlier(status.stream(), status.lineage());
  }

  /** The intents that the last run left open, older versions first. */
  public List<Intent> openIntents() {
    return start.intents;
  }

  /** The files are in place. */
  public CompletableFuture<@Nullable Void> done(List<Intent> intents) {
    CompletableFuture<Long> commit =
        writer.ask(
            change -> {
              new Intents(change).done(intents);
              return change.lastCursor();
            });
    writer.hold.count(intents.size(), commit);
    return commit.thenAccept(last -> {});
  }

  /** Returns the intents that no later version has overtaken, and supersedes the others. */
  public CompletableFuture<List<Intent>> confirm(List<Intent> intents) {
    return writer.ask(change -> new Intents(change).confirm(intents));
  }

  /** The file will not be put in place: it is lost, or filtered. */
  public CompletableFuture<@Nullable Void> forgo(Intent intent, FileState state, String cause) {
    return writer.edit(change -> new Intents(change).forgo(intent, state, cause));
  }

  /** Returns the intent under another name, or none if a later version has had that name. */
  public CompletableFuture<List<Intent>> rename(Intent intent, String server, String name) {
    return writer.ask(change -> new Intents(change).rename(intent, server, name));
  }

  /** The staged copies are gone, so the files are awaited again. */
  public CompletableFuture<@Nullable Void> withdraw(List<Intent> intents, String cause) {
    return writer.edit(
        change -> {
          for (LedgerRow row : new Intents(change).undo(intents)) {
            new CopyJudge(change).failed(row);
            StreamLedger stream = streams.find(row.stream());
            new AwaitedFiles(change, row.stream(), stream != null && stream.isCatchUpOffered())
                .awaitAgain(row, cause);
          }
        });
  }

  /** The keys of the streams that have left something to catch-up. */
  public CompletableFuture<List<Long>> streamsToFetch() {
    String query =
        "SELECT key FROM streams WHERE EXISTS (SELECT 1 FROM files"
            + AWAITED
            + " AND stream = key AND state = ?)";
    return writer.ask(
        change -> change.sql.query(query, row -> row.getLong(1), FileState.FETCHING.code()));
  }

  /** Completes once every earlier call is committed. */
  public CompletableFuture<@Nullable Void> flush() {
    return writer.edit(change -> {});
  }

  /** Commits what is waiting. */
  @Override
  public void close() {
    database.close();
  }

  private void abandoned(LedgerChange.Abandoned range) {
    StreamLedger stream = streams.find(range.stream());
    if (stream != null) {
      listener.abandoned(stream, range.from(), range.to());
    }
  }

  private static int createStation(Host host, Sql sql, Database.Origin origin) throws SQLException {
    // A rebuilt feed starts at the time in microseconds, which is above every cursor that the
    // damaged one can have given out.
    long rebuiltMs = origin == Database.Origin.REBUILT ? host.clock().millis() : 0;
    return sql.update(
        "INSERT INTO station SELECT ?1, 0, ?2 * 1000, ?2 * 1000, ?2"
            + " WHERE NOT EXISTS (SELECT 1 FROM station)",
        host.random().nextLong(1, Long.MAX_VALUE),
        rebuiltMs);
  }

  private static Start readStart(LedgerChange change) throws SQLException {
    return new Start(
        change.sql.queryLong("SELECT id FROM station"),
        change.lastCursor(),
        change.sql.capacityBytes(),
        new Intents(change).open(),
        OneCopyUpkeep.hasState(change));
  }
}
