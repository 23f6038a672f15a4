package org.evencast.server.cluster;

import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.evencast.common.bucket.Bucket;
import org.evencast.common.bucket.BucketException;
import org.evencast.common.db.Sql;
import org.evencast.common.db.Transactions;
import org.evencast.common.status.Wording;
import org.evencast.server.store.DuplicateMemory;
import org.evencast.wire.BundleIndex;
import org.evencast.wire.WireException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a node does between winning the lease and its first packet. After a plain failover that is
 * only to leave its mark in the bucket. If the database may have lost commits, it also makes up for
 * them:
 *
 * <ul>
 *   <li>Objects that the database has forgotten are queued again from the bucket.
 *   <li>Numbers that it has forgotten must not be given again, so the channels begin new streams.
 *       They need not if this process was the last to send, as its mark shows, and finds all of its
 *       own commits.
 * </ul>
 */
public final class Succession {
  private static final Logger LOG = LoggerFactory.getLogger(Succession.class);
  private static final String MARKS = "senders/";
  private static final int PAGE = 1000;

  /** Keeps new ids clear of forgotten ones whose uploads are still under way. */
  private static final long ID_LEAP = 500_000;

  private final ClusterDatabase database;
  private final Transactions term;
  private final Bucket bucket;
  private final String mark;

  private Succession(ClusterDatabase database, long term, Bucket bucket) {
    this.database = database;
    this.term = database.during(term);
    this.bucket = bucket;
    mark = MARKS + database.frame.session;
  }

  /** It may be run again after an error. */
  public static void run(ClusterDatabase database, long term, Bucket bucket) throws IOException {
    new Succession(database, term, bucket).run();
  }

  private void run() throws IOException {
    long doubtFrom = term.call(sql -> database.frame.service().doubtFrom);
    List<String> marks = bucket.list(MARKS, "", PAGE).stream().map(Bucket.Item::key).toList();
    if (doubtFrom != ServiceRow.NO_DOUBT) {
      boolean keepsStreams = marks.equals(List.of(mark)) && !database.frame.lostCommits;
      adoptForgotten(doubtFrom);
      term.call(sql -> endDoubt(sql, keepsStreams, !marks.isEmpty()));
    }
    database.frame.lostCommits = false;
    List<String> others = marks.stream().filter(other -> !other.equals(mark)).toList();
    if (!others.isEmpty()) {
      bucket.delete(others);
    }
    try {
      bucket.put(mark, 0, (offset, buffer, at, length) -> {});
    } catch (BucketException e) {
      // A full bucket must not keep the node from sending, since only that empties it.
      LOG.info("Without a mark in the bucket, a restart of the database will begin new streams");
    }
  }

  private boolean endDoubt(Sql sql, boolean keepsStreams, boolean hasSent) throws SQLException {
    ServiceRow service = database.frame.service();
    service.doubtFrom = ServiceRow.NO_DOUBT;
    database.ids().raiseAbove(service.lastId + ID_LEAP);
    if (!keepsStreams) {
      service.hasPast |= hasSent;
      sql.update("UPDATE channels SET needs_stream = 1 WHERE run_ms > ?", hasSent ? -1 : 0);
    }
    return true;
  }

  /** A forgotten object has a later id than the database knew of, or a claim that is still open. */
  private void adoptForgotten(long doubtFrom) throws IOException {
    long firstClaim =
        term.call(sql -> sql.queryLong("SELECT min(id) FROM claims WHERE recorded = 0"));
    String after =
        BucketObjects.key(firstClaim == 0 ? doubtFrom : Math.min(doubtFrom, firstClaim - 1));
    long files = 0;
    for (boolean more = true; more; ) {
      List<Bucket.Item> page = bucket.list(BucketObjects.PREFIX, after, PAGE);
      for (Bucket.Item item : page) {
        after = item.key();
        Optional<Long> id = BucketObjects.idOf(item.key());
        if (id.isPresent() && term.call(sql -> isForgotten(sql, id.get(), doubtFrom))) {
          files += adopt(id.get(), item);
        }
      }
      more = page.size() == PAGE;
    }
    if (files > 0) {
      LOG.warn(
          "Queued from the bucket, since the database had no record: {}",
          Wording.count(files, "file"));
    }
  }

  private static boolean isForgotten(Sql sql, long id, long doubtFrom) throws SQLException {
    return sql.queryLong("SELECT 1 FROM objects WHERE id = ?", id) == 0
        && (id > doubtFrom
            || sql.queryLong("SELECT 1 FROM claims WHERE id = ? AND recorded = 0", id) == 1);
  }

  /** Returns how many files it has queued. */
  private int adopt(long id, Bucket.Item item) throws IOException {
    BucketObjects.Described found;
    try {
      found = BucketObjects.describe(bucket, id, item.size());
    } catch (NoSuchFileException | WireException e) {
      LOG.error("The bucket's {} cannot be queued: {}", item.key(), e.getMessage());
      return 0;
    }
    return term.call(
        sql -> {
          ServiceRow service = database.frame.service();
          database.ids().raiseAbove(id);
          long key = ChannelTable.ensure(sql, service, found.channel()).key();
          ChannelTable.arrive(sql, key, found.object(), database.ids().next(), service.nowUs);
          if (!found.object().isResent()) {
            new DuplicateMemory(key)
                .forgetNames(
                    sql,
                    found.object().entries().stream().map(BundleIndex.Entry::name).toList(),
                    id);
          }
          sql.update("UPDATE claims SET recorded = 1 WHERE id = ?", id);
          return found.object().files();
        });
  }
}
