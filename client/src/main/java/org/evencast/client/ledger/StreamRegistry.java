package org.evencast.client.ledger;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.evencast.client.core.Encounter;
import org.evencast.common.threads.Supervisor;
import org.evencast.common.util.Ranges;
import org.evencast.wire.Lineage;
import org.evencast.wire.Lineage.Ancestor;
import org.evencast.wire.Position;
import org.evencast.wire.Status;
import org.evencast.wire.StreamId;
import org.jspecify.annotations.Nullable;

/** The streams on record. Opening one may end the older ones of its channel. Thread-safe. */
final class StreamRegistry {
  /** Beyond this, the stream that has been closed for longest is folded into the totals. */
  static final int MAX_STREAMS = 1000;

  private final LedgerWriter writer;
  private final Map<Long, StreamLedger> byKey = new ConcurrentHashMap<>();

  /** The least recently opened first. */
  private final Map<StreamId, StreamLedger> byId = new LinkedHashMap<>();

  private long lastKey;

  StreamRegistry(LedgerWriter writer) {
    this.writer = writer;
  }

  /** Reads those of earlier runs. */
  synchronized void load() {
    lastKey = writer.call(change -> change.sql.queryLong("SELECT last_stream FROM station"));
    for (StreamLedger stream : writer.call(this::read)) {
      byKey.put(stream.key(), stream);
      byId.put(stream.id(), stream);
    }
  }

  List<StreamLedger> all() {
    return List.copyOf(byKey.values());
  }

  @Nullable StreamLedger find(long key) {
    return byKey.get(key);
  }

  synchronized boolean hasChannelOf(StreamId id) {
    return byId.keySet().stream().anyMatch(id::isOfSameChannel);
  }

  synchronized boolean isReplayed(Status status) {
    return new ChannelHistory(status, byId.values()).isReplayed();
  }

  synchronized @Nullable StreamLedger open(StreamId id, Position start, Encounter encounter) {
    StreamLedger stream = byId.get(id);
    if (stream != null ? stream.isOpen() : !makeRoom()) {
      return null;
    }
    Status status = encounter.status();
    if (stream == null) {
      stream = status == null ? create(id, start, 0) : begin(status, start, encounter.witnessed());
    }
    byId.remove(id);
    Lineage lineage = status == null ? Lineage.NONE : status.lineage();
    if (lineage.ancestors().size() < Lineage.MAX_ANCESTORS) {
      writeOffEarlier(id, lineage);
    }
    byId.put(id, stream);
    stream.markOpen();
    return stream;
  }

  synchronized void writeOffEarlier(StreamId id, Lineage lineage) {
    for (StreamLedger other : byId.values()) {
      long epoch = other.id().epoch();
      if (!lineage.replaced()
          && !other.isOpen()
          && other.id().isOfSameChannel(id)
          && epoch < id.epoch()
          && lineage.ancestors().stream().noneMatch(ancestor -> ancestor.epoch() == epoch)) {
        writer.post(change -> new AwaitedFiles(change, other.key(), false).writeOff());
      }
    }
  }

  synchronized void settleAncestors(Status status) {
    ChannelHistory history = new ChannelHistory(status, byId.values());
    for (Ancestor ancestor : status.lineage().ancestors()) {
      history
          .find(ancestor.epoch())
          .ifPresent(stream -> writer.post(change -> settle(change, stream, ancestor)));
    }
  }

  private static void settle(LedgerChange change, StreamLedger stream, Ancestor ancestor)
      throws SQLException {
    AwaitedFiles awaited = new AwaitedFiles(change, stream.key(), false);
    awaited.endAt(ancestor.end());
    // One that is open ends by itself once it falls silent.
    if (!ancestor.served() && !stream.isOpen()) {
      awaited.writeOff(CauseTexts.RETENTION_PASSED);
    }
  }

  /**
   * Records a new stream, and the earlier ones that the station never heard. If the server cannot
   * say what it sent since the station last heard the channel, an unknown row says so.
   */
  private StreamLedger begin(Status status, Position start, boolean witnessed) {
    ChannelHistory history = new ChannelHistory(status, byId.values());
    StreamId id = status.stream();
    for (Ancestor ancestor : history.unheardAncestors()) {
      if (makeRoom()) {
        create(
            new StreamId(id.server(), id.channel(), ancestor.epoch()),
            ancestor.first(),
            status.runMs());
      }
    }
    StreamLedger stream =
        create(id, history.isOwedWhole() ? status.lineage().first() : start, status.runMs());
    if (!witnessed && !status.lineage().replaced()) {
      history
          .predecessor()
          .ifPresent(
              last ->
                  writer.post(
                      change -> noteIfUnknown(change, stream, last, history.vouchedEnd(last))));
    }
    return stream;
  }

  private static void noteIfUnknown(
      LedgerChange change, StreamLedger stream, StreamLedger last, Optional<Position> vouchedEnd)
      throws SQLException {
    if (vouchedEnd.isEmpty()
        || new StreamTiling(change, last.key()).frontier().object() > vouchedEnd.get().object()) {
      Position none = new Position(0, LedgerRow.BEFORE_ALL);
      change.settle(
          LedgerRow.gap(stream.key(), none, none, change.nowMs, 0),
          FileState.UNKNOWN,
          CauseTexts.unknown(last.id().epoch()));
    }
  }

  private StreamLedger create(StreamId id, Position first, long runMs) {
    long key = ++lastKey;
    writer.post(
        change -> {
          change.sql.update("UPDATE station SET last_stream = ?", key);
          change.sql.update(
              """
              INSERT INTO streams (key, server, channel, epoch, run_ms, start_file, next_object, next_file)
              VALUES (?, ?, ?, ?, ?, ?, ?, ?)
              """,
              key,
              id.server(),
              id.channel(),
              id.epoch(),
              runMs,
              first.file(),
              first.object(),
              first.file());
        });
    StreamLedger stream =
        new StreamLedger(
            writer,
            key,
            id,
            runMs,
            new StreamLedger.Snapshot(first.object(), new Ranges(), List.of()));
    byKey.put(key, stream);
    byId.put(id, stream);
    return stream;
  }

  private boolean makeRoom() {
    while (byId.size() >= MAX_STREAMS) {
      StreamLedger oldest =
          byId.values().stream().filter(stream -> !stream.isOpen()).findFirst().orElse(null);
      if (oldest == null) {
        return false;
      }
      byId.remove(oldest.id());
      Supervisor.follow(
          writer
              .edit(change -> LedgerPruner.dropStream(change, oldest.key()))
              .thenRun(() -> byKey.remove(oldest.key())));
    }
    return true;
  }

  private List<StreamLedger> read(LedgerChange change) throws SQLException {
    List<StreamLedger> streams = new ArrayList<>();
    for (Map.Entry<Long, StreamId> stream : LedgerSchema.streams(change.sql).entrySet()) {
      long key = stream.getKey();
      long runMs = change.sql.queryLong("SELECT run_ms FROM streams WHERE key = ?", key);
      streams.add(
          new StreamLedger(
              writer, key, stream.getValue(), runMs, StreamLedger.Snapshot.load(change, key)));
    }
    return streams;
  }
}
