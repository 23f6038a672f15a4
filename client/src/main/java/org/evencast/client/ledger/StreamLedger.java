package org.evencast.client.ledger;

import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.evencast.client.core.SendTimeline;
import org.evencast.common.util.Ranges;
import org.evencast.wire.Description;
import org.evencast.wire.FileList;
import org.evencast.wire.Position;
import org.evencast.wire.Status;
import org.evencast.wire.StreamId;
import org.jspecify.annotations.Nullable;

/**
 * One stream's part of the ledger. No call blocks, any thread may make it, and calls take effect in
 * their order. Ranges of objects run from {@code from} to before {@code to}.
 */
public final class StreamLedger {
  private static final int FETCH_ROWS = 4096;

  /** What the stream waited for when it was last closed. */
  record Snapshot(long next, Ranges wanted, List<PartialObject> partials) {
    static Snapshot load(LedgerChange change, long stream) throws SQLException {
      return new Snapshot(
          new StreamTiling(change, stream).frontier().object(),
          new AwaitedFiles(change, stream, false).wanted(),
          change.sql.query(PartialObject.SELECT + " ORDER BY object", PartialObject::read, stream));
    }
  }

  private final LedgerWriter writer;
  private final long key;
  private final StreamId id;
  private final long runMs;
  private final Map<Long, AtomicReference<PartialObject>> unwritten = new ConcurrentHashMap<>();
  private volatile Snapshot snapshot;
  private volatile boolean open;
  private volatile boolean catchUp;
  private volatile long foldedEpoch;

  /** Its server has forgotten the objects from here on, as a later stream has said in this run. */
  private volatile long forgottenFrom = Long.MAX_VALUE;

  /** Spares the disk, since every later stream that opens says again that this one is gone. */
  private volatile boolean writtenOff;

  StreamLedger(
      LedgerWriter writer, long key, StreamId id, long runMs, long foldedEpoch, Snapshot snapshot) {
    this.runMs = runMs;
    this.foldedEpoch = foldedEpoch;
    this.writer = writer;
    this.key = key;
    this.id = id;
    this.snapshot = snapshot;
  }

  /** A small number that no other stream of this ledger has had. */
  public long key() {
    return key;
  }

  public StreamId id() {
    return id;
  }

  /** Whether it has been opened, and has not ended. */
  public boolean isOpen() {
    return open;
  }

  /** As of opening: the object from which all are awaited. */
  public long next() {
    return snapshot.next;
  }

  /** As of opening: the earlier objects that are awaited by multicast. */
  public Ranges wanted() {
    return snapshot.wanted.copy();
  }

  /** As of opening: all that is worth keeping in staging, for multicast or for catch-up. */
  public List<PartialObject> partials() {
    return snapshot.partials;
  }

  /** Says whether what multicast gives up from now on goes to catch-up, or else is lost. */
  public void offerCatchUp(boolean offered) {
    catchUp = offered;
  }

  /** Names an incomplete object. One that completes quickly needs only {@link #intend}. */
  public void described(Description description) {
    writer.post(change -> new StreamTiling(change, key).describe(description));
  }

  /** A file that has been described or listed is not wanted. */
  public void filtered(long file) {
    writer.post(
        change -> {
          for (LedgerRow row : change.rows("WHERE stream = ? AND file = ?", key, file)) {
            if (row.name() != null && row.state().lacksFile()) {
              change.settle(row, FileState.FILTERED, CauseTexts.FILTERED);
            }
          }
        });
  }

  public void listed(FileList page) {
    writer.post(change -> new StreamTiling(change, key).list(page.entries()));
  }

  /** Records an object's progress. While the disk is slow, a later one replaces it in the queue. */
  public void checkpoint(PartialObject partial) {
    AtomicReference<PartialObject> fresh = new AtomicReference<>(partial);
    AtomicReference<PartialObject> slot =
        unwritten.merge(
            partial.object(),
            fresh,
            (queued, unused) -> {
              queued.set(partial);
              return queued;
            });
    if (slot == fresh) {
      writer.post(
          change -> {
            unwritten.remove(partial.object(), slot);
            Objects.requireNonNull(slot.get()).write(change.sql, key);
          });
    }
  }

  public void dropPartial(long object) {
    unwritten.remove(object);
    writer.post(
        change ->
            change.sql.update("DELETE FROM partials WHERE stream = ? AND object = ?", key, object));
  }

  /** The object's latest checkpoint. */
  public CompletableFuture<Optional<PartialObject>> partial(long object) {
    return writer.ask(
        change ->
            change.sql.queryOne(
                PartialObject.SELECT + " AND object = ?", PartialObject::read, key, object));
  }

  /** Multicast waits no more for the objects. */
  public void gaveUp(long from, long to, String cause) {
    boolean offered = catchUp;
    writer.post(
        change -> {
          if (id.epoch() == 0) {
            // A stock NORM sender has no status, and one file in each object.
            new StreamTiling(change, key).extend(new Position(from, from), new Position(to, to));
          }
          new AwaitedFiles(change, key, offered).gaveUp(from, to, cause);
        });
  }

  /** The stream stands at {@code status}, and multicast waits for nothing before {@code floor}. */
  public void advanced(Status status, long floor) {
    boolean offered = catchUp;
    writer.post(change -> new AwaitedFiles(change, key, offered).advanced(status, floor));
  }

