package org.evencast.server.cluster;

import java.sql.SQLException;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.evencast.common.db.Sql;
import org.evencast.server.queue.SealedObject;
import org.evencast.server.store.DuplicateMemory;
import org.evencast.server.store.QueueEdits;
import org.evencast.wire.Sha256;
import org.jspecify.annotations.Nullable;

/**
 * Brings one channel's files from a node's inbox into the cluster's queue, each once.
 *
 * <pre>
 * open --> (the upload) --> conclude --> (the files leave the inbox) --> close
 * </pre>
 *
 * A claim keeps the {@link BucketSweeper} from an upload, and after a crash it tells the node which
 * of the files in its inbox are already queued. Any thread may call.
 */
public final class Claims {
  /**
   * Files that travel together.
   *
   * @param originals how the node will know them again in its inbox
   * @param window for how long the channel drops duplicates; null if it keeps them
   */
  @SuppressWarnings("ArrayRecordComponent") // Stored as it is, and never compared.
  public record Offer(
      Map<String, Sha256> hashes,
      Map<String, Long> sizes,
      byte[] originals,
      @Nullable Duration window) {}

  /** The id for an upload, and the files to leave out of it. */
  public record Claim(long id, Set<String> duplicates) {}

  /** A claim of an earlier run, whose files are queued and may still be in the inbox. */
  @SuppressWarnings("ArrayRecordComponent") // Stored as it is, and never compared.
  public record Leftover(long id, byte[] originals) {}

  /** How a claim has ended. */
  public enum Verdict {
    /** Each file is queued or listed as a duplicate, and may leave the inbox. */
    RECORDED,
    /** Nothing is queued, and the files stay. */
    ABANDONED,
    /** Nothing is queued, since other files are duplicates by now. A new claim will do. */
    OUTDATED
  }

  /**
   * The result of {@link #conclude}.
   *
   * @param stamp that of the arrival, if this has queued an object; else 0
   * @param forgotten how many names the memory of duplicates had to give up early
   */
  public record Conclusion(Verdict verdict, long stamp, long queuedBytes, int forgotten) {}

  /** The place of files that are still being read. Their id will be below that of any later one. */
  public static final class Place {
    /** Set once later files have got their claim, and so have made an empty one for these. */
    private @Nullable CompletableFuture<Long> reserved;

    private Place() {}
  }

  private record Opened(List<Long> reserved, Claim claim) {}

  private final ClusterDatabase database;
  private final String channel;

  /** Those without a claim, in their order. The queue-size bounds them. Guarded by this. */
  private final Set<Place> places = new LinkedHashSet<>();

  public Claims(ClusterDatabase database, String channel) {
    this.database = database;
    this.channel = channel;
  }

  /** Ends this node's unfinished claims, and returns the others. None may be in use. */
  public CompletableFuture<List<Leftover>> recover() {
    String node = database.frame.node;
    return database.submitWhenSure(
        (sql, service) -> {
          long key = ChannelTable.ensure(sql, service, channel).key();
          sql.update(
              "DELETE FROM claims WHERE channel = ? AND node = ? AND recorded = 0", key, node);
          return sql.query(
              "SELECT id, originals FROM claims WHERE channel = ? AND node = ?",
              row -> new Leftover(row.getLong(1), row.getBytes(2)),
              key,
              node);
        });
  }

  /** {@link #open} or {@link #leave} must follow. */
  public synchronized Place takePlace() {
    Place place = new Place();
    places.add(place);
    return place;
  }

  /**
   * Earlier places get their ids in the same commit, so small files need not wait for large ones.
   */
  public synchronized CompletableFuture<Claim> open(Offer offer, Place place) {
    CompletableFuture<Long> reserved = place.reserved;

    if (reserved != null) {
      return reserved.thenCompose(id -> claim(offer, id, 0)).thenApply(Opened::claim);
    }
    List<Place> earlier = places.stream().takeWhile(other -> !other.equals(place)).toList();
    places.remove(place);
    CompletableFuture<Opened> opened = claim(offer, 0, earlier.size());
    for (int i = 0; i < earlier.size(); i++) {
      int index = i;
      places.remove(earlier.get(i));
      earlier.get(i).reserved = opened.thenApply(done -> done.reserved.get(index));
    }
    return opened.thenApply(Opened::claim);
  }

  /** Nothing is left of the files to upload. */
  public synchronized CompletableFuture<?> leave(Place place) {
    places.remove(place);
    if (place.reserved == null) {
      return CompletableFuture.completedFuture(true);
    }
    return place.reserved.thenCompose(
        id ->
            database.submitWhenSure(
                (sql, service) ->
                    abandon(
                        sql,
                        ChannelTable.ensure(sql, service, channel).key(),
                        id,
                        Verdict.ABANDONED)));
  }

