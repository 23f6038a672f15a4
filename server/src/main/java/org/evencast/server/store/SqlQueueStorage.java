package org.evencast.server.store;

import static java.util.Objects.requireNonNull;
import static org.evencast.server.store.StoreSchema.IS_BEGUN;
import static org.evencast.server.store.StoreSchema.IS_QUEUED;
import static org.evencast.server.store.StoreSchema.IS_RESTING;
import static org.evencast.server.store.StoreSchema.code;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.evencast.common.db.Sql;
import org.evencast.common.db.Transactions;
import org.evencast.common.db.Work;
import org.evencast.server.queue.Line;
import org.evencast.server.queue.ObjectRow;
import org.evencast.server.queue.ObjectStage;
import org.evencast.server.queue.QueueState;
import org.evencast.server.queue.QueueState.Amount;
import org.evencast.server.queue.QueueStorage;
import org.evencast.server.queue.Retention;
import org.evencast.server.queue.SealedObject;
import org.evencast.server.queue.SendQueue;
import org.evencast.wire.BundleIndex;
import org.evencast.wire.Position;
import org.jspecify.annotations.Nullable;

/**
 * One channel's queue, in the dialect that SQLite and PostgreSQL share. It can be used only inside
 * {@link #submit}, {@link #call} and {@link #within}.
 */
public final class SqlQueueStorage implements QueueStorage {
  private final Transactions database;
  private final long channel;
  private final boolean shared;

  /** That of the transaction at hand. */
  private @Nullable Sql transaction;

  /** {@code shared} says that the database is a cluster's. */
  public SqlQueueStorage(Transactions database, long channel, boolean shared) {
    this.shared = shared;
    this.database = database;
    this.channel = channel;
  }

  /** Runs work on the state thread. If the disk refuses it, it is rolled back and run again. */
  public <T> CompletableFuture<T> submit(Supplier<T> work) {
    return database.submit(sql -> within(sql, work));
  }

  /** The same, on the calling thread. */
  public <T> T call(Supplier<T> work) {
    return database.call(sql -> within(sql, work));
  }

  @Override
  public QueueStorage.Summary summary() {
    return new QueueStorage.Summary(
        positions("SELECT next_object, next_file FROM channels WHERE id = ?").get(0),
        positions("SELECT retained_object, retained_file FROM channels WHERE id = ?").get(0),
        standing(),
        amount(ObjectStage.SENT, ObjectStage.SENT),
        amount(ObjectStage.DROPPED, ObjectStage.DROPPED).objects(),
        rows(
            "INDEXED BY begun WHERE channel = ? AND "
                + IS_BEGUN
                + " AND NOT "
                + IS_RESTING
                + " ORDER BY number",
            channel));
  }

  @Override
  public Standing standing() {
    String query =
        "SELECT sum(objects), sum(files), sum(bytes), max(edits), max(paused), "
            + (shared ? "(SELECT min(id) FROM claims WHERE recorded = 0 AND channel = ?)" : "0")
            + " FROM channels LEFT JOIN totals ON channel = id AND "
            + StoreSchema.IS_UNFINISHED
            + " WHERE id = ?";
    Sql.RowMapper<Standing> standing =
        row ->
            new Standing(
                amountOf(row),
                row.getLong(4),
                row.getLong(5) != 0,
                row.getLong(6) == 0 ? QueueState.NONE : row.getLong(6));
    Object[] arguments = shared ? new Object[] {channel, channel} : new Object[] {channel};
    return run(sql -> sql.query(query, standing, arguments)).get(0);
  }

  @Override
  public List<ObjectRow> waiting(Line line, int most) {
    return rowsOf(line, "line, id", most);
  }

  @Override
  public List<ObjectRow> newest(Line line, int most) {
    return rowsOf(line, "line DESC, id DESC", most);
  }

  private List<ObjectRow> rowsOf(Line line, String order, int most) {
    // With "line = ?", PostgreSQL could get the order from the primary key, and read all other
    // lines too.
    return rows(
        "INDEXED BY queued WHERE channel = ? AND "
            + IS_QUEUED
            + " AND line BETWEEN ? AND ? ORDER BY "
            + order
            + " LIMIT ?",
        channel,
        code(line),
        code(line),
        most);
  }

  @Override
  public List<ObjectRow> resting(int most) {
    return rows(
        "INDEXED BY resting WHERE channel = ? AND "
            + IS_RESTING
            + " ORDER BY passed_us, id LIMIT ?",
        channel,
        most);
  }

  @Override
  public Optional<Position> firstUnfinished() {
    return positions(
            "SELECT number, first_file FROM objects INDEXED BY begun WHERE channel = ? AND "
                + IS_BEGUN
                + " ORDER BY number LIMIT 1")
        .stream()
        .findFirst();
  }

  @Override
  public void add(ObjectRow row, Line line) {
    run(sql -> insert(sql, channel, row, line));
  }

  /** Queues an object past the channel's {@link SendQueue}, which then has to notice it. */
  public static void addArrival(Sql sql, long channel, SealedObject object, long nowUs)
      throws SQLException {
    insert(sql, channel, ObjectRow.queued(object, nowUs), Line.of(object.size()));
  }

