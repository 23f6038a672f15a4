package org.evencast.server.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.evencast.common.db.Sql;
import org.evencast.server.core.Lane;
import org.evencast.server.core.Pass;
import org.evencast.server.settings.ChannelConfig;
import org.evencast.server.settings.Coding;
import org.evencast.server.settings.QueuePolicy;
import org.evencast.wire.BundleIndex;
import org.evencast.wire.Description;
import org.evencast.wire.Layout;
import org.evencast.wire.Position;
import org.evencast.wire.Statement;
import org.evencast.wire.StreamId;

/**
 * One transaction of a channel's queue: it records all that has happened since the last one,
 * expires what is too old, and numbers as many objects as the lanes have room for. So a file on an
 * idle channel costs one commit on its way to the wire, and a flood costs few more.
 */
public final class QueueTransaction {
  /**
   * Queued objects stand in line for the lane of their size. The last line has a place of its own.
   */
  static final int LINES = 4;

  /** The bundles that name expired files. They go first, and never expire themselves. */
  static final int EXPIRED_LINE = 3;

  private static final List<Lane> LANES = List.of(Lane.SMALL, Lane.MEDIUM, Lane.LARGE, Lane.SMALL);
  private static final int MOST_PER_LANE = 64;
  private static final int MOST_EXPIRED = 256;
  private static final int EXPIRED_INDEX_BYTES = 1 << 20;

  /** What has happened on a channel and is not in the database yet. */
  public static final class News {
    public final List<SealedObject> sealed = new ArrayList<>();

    /** By object id, the leading blocks that are out. */
    public final Map<Long, Integer> progress = new HashMap<>();

    /** By object id, whether the pass that ended was whole. */
    public final Map<Long, Boolean> passed = new HashMap<>();

    public boolean isEmpty() {
      return sealed.isEmpty() && progress.isEmpty() && passed.isEmpty();
    }
  }

  /**
   * What a round has committed.
   *
   * @param passes to be admitted, in this order
   */
  public record Result(List<Pass> passes, int expiredFiles, QueueState state) {}

  private final ChannelStore store;
  private final Coding coding;
  private final QueuePolicy policy;
  private final QueueState state;
  private final Map<Lane, Long> room;
  private final long nowUs;

  /** Plans the round after that which left {@code state}. Each lane has room for so many bytes. */
  public QueueTransaction(
      ChannelStore store, ChannelConfig config, QueueState state, Map<Lane, Long> room) {
    this.state = state;
    this.store = store;
    this.coding = config.coding();
    this.policy = config.policy();
    this.room = room;
    nowUs = store.ids().nowUs();
  }

  /** Whether the round would do anything if there were no news. */
  public boolean isDue() {
    for (int line = 0; line < LINES; line++) {
      if (state.heads().get(line) != QueueState.NONE && roomIn(laneOf(line)) > 0) {
        return true;
      }
    }
    return state.oldestUs() < expiryUs()
        || hasFutureTimes()
        || (state.restingSinceUs() != QueueState.NONE
            && hasRested(state.restingSinceUs())
            && (roomIn(Lane.REPEAT) > 0 || policy.repeat() == 0));
  }

  /** Runs the round on the state thread. */
  public CompletableFuture<Result> commit(News news, Signer signer) {
    return store
        .database()
        .submit(
            sql -> {
              record(sql, news);
              if (hasFutureTimes()) {
                restartAges(sql);
              }
              int expired = state.oldestUs() < expiryUs() ? expire(sql) : 0;
              List<Pass> passes = number(sql, signer);
              passes.addAll(repeat(sql));
              return new Result(passes, expired, QueueState.read(sql, store.key()));
            });
  }

  private boolean hasFutureTimes() {
    return state.heads().stream().anyMatch(queuedUs -> ObjectIds.isAhead(queuedUs, nowUs));
  }

