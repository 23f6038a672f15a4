package org.evencast.server.store;

import static org.evencast.server.store.StoreSchema.IS_QUEUED;
import static org.evencast.server.store.StoreSchema.IS_UNFINISHED;
import static org.evencast.server.store.StoreSchema.code;

import java.sql.SQLException;
import java.util.List;
import java.util.function.LongSupplier;
import org.evencast.common.db.Sql;
import org.evencast.server.queue.Line;
import org.evencast.server.queue.ObjectRow;
import org.evencast.server.queue.ObjectStage;
import org.evencast.server.queue.SealedObject;
import org.evencast.server.queue.SendQueue;
import org.evencast.wire.BundleIndex;
import org.jspecify.annotations.Nullable;

/**
 * An operator's changes to one channel's queue, within a transaction. They go past the {@link
 * SendQueue}, so that any node of a cluster can make them, and that notices them by their count.
 *
 * @param ids gives an id to each bundle of withdrawn names
 */
public record QueueEdits(Sql sql, long channel, LongSupplier ids, long nowUs) {
  private static final List<Line> LINES = List.of(Line.values());

  /** Returns whether that is a change. */
  public boolean setPaused(boolean paused) throws SQLException {
    int value = paused ? 1 : 0;
    return sql.update(
            "UPDATE channels SET paused = ?, edits = edits + 1 WHERE id = ? AND paused <> ?",
            value,
            channel,
            value)
        > 0;
  }

  /** Returns false if the object has left the queue. */
  public boolean expedite(SealedObject object) throws SQLException {
    count();
    return sql.update(
            "UPDATE objects SET line = ? WHERE id = ? AND " + IS_QUEUED,
            code(Line.expedited(object.size())),
            object.id())
        > 0;
  }

  /**
   * Takes some of an object's files out of the queue, and queues their names, so that stations
   * record it.
   *
   * @param rest the bundle of its other files, under the same id; null if there are none
   * @return false if the object has left the queue, or has changed
   */
  public boolean withdraw(ObjectRow row, List<BundleIndex.Entry> files, @Nullable SealedObject rest)
      throws SQLException {
    Line line =
        sql.queryOne(
                "SELECT line FROM objects WHERE id = ? AND files = ? AND " + IS_QUEUED,
                found -> LINES.get(found.getInt(1)),
                row.id(),
                row.object().files())
            .orElse(null);
    if (line == null) {
      return false;
    }

    if (rest == null) {
      sql.update("UPDATE objects SET stage = ? WHERE id = ?", code(ObjectStage.DROPPED), row.id());
    } else {
      // Not an update, since the triggers that keep the totals expect a size to stay.
      sql.update("DELETE FROM objects WHERE id = ?", row.id());
      SqlQueueStorage.insert(
          sql,
          channel,
          new ObjectRow(rest, ObjectStage.QUEUED, null, 0, 0, 0, false, row.aheadUs()),
          line);
    }
    new DuplicateMemory(channel)
        .forgetNames(sql, files.stream().map(BundleIndex.Entry::name).toList(), row.id() + 1);

    SealedObject names =
        SealedObject.ofNames(
            ids.getAsLong(), files.stream().map(BundleIndex.Entry::asWithdrawn).toList());
    SqlQueueStorage.insert(sql, channel, ObjectRow.queued(names, nowUs), Line.EXPIRED_NAMES);
    count();
    return true;
  }

  /** What counts against the channel's queue-size. */
  public static long queuedBytes(Sql sql, long channel) throws SQLException {
    return sql.queryLong(
        "SELECT sum(bytes + objects * ?) FROM totals WHERE channel = ? AND " + IS_UNFINISHED,
        SealedObject.DISK_OVERHEAD,
        channel);
  }

  private void count() throws SQLException {
    sql.update("UPDATE channels SET edits = edits + 1 WHERE id = ?", channel);
  }
}