  /**
   * Fills the reserved claim if there still is one. Else it reserves so many, and makes another.
   */
  private CompletableFuture<Opened> claim(Offer offer, long reserved, int earlier) {
    return database.submitWhenSure(
        (sql, service) -> {
          long key = ChannelTable.ensure(sql, service, channel).key();
          Set<String> duplicates = duplicates(sql, service, key, offer);
          if (reserved != 0
              && sql.update(
                      "UPDATE claims SET originals = ? WHERE id = ? AND session = ?",
                      offer.originals,
                      reserved,
                      database.frame.session)
                  == 1) {
            return new Opened(List.of(), new Claim(reserved, duplicates));
          }
          List<Long> ids = Stream.generate(database.ids()::next).limit(earlier + 1L).toList();
          long own = ids.get(earlier);
          sql.batch(
              "INSERT INTO claims VALUES (?, ?, ?, ?, 0, ?)",
              ids,
              id ->
                  new Object[] {
                    id,
                    key,
                    database.frame.node,
                    database.frame.session,
                    id == own ? offer.originals : new byte[0]
                  });
          return new Opened(ids.subList(0, earlier), new Claim(own, duplicates));
        });
  }

  /**
   * Queues what was uploaded, or gives the claim up.
   *
   * @param uploaded null if the upload has failed, or if all files are duplicates
   */
  public CompletableFuture<Conclusion> conclude(
      Offer offer, Claim claim, @Nullable SealedObject uploaded) {
    return database.submitWhenSure(
        (sql, service) -> {
          long key = ChannelTable.ensure(sql, service, channel).key();
          Optional<Boolean> recorded =
              sql.queryOne(
                  "SELECT recorded FROM claims WHERE id = ? AND session = ?",
                  row -> row.getLong(1) != 0,
                  claim.id,
                  database.frame.session);
          Verdict verdict;
          if (recorded.orElse(false)
              || sql.queryLong("SELECT 1 FROM objects WHERE id = ?", claim.id) == 1) {
            verdict = Verdict.RECORDED; // A succession has found it in the bucket.
          } else if (recorded.isEmpty()
              || (uploaded == null && claim.duplicates.size() < offer.hashes.size())) {
            verdict = abandon(sql, key, claim.id, Verdict.ABANDONED);
          } else if (!duplicates(sql, service, key, offer).equals(claim.duplicates)) {
            verdict = abandon(sql, key, claim.id, Verdict.OUTDATED);
          } else {
            return record(sql, service.nowUs, key, offer, claim, uploaded);
          }
          return new Conclusion(verdict, 0, QueueEdits.queuedBytes(sql, key), 0);
        });
  }

  /** The files of a recorded claim have left the inbox for good. */
  public CompletableFuture<?> close(long id) {
    return database.submitWhenSure(
        (sql, service) -> sql.update("DELETE FROM claims WHERE id = ?", id));
  }

  private Conclusion record(
      Sql sql, long nowUs, long key, Offer offer, Claim claim, @Nullable SealedObject uploaded)
      throws SQLException {
    DuplicateMemory memory = new DuplicateMemory(key);
    Map<String, Long> dropped = new TreeMap<>(offer.sizes);
    dropped.keySet().retainAll(claim.duplicates);
    memory.list(sql, dropped, nowUs);
    sql.update("UPDATE claims SET recorded = 1 WHERE id = ?", claim.id);
    long stamp = 0;
    int forgotten = 0;
    if (uploaded != null) {
      stamp = database.ids().next();
      ChannelTable.arrive(sql, key, uploaded, stamp, nowUs);
      forgotten = memory.note(sql, uploaded, offer.hashes, offer.window, nowUs);
    } else {
      ChannelTable.alertSender(sql, key, database.ids().next());
    }
    return new Conclusion(Verdict.RECORDED, stamp, QueueEdits.queuedBytes(sql, key), forgotten);
  }

  /**
   * The sender is told, since its status has stations with {@code in-order} wait for each claim.
   */
  private Verdict abandon(Sql sql, long key, long id, Verdict verdict) throws SQLException {
    sql.update("DELETE FROM claims WHERE id = ? AND session = ?", id, database.frame.session);
    ChannelTable.alertSender(sql, key, database.ids().next());
    return verdict;
  }

  private static Set<String> duplicates(Sql sql, ServiceRow service, long key, Offer offer)
      throws SQLException {
    return offer.window == null
        ? Set.of()
        : new DuplicateMemory(key).repeated(sql, offer.hashes, offer.window, service.nowUs);
  }
}
