package org.evencast.server.store;

import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.evencast.common.db.Sql;
import org.evencast.common.files.CrashPoints;
import org.evencast.server.settings.QueuePolicy;
import org.evencast.wire.Position;
import org.jspecify.annotations.Nullable;

/**
 * Removes from one channel's store what is no longer to be kept. Confined to one worker.
 *
 * <p>Content goes before the database hears of it. That frees a disk too full for a commit, and a
 * crash in between leaves a row without content, never content that would be queued again.
 */
public final class StoreRetention {
  private static final int STEP = 512;

  /** Even when the disk runs out, stations get this long to ask for repair. */
  private static final long SHORTEST_US = 10_000_000;

  private final ChannelStore store;
  private final Catalogue catalogue;
  private CompletableFuture<?> commit = CompletableFuture.completedFuture(null);

  /** When the oldest retained object had its last pass, if that is known. */
  private long oldestPassedUs;

  private @Nullable QueueState marked;

  private record Kept(long id, long size, long passedUs, Position end) {}

  public StoreRetention(ChannelStore store, Catalogue catalogue) {
    this.store = store;
    this.catalogue = catalogue;
  }

  /**
   * Takes one bounded step.
   *
   * @param seen a recent state, by which a channel with nothing to do costs no query
   * @param history how many released files keep their rows
   * @return the commit, if anything was removed
   */
  public Optional<CompletableFuture<?>> step(
      QueueState seen, QueuePolicy policy, int history, boolean diskLow) throws IOException {
    long keepUs =
        Math.min(policy.retain().toNanos() / 1000, diskLow ? SHORTEST_US : Long.MAX_VALUE);
    long nowUs = store.ids().nowUs();
    long cutoffUs = nowUs - keepUs;
    long limit = policy.retainSize().bytes();
    boolean due =
        !seen.retained().equals(seen.passed())
            && (oldestPassedUs <= cutoffUs
                || ObjectIds.isAhead(oldestPassedUs, nowUs)
                || seen.sent().footprint() > limit);
    if (!commit.isDone() || (!due && seen.dropped() == 0)) {
      return Optional.empty();
    }
    QueueState state = catalogue.state(store);
    List<Long> dropped =
        catalogue.read(
            sql ->
                sql.query(
                    "SELECT id FROM objects INDEXED BY dropped WHERE channel = ? AND stage = 6 LIMIT ?",
                    row -> row.getLong(1),
                    store.key(),
                    STEP));
    List<Long> gone = new ArrayList<>(dropped);
    Position floor = state.retained();
    long newer = state.sent().footprint();
    for (Kept kept : oldest(state)) {
      oldestPassedUs = kept.passedUs;
      if (ObjectIds.isAhead(kept.passedUs, nowUs)) {
        commit = store.database().submit(sql -> restartAges(sql, state.retained(), nowUs));
        return Optional.of(commit);
      }
      // Only newer objects push one out, so that a file above the limit can be repaired too.
      newer -= kept.size + SealedObject.DISK_OVERHEAD;
      if (kept.passedUs > cutoffUs && newer < limit) {
        break;
      }
      gone.add(kept.id);
      floor = kept.end;
    }
    if (gone.isEmpty()) {
      return Optional.empty();
    }
    store.releasedBelow().set(floor.object());
    for (long id : gone) {
      store.contents().remove(id);
    }
    CrashPoints.reach("server.removed");
    Position retained = floor;
    commit =
        store.database().submit(sql -> release(sql, dropped, state.retained(), retained, history));
    return Optional.of(commit);
  }

  /** What was sent while the clock was ahead is retained from now. */
  private int restartAges(Sql sql, Position from, long nowUs) throws SQLException {
    return sql.update(
        "UPDATE objects INDEXED BY numbered SET passed_us = ?1 WHERE channel = ?2 AND number >= ?3 AND passed_us > ?1",
        nowUs,
        store.key(),
        from.object());
  }

  private List<Kept> oldest(QueueState state) throws IOException {
    return catalogue.read(
        sql ->
            sql.query(
                """
        SELECT id, size, passed_us, number + 1, first_file + files FROM objects INDEXED BY numbered
        WHERE channel = ? AND number >= ? AND number < ? ORDER BY number LIMIT ?
        """,
                row ->
                    new Kept(
                        row.getLong(1),
                        row.getLong(2),
                        row.getLong(3),
                        new Position(row.getLong(4), row.getLong(5))),
                store.key(),
                state.retained().object(),
                state.passed().object(),
                STEP));
  }

  private int release(Sql sql, List<Long> dropped, Position from, Position to, int history)
      throws SQLException {
    sql.batch("DELETE FROM objects WHERE id = ?", dropped, id -> new Object[] {id});
    sql.update(
        "UPDATE objects INDEXED BY numbered SET stage = 5, info = x'00' WHERE channel = ? AND number >= ? AND number < ?",
        store.key(),
        from.object(),
        to.object());
    sql.update(
        "UPDATE channels SET retained_object = ?, retained_file = ? WHERE id = ?",
        to.object(),
        to.file(),
        store.key());
    return sql.update(
        """
        DELETE FROM objects WHERE first_file + files <= ? AND id IN (
          SELECT id FROM objects INDEXED BY numbered WHERE channel = ? AND number < ?
          ORDER BY number LIMIT ?)
        """,
        to.file() - history,
        store.key(),
        to.object(),
        2 * (to.object() - from.object()) + 64);
  }

  /** Brings the watermark up to date, if the state has changed since the last time. */
  public void mark(QueueState seen) throws IOException {
    if (seen.equals(marked)) {
      return;
    }
    // In this order: an object leaves the unrecorded ones only once its row is committed.
    long unrecorded = store.unrecorded().lowest();
    long unfinished =
        catalogue.read(
            sql ->
                QueueState.first(
                    sql,
                    "SELECT id FROM objects INDEXED BY unfinished WHERE channel = ? AND stage < 4 ORDER BY id LIMIT 1",
                    store.key()));
    store.contents().restore();
    store
        .contents()
        .setWatermark(
            new ContentDirectory.Watermark(
                Math.min(unrecorded, unfinished), store.stream().epoch(), seen.next().object()));
    marked = seen;
  }
}
