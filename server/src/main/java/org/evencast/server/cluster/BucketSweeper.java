package org.evencast.server.cluster;

import java.sql.SQLException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.evencast.common.bucket.Bucket;
import org.evencast.common.bucket.BucketException;
import org.evencast.common.db.Sql;
import org.evencast.common.db.Transactions;
import org.evencast.server.queue.ObjectStage;
import org.evencast.server.store.StoreSchema;

/**
 * Removes from the bucket what neither the queue nor a claim accounts for: abandoned uploads, whole
 * or in parts. It goes round the bucket a page at a time. Confined to one thread of the sender.
 */
public final class BucketSweeper {
  /** A node that has not written for this long has died, or will take its files again. */
  private static final long SILENT_US = Duration.ofMinutes(1).toNanos() / 1000;

  /** A node that returns later than this sends the files of its last moment a second time. */
  private static final long LEFTOVER_US = Duration.ofDays(90).toNanos() / 1000;

  private static final int PAGE = 1000;

  private final ClusterDatabase database;
  private final Bucket bucket;
  private final AtomicLong swept = new AtomicLong();
  private String after = "";

  public BucketSweeper(ClusterDatabase database, Bucket bucket) {
    this.database = database;
    this.bucket = bucket;
  }

  /** How many abandoned uploads it has removed. Any thread may ask. */
  public long swept() {
    return swept.get();
  }

  /** The bucket is listed first: whatever it shows had its claim before that. */
  public void step(long term) throws BucketException {
    Transactions held = database.during(term);
    List<Bucket.Item> page = bucket.list(BucketObjects.PREFIX, after, PAGE);
    List<Bucket.Upload> uploads =
        page.size() < PAGE ? bucket.uploads(BucketObjects.PREFIX) : List.of();
    List<Long> ids =
        page.stream().flatMap(item -> BucketObjects.idOf(item.key()).stream()).toList();
    Set<Long> wanted = held.call(sql -> wanted(sql, ids));
    List<String> abandoned =
        ids.stream().filter(id -> !wanted.contains(id)).map(BucketObjects::key).toList();
    if (!abandoned.isEmpty()) {
      bucket.delete(abandoned);
      swept.addAndGet(abandoned.size());
    }
    for (Bucket.Upload upload : uploads) {
      if (BucketObjects.idOf(upload.key()).filter(id -> !wanted.contains(id)).isPresent()) {
        bucket.abort(upload);
        swept.incrementAndGet();
      }
    }
    after = page.size() < PAGE ? "" : page.get(PAGE - 1).key();
  }

  private Set<Long> wanted(Sql sql, List<Long> ids) throws SQLException {
    ServiceRow service = database.frame.service();
    NodeTable.prune(sql, service, SILENT_US);
    sql.update(
        """
        DELETE FROM claims WHERE id < ? OR (recorded = 0 AND session NOT IN (
          SELECT session FROM nodes WHERE stopped = 0 AND abs(seen_us - ?) < ?))
        """,
        service.nowUs - LEFTOVER_US,
        service.nowUs,
        SILENT_US);
    Set<Long> wanted =
        new HashSet<>(sql.query("SELECT id FROM claims WHERE recorded = 0", row -> row.getLong(1)));
    if (!ids.isEmpty()) {
      wanted.addAll(
          sql.query(
              "SELECT id FROM objects WHERE id BETWEEN ? AND ? AND stage <> ?",
              row -> row.getLong(1),
              ids.get(0),
              ids.get(ids.size() - 1),
              StoreSchema.code(ObjectStage.RELEASED)));
    }
    return wanted;
  }
}
