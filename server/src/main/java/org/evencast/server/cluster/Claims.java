package org.evencast.server.cluster;

import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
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

  private final ClusterDatabase database;
  private final String channel;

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

  public CompletableFuture<Claim> open(Offer offer) {
    return database.submitWhenSure(
        (sql, service) -> {
          long key = ChannelTable.ensure(sql, service, channel).key();
          long id = database.ids().next();
          sql.update(
              "INSERT INTO claims VALUES (?, ?, ?, ?, 0, ?)",
              id,
              key,
              database.frame.node,
              database.frame.session,
              offer.originals);
          return new Claim(id, duplicates(sql, service, key, offer));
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
            verdict = abandon(sql, claim, Verdict.ABANDONED);
          } else if (!duplicates(sql, service, key, offer).equals(claim.duplicates)) {
            verdict = abandon(sql, claim, Verdict.OUTDATED);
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
    }
    return new Conclusion(Verdict.RECORDED, stamp, QueueEdits.queuedBytes(sql, key), forgotten);
  }

  private Verdict abandon(Sql sql, Claim claim, Verdict verdict) throws SQLException {
    sql.update("DELETE FROM claims WHERE id = ? AND session = ?", claim.id, database.frame.session);
    return verdict;
  }

  private static Set<String> duplicates(Sql sql, ServiceRow service, long key, Offer offer)
      throws SQLException {
    return offer.window == null
        ? Set.of()
        : new DuplicateMemory(key).repeated(sql, offer.hashes, offer.window, service.nowUs);
  }
}