  static int insert(Sql sql, long channel, ObjectRow row, Line line) throws SQLException {
    SealedObject object = row.object();
    return sql.update(
        """
        INSERT INTO objects (id, channel, line, size, files, modified_ns, name, hash, source, bundle_index, ahead_us, expanded_size, first_id)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
        """,
        object.id(),
        channel,
        code(line),
        object.size(),
        object.files(),
        object.modifiedNs(),
        object.name(),
        object.hash().bytes(),
        object.source() == null ? null : object.source().toString(),
        object.index(),
        row.aheadUs(),
        object.expandedSize(),
        object.firstId());
  }

  @Override
  public void bind(ObjectRow row) {
    ObjectRow.Binding binding = row.bound();
    update(
        "UPDATE objects SET stage = ?, number = ?, first_file = ?, segment_size = ?, block_length = ?, info = ? WHERE id = ?",
        code(row.stage()),
        binding.position().object(),
        binding.position().file(),
        binding.layout().segmentSize(),
        binding.layout().maxBlockLength(),
        binding.info(),
        row.id());
    update(
        "UPDATE channels SET next_object = ?, next_file = ? WHERE id = ?",
        row.end().object(),
        row.end().file(),
        channel);
  }

  @Override
  public void setStage(long id, ObjectStage stage) {
    update("UPDATE objects SET stage = ? WHERE id = ?", code(stage), id);
    if (stage == ObjectStage.DROPPED) {
      run(sql -> DuplicateMemory.forget(sql, id));
    }
  }

  @Override
  public void setProgress(long id, int blocks) {
    update("UPDATE objects SET progress = ? WHERE id = ?", blocks, id);
  }

  @Override
  public void endPass(ObjectRow row) {
    update(
        "UPDATE objects SET stage = ?, passes = ?, progress = 0, passed_us = ?, unreadable = ? WHERE id = ?",
        code(row.stage()),
        row.passes(),
        row.passedUs(),
        row.unreadable() ? 1 : 0,
        row.id());
    if (row.unreadable()) {
      run(sql -> DuplicateMemory.forget(sql, row.id()));
    }
  }

  @Override
  public void restartWaiting(long nowUs) {
    update(
        "UPDATE objects INDEXED BY queued SET ahead_us = id - ? WHERE channel = ? AND id - ahead_us > ? AND "
            + IS_QUEUED,
        nowUs,
        channel,
        nowUs);
  }

  @Override
  public void restartRetention(Position from, long nowUs) {
    update(
        "UPDATE objects INDEXED BY numbered SET passed_us = ? WHERE channel = ? AND number >= ? AND passed_us > ?",
        nowUs,
        channel,
        from.object(),
        nowUs);
  }

  @Override
  public void release(Position from, Retention.Step step) {
    Position to = step.floor();
    step.dropped().forEach(id -> update("DELETE FROM objects WHERE id = ?", id));
    // The history needs only the names of a bundle that its row holds whole.
    for (ObjectRow row :
        rows(
            "INDEXED BY numbered WHERE channel = ? AND number >= ? AND number < ? AND length(bundle_index) = size AND line <> ?",
            channel,
            from.object(),
            to.object(),
            code(Line.EXPIRED_NAMES))) {
      update(
          "UPDATE objects SET bundle_index = ? WHERE id = ?",
          new BundleIndex(row.object().entries()).encode(),
          row.id());
    }
    update(
        "UPDATE objects INDEXED BY numbered SET stage = ?, info = ? WHERE channel = ? AND number >= ? AND number < ?",
        code(ObjectStage.RELEASED),
        new byte[1],
        channel,
        from.object(),
        to.object());
    update(
        "UPDATE channels SET retained_object = ?, retained_file = ? WHERE id = ?",
        to.object(),
        to.file(),
        channel);
    // More rows may go than have come, so that a history which was made shorter shrinks by steps.
    update(
        """
        DELETE FROM objects WHERE first_file + files <= ? AND id IN (
          SELECT id FROM objects INDEXED BY numbered WHERE channel = ? AND number < ?
          ORDER BY number LIMIT ?)
        """,
        to.file() - step.history(),
        channel,
        to.object(),
        2 * (to.object() - from.object()) + 64);
  }

  private Amount amount(ObjectStage from, ObjectStage to) {
    String query =
        "SELECT sum(objects), sum(files), sum(bytes) FROM totals WHERE channel = ? AND stage BETWEEN ? AND ?";
    return run(sql -> sql.query(query, SqlQueueStorage::amountOf, channel, code(from), code(to)))
        .get(0);
  }

  private static Amount amountOf(ResultSet row) throws SQLException {
    return new Amount(row.getLong(1), row.getLong(2), row.getLong(3));
  }

  private List<Position> positions(String query) {
    return run(
        sql -> sql.query(query, row -> new Position(row.getLong(1), row.getLong(2)), channel));
  }

  private List<ObjectRow> rows(String which, Object... arguments) {
    return run(sql -> Catalogue.rows(sql, which, arguments));
  }

  private void update(String statement, @Nullable Object... arguments) {
    run(sql -> sql.update(statement, arguments));
  }

  /** Runs other work in the transaction at hand. */
  public <T> T run(Work<T> work) {
    try {
      return work.run(requireNonNull(transaction));
    } catch (SQLException e) {
      // The database looks at the cause, to tell the disk's trouble from a broken invariant.
      throw new IllegalStateException(e);
    }
  }

  /** Runs work on this queue as a part of a transaction that the caller has begun. */
  public <T> T within(Sql sql, Supplier<T> work) {
    transaction = sql;
    try {
      return work.get();
    } finally {
      transaction = null;
    }
  }
}