  /** What was queued while the clock was ahead ages from now. */
  private void restartAges(Sql sql) throws SQLException {
    sql.update(
        "UPDATE objects INDEXED BY queued SET ahead_us = id - ?1 WHERE channel = ?2 AND stage = 0 AND id - ahead_us > ?1",
        nowUs,
        store.key());
  }

  private void record(Sql sql, News news) throws SQLException {
    for (SealedObject object : news.sealed) {
      insert(sql, object, LANES.indexOf(Lane.of(object.size())));
    }
    for (Map.Entry<Long, Integer> pass : news.progress.entrySet()) {
      sql.update("UPDATE objects SET progress = ? WHERE id = ?", pass.getValue(), pass.getKey());
    }
    for (Map.Entry<Long, Boolean> pass : news.passed.entrySet()) {
      sql.update(
          """
          UPDATE objects SET stage = CASE WHEN passes < ? THEN 2 ELSE 4 END,
            passes = passes + 1, progress = 0, passed_us = ?, unreadable = ? WHERE id = ?
          """,
          policy.repeat(),
          nowUs,
          !pass.getValue(),
          pass.getKey());
    }
  }

  private void insert(Sql sql, SealedObject object, int line) throws SQLException {
    sql.update(
        """
        INSERT INTO objects (id, channel, line, size, files, modified_ns, name, hash, source, bundle_index, ahead_us)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
        """,
        object.id(),
        store.key(),
        line,
        object.size(),
        object.files(),
        object.modifiedNs(),
        object.name(),
        object.hash().bytes(),
        object.source() == null ? null : object.source().toString(),
        object.index(),
        ObjectIds.isAhead(object.id(), store.ids().nowUs()) ? object.id() - nowUs : 0);
  }

  /** Puts one bundle of names in the place of objects that are too old, and counts its files. */
  private int expire(Sql sql) throws SQLException {
    List<Waiting> old = new ArrayList<>();
    for (int line = 0; line < EXPIRED_LINE; line++) {
      waiting(sql, line, MOST_EXPIRED).stream().takeWhile(this::hasExpired).forEach(old::add);
    }
    List<BundleIndex.Entry> names = new ArrayList<>();
    long bytes = 0;
    for (Waiting waiting : old) {
      SealedObject object = Catalogue.byId(sql, waiting.id).orElseThrow().object();
      if (names.size() + object.files() > BundleIndex.MAX_FILES || bytes > EXPIRED_INDEX_BYTES) {
        break;
      }
      for (BundleIndex.Entry file : object.entries()) {
        names.add(
            new BundleIndex.Entry(
                file.name(), file.size(), file.modifiedNs(), file.queuedUs(), true));
        bytes += file.name().getBytes(UTF_8).length + BundleIndex.ENTRY_OVERHEAD;
      }
      sql.update("UPDATE objects SET stage = 6 WHERE id = ?", object.id());
    }
    if (!names.isEmpty()) {
      byte[] index = new BundleIndex(names).encode();
      insert(
          sql,
          SealedObject.bundle(store.ids().next(), index, index.length, names.size(), index),
          EXPIRED_LINE);
    }
    return names.size();
  }

  private record Waiting(long id, long size, long queuedUs, int line) {}

  private List<Waiting> waiting(Sql sql, int line, int most) throws SQLException {
    return sql.query(
        "SELECT id, size, id - ahead_us FROM objects INDEXED BY queued WHERE channel = ? AND stage = 0 AND line = ? ORDER BY id LIMIT ?",
        row -> new Waiting(row.getLong(1), row.getLong(2), row.getLong(3), line),
        store.key(),
        line,
        most);
  }

  private boolean hasExpired(Waiting object) {
    return object.line != EXPIRED_LINE && object.queuedUs < expiryUs();
  }

