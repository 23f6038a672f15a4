package org.evencast.client.ledger;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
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
  /** Beyond so many closed streams, one is folded into the totals. */
  static final int MAX_CLOSED = 1000;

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
    return historyOf(status).isReplayed();
  }

  synchronized @Nullable StreamLedger open(StreamId id, Position start, Encounter encounter) {
    StreamLedger stream = byId.get(id);
    Status status = encounter.status();
    if (stream != null ? stream.isOpen() : status != null && historyOf(status).wasFolded()) {
      return null;
    }
    if (stream == null) {
      stream = status == null ? create(id, start, 0) : begin(status, start, encounter.witnessed());
    }
    settleEarlier(id, status == null ? Lineage.NONE : status.lineage());
    byId.remove(id);
    byId.put(id, stream);
    stream.markOpen();
    foldSurplus();
    return stream;
  }

  /** A stream that is open is not written off: it ends by itself once it falls silent. */
  synchronized void settleEarlier(StreamId id, Lineage lineage) {
    for (StreamLedger other : streamsOfChannel(id)) {
      long epoch = other.id().epoch();
      Optional<Ancestor> named =
          lineage.ancestors().stream().filter(ancestor -> ancestor.epoch() == epoch).findFirst();
      named.ifPresent(ancestor -> other.endAt(ancestor.end()));
      if (epoch < id.epoch() && !other.isOpen() && !lineage.mayServe(epoch)) {
        other.writeOff(named.isPresent() ? CauseTexts.RETENTION_PASSED : CauseTexts.STREAM_ENDED);
      }
    }
  }

  private ChannelHistory historyOf(Status status) {
    return new ChannelHistory(status, streamsOfChannel(status.stream()));
  }

  private List<StreamLedger> streamsOfChannel(StreamId id) {
    return byId.values().stream().filter(stream -> stream.id().isOfSameChannel(id)).toList();
  }

  /**
   * Records a new stream, and the earlier ones that the station never heard. If the server cannot
   * say what it sent since the station last heard the channel, an unknown row says so.
   */
  private StreamLedger begin(Status status, Position start, boolean witnessed) {
    ChannelHistory history = historyOf(status);
    StreamId id = status.stream();
    for (Ancestor ancestor : history.unheardAncestors()) {
      create(
          new StreamId(id.server(), id.channel(), ancestor.epoch()),
          ancestor.first(),
          status.runMs());
    }
    StreamLedger stream =
        create(id, history.isOwedWhole() ? status.lineage().first() : start, status.runMs());
    if (!status.lineage().replaced()) {
      history
          .predecessor()
          // A station that was cut off for whole streams may yet hear the latest begin.
          .filter(last -> !witnessed || status.lineage().stopsShortOf(last.id().epoch()))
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
          LedgerRow.gap(stream.key(), none, none, change.nowMs, 0)
              .estimated(change.sendTimes.between(last, stream)),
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
            0,
            new StreamLedger.Snapshot(first.object(), new Ranges(), List.of()));
    byKey.put(key, stream);
    byId.put(id, stream);
    return stream;
  }

  /** Folds the earliest stream of the channel that has the least recently opened one. */
  private void foldSurplus() {
    List<StreamLedger> closed = new ArrayList<>(byId.values());
    closed.removeIf(StreamLedger::isOpen);
    while (closed.size() > MAX_CLOSED) {
      StreamId stalest = closed.get(0).id();
      StreamLedger oldest =
          closed.stream()
              .filter(stream -> stream.id().isOfSameChannel(stalest))
              .min(Comparator.comparingLong(stream -> stream.id().epoch()))
              .orElseThrow();
      closed.remove(oldest);
      byId.remove(oldest.id());
      noteFolded(oldest);
      Supervisor.follow(
          writer
              .editOnceCopied(change -> LedgerPruner.dropStream(change, oldest.key()))
              .thenRun(() -> byKey.remove(oldest.key())));
    }
  }

  /** Has the channel's latest stream remember how far the folding has come. */
  private void noteFolded(StreamLedger folded) {
    streamsOfChannel(folded.id()).stream()
        .max(Comparator.comparingLong(StreamLedger::key))
        .ifPresent(latest -> latest.standFor(folded));
  }

  private List<StreamLedger> read(LedgerChange change) throws SQLException {
    List<StreamLedger> streams = new ArrayList<>();
    for (Map.Entry<Long, StreamId> stream : LedgerSchema.streams(change.sql).entrySet()) {
      long key = stream.getKey();
      long runMs = change.sql.queryLong("SELECT run_ms FROM streams WHERE key = ?", key);
      long foldedEpoch =
          change.sql.queryLong("SELECT folded_epoch FROM streams WHERE key = ?", key);
      streams.add(
          new StreamLedger(
              writer,
              key,
              stream.getValue(),
              runMs,
              foldedEpoch,
              StreamLedger.Snapshot.load(change, key)));
    }
    return streams;
  }
}