  /** Gives up the rows that lie within these objects, if an earlier {@link #gaveUp} could not. */
  public void stillGivenUp(Ranges objects) {
    boolean offered = catchUp;
    writer.post(change -> new AwaitedFiles(change, key, offered).giveUpWithin(objects));
  }

  /** Takes in how far the stream had come at some later times. */
  public void timed(SendTimeline news) {
    writer.post(change -> change.sendTimes.extend(key, news));
  }

  /** Multicast brings no more of it, unless it is opened again. Not for a shutdown. */
  public void ended() {
    boolean offered = catchUp;
    CompletableFuture<Snapshot> unused =
        writer
            .ask(
                change -> {
                  new AwaitedFiles(change, key, offered).ended();
                  return Snapshot.load(change, key);
                })
            .whenComplete((last, error) -> closeAt(last));
  }

  /** Closes it with nothing given up, so that it can be opened again, as on another group. */
  public void suspend() {
    CompletableFuture<Snapshot> unused =
        writer.ask(change -> Snapshot.load(change, key)).whenComplete((last, e) -> closeAt(last));
  }

  /**
   * Decides the fate of verified files, and commits it.
   *
   * @param first the index, in the object, of the first of {@code arrivals}
   * @return the files to rename into place, in this order. The others are superseded, were settled
   *     before, or were not meant to be published
   */
  public CompletableFuture<List<Intent>> intend(
      Description description, int first, List<Arrival> arrivals) {
    if (first < 0 || first + arrivals.size() > description.files()) {
      throw new IllegalArgumentException("The object holds only " + description.files() + " files");
    }
    return writer.ask(
        change -> new Intents(change).intend(key, id.server(), description, first, arrivals));
  }

  /** The first objects from {@code from} on that are left to catch-up. */
  public CompletableFuture<Ranges> toFetch(long from) {
    return writer.ask(
        change -> {
          Ranges objects =
              new AwaitedFiles(change, key, true).objects(FileState.FETCHING, from, FETCH_ROWS);
          objects.remove(0, from);
          return objects;
        });
  }

  /** The objects that may still come, by any way, including all that have not been heard of. */
  public CompletableFuture<Ranges> awaited() {
    return writer.ask(change -> new AwaitedFiles(change, key, true).awaited());
  }

  /** Catch-up cannot bring the objects, and nothing else will. */
  public void cannotFetch(long from, long to, String cause) {
    writer.post(
        change -> new AwaitedFiles(change, key, true).abandon(FileState.FETCHING, from, to, cause));
  }

  /** Hands objects from catch-up to multicast, in order with the calls to {@link #advanced}. */
  public void wantAgain(long from, long to) {
    writer.post(change -> new AwaitedFiles(change, key, true).wantAgain(from, to));
  }

  /**
   * Leaves files to catch-up once more, if they are lost, filtered or delivered. Those that are no
   * longer retained stay as they are, since their stream may never be heard again to say so.
   *
   * @param state what they must be at present
   * @return how many they are
   */
  public CompletableFuture<Long> refetch(long fromFile, long toFile, FileState state) {
    if (state != FileState.DELIVERED && state != FileState.LOST && state != FileState.FILTERED) {
      return CompletableFuture.completedFuture(0L);
    }
    String chosen =
        " WHERE stream = ? AND file >= ? AND file < ? AND state = ?"
            + " AND end_object > (SELECT retained FROM streams WHERE key = files.stream) AND object < ?";
    long end = forgottenFrom;
    return writer.ask(
        change -> {
          long files =
              change.sql.queryLong(
                  "SELECT sum(count) FROM files" + chosen,
                  key,
                  fromFile,
                  toFile,
                  state.code(),
                  end);
          change.sql.update(
              "UPDATE files SET state = ?, cause = ?" + chosen,
              FileState.FETCHING.code(),
              CauseTexts.REFETCH,
              key,
              fromFile,
              toFile,
              state.code(),
              end);
          return files;
        });
  }

  /** The run of the server in which it was first heard of. */
  long runMs() {
    return runMs;
  }

  boolean isCatchUpOffered() {
    return catchUp;
  }

  /** The highest epoch among the folded streams that it {@linkplain #standFor stands for}, or 0. */
  long foldedEpoch() {
    return foldedEpoch;
  }

  /** Remembers that another stream of its channel has been folded into the totals. */
  void standFor(StreamLedger folded) {
    // An epoch beyond this run is from a spare whose clock was ahead, and would bar later streams.
    long epoch = folded.id.epoch() < runMs ? folded.id.epoch() : 0;
    long highest = Math.max(foldedEpoch, Math.max(epoch, folded.foldedEpoch));
    foldedEpoch = highest;
    writer.post(
        change ->
            change.sql.update("UPDATE streams SET folded_epoch = ? WHERE key = ?", highest, key));
  }

  /** A later stream says that this one ends here. */
  void endAt(Position end) {
    forgottenFrom = end.object();
    writtenOff = false;
    writer.post(change -> new AwaitedFiles(change, key, false).endAt(end));
  }

  /** Nothing more of it will come, by any way. */
  void writeOff(String cause) {
    if (!writtenOff) {
      writtenOff = true;
      writer.post(change -> new AwaitedFiles(change, key, false).writeOff(cause));
    }
  }

  void markOpen() {
    open = true;
    writtenOff = false;
    writer.post(change -> new AwaitedFiles(change, key, false).revive());
  }

  private void closeAt(@Nullable Snapshot last) {
    if (last != null) {
      snapshot = last;
    }
    open = false;
  }
}