  private List<Pass> number(Sql sql, Signer signer) throws SQLException {
    List<Pass> passes = new ArrayList<>();
    for (Lane lane : List.of(Lane.SMALL, Lane.MEDIUM, Lane.LARGE)) {
      long left = roomIn(lane);
      List<Waiting> candidates = new ArrayList<>();
      for (int line = 0; line < LINES && left > 0; line++) {
        if (laneOf(line) == lane) {
          candidates.addAll(waiting(sql, line, MOST_PER_LANE));
        }
      }
      candidates.sort(
          Comparator.comparing((Waiting w) -> w.line != EXPIRED_LINE)
              .thenComparingLong(Waiting::id));
      for (Waiting next : candidates.subList(0, Math.min(candidates.size(), MOST_PER_LANE))) {
        if (left <= 0 || hasExpired(next)) {
          break;
        }
        passes.add(
            bind(sql, Catalogue.byId(sql, next.id).orElseThrow(), signer).pass(coding.stock()));
        left -= next.size;
      }
    }
    return passes;
  }

  private ObjectRow bind(Sql sql, ObjectRow queued, Signer signer) throws SQLException {
    SealedObject object = queued.object();
    Position at =
        sql.queryOne(
                "SELECT next_object, next_file FROM channels WHERE id = ?",
                row -> new Position(row.getLong(1), row.getLong(2)),
                store.key())
            .orElseThrow();
    Layout layout = coding.layout(object.name(), object.size());
    StreamId stream = store.stream();
    Description description =
        new Description(
            object.name(),
            object.size(),
            object.hash(),
            object.modifiedNs(),
            object.id(),
            stream.channelId(),
            stream.epoch(),
            at,
            object.files(),
            queued.aheadUs());
    byte[] info = signer.sign(Statement.DESCRIPTION, description.encode());
    sql.update(
        "UPDATE objects SET stage = 1, number = ?, first_file = ?, segment_size = ?, block_length = ?, info = ? WHERE id = ?",
        at.object(),
        at.file(),
        layout.segmentSize(),
        layout.maxBlockLength(),
        info,
        object.id());
    sql.update(
        "UPDATE channels SET next_object = ?, next_file = ? WHERE id = ?",
        description.end().object(),
        description.end().file(),
        store.key());
    return new ObjectRow(
        object,
        ObjectStage.SENDING,
        new ObjectRow.Binding(at, layout, info),
        0,
        0,
        0,
        false,
        queued.aheadUs());
  }

  private List<Pass> repeat(Sql sql) throws SQLException {
    List<Pass> passes = new ArrayList<>();
    long left = roomIn(Lane.REPEAT);
    for (int i = 0; i < MOST_PER_LANE; i++) {
      ObjectRow row =
          sql.queryOne(
                  ObjectRow.SELECT
                      + "INDEXED BY resting WHERE channel = ? AND stage = 2 ORDER BY passed_us LIMIT 1",
                  ObjectRow::read,
                  store.key())
              .orElse(null);
      if (row != null && row.passes() > policy.repeat()) {
        sql.update("UPDATE objects SET stage = 4 WHERE id = ?", row.object().id());
      } else if (row != null && left > 0 && hasRested(row.passedUs())) {
        sql.update("UPDATE objects SET stage = 3 WHERE id = ?", row.object().id());
        passes.add(row.pass(coding.stock()));
        left -= row.object().size();
      } else {
        break;
      }
    }
    return passes;
  }

  /** A time far ahead means that the clock was set back, which must not hold up the repeats. */
  private boolean hasRested(long passedUs) {
    return policy.repeat() == 0
        || Math.abs(nowUs - passedUs) >= policy.repeatAfter().toNanos() / 1000;
  }

  private long expiryUs() {
    return policy.maxAge() == null ? 0 : nowUs - policy.maxAge().toNanos() / 1000;
  }

  private Lane laneOf(int line) {
    return coding.stock() ? Lane.SMALL : LANES.get(line);
  }

  private long roomIn(Lane lane) {
    return room.getOrDefault(lane, 0L);
  }
}
