package org.evencast.server.cluster;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.evencast.common.db.Sql;
import org.evencast.common.keys.SharedKey;
import org.evencast.server.access.KeyStorage;
import org.evencast.server.catchup.CatchUpServer;
import org.evencast.server.catchup.RetainedChannel;
import org.evencast.server.settings.ChannelConfig;
import org.evencast.server.store.Catalogue;
import org.evencast.server.store.ContentStore;
import org.evencast.server.store.FailedRead;
import org.evencast.server.store.StreamTable;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a node's catch-up service in step with the database, whichever node sends. Confined to one
 * thread.
 */
public final class CatchUpOffers {
  private record Mark(long key, long runMs, boolean restricted, @Nullable SharedKey channelKey) {}

  private final Catalogue catalogue;
  private final CatchUpServer server;
  private final ContentStore contents;
  private final BiConsumer<String, FailedRead> onFailure;
  private final Map<String, RetainedChannel> offered = new HashMap<>();

  /** A reply that is under way reads its channel's key here. */
  private final Map<String, SharedKey> keys = new ConcurrentHashMap<>();

  public CatchUpOffers(
      Catalogue catalogue,
      CatchUpServer server,
      ContentStore contents,
      BiConsumer<String, FailedRead> onFailure) {
    this.catalogue = catalogue;
    this.server = server;
    this.contents = contents;
    this.onFailure = onFailure;
  }

  /**
   * Offers those of this node's channels that have been on the air. One is restricted if this node
   * says so, or if the sender does: a node with other settings must not give it away.
   */
  public void refresh(List<ChannelConfig> channels) throws IOException {
    Map<String, Mark> marks = catalogue.read(CatchUpOffers::marks);
    Set<String> gone = new HashSet<>(offered.keySet());
    for (ChannelConfig channel : channels) {
      Mark mark = marks.get(channel.name());
      boolean restricted = mark != null && (mark.restricted || channel.access().isRestricted());
      if (mark != null && (!restricted || mark.channelKey != null)) {
        offer(channel.name(), mark, restricted ? mark.channelKey : null);
        gone.remove(channel.name());
      }
    }
    gone.forEach(name -> server.withdraw(requireNonNull(offered.remove(name))));
  }

  private void offer(String name, Mark mark, @Nullable SharedKey key) throws IOException {
    RetainedChannel before = offered.get(name);
    boolean wasRestricted = keys.containsKey(name);

    if (key != null) {
      keys.put(name, key);
    }
    if (before != null
        && before.key() == mark.key
        && before.history().runMs() == mark.runMs
        && wasRestricted == (key != null)) {
      return;
    }
    Optional<StreamTable.Started> started = catalogue.read(sql -> streams(sql, name));
    if (started.isPresent()) {
      RetainedChannel now =
          new RetainedChannel(started.get().key(), started.get().history(), contents);
      server.offer(
          now,
          key == null ? null : () -> keys.getOrDefault(name, key),
          failed -> onFailure.accept(name, failed));
      offered.put(name, now);
      if (key == null) {
        keys.remove(name);
      }
    }
  }

  private static Optional<StreamTable.Started> streams(Sql sql, String name) throws SQLException {
    Optional<StreamTable.ChannelRow> row = StreamTable.find(sql, name);
    return row.isEmpty()
        ? Optional.empty()
        : Optional.of(StreamTable.started(sql, row.get(), row.get().runMs()));
  }

  private static Map<String, Mark> marks(Sql sql) throws SQLException {
    return sql
        .query(
            "SELECT name, id, run_ms, restricted, channel_keys FROM channels WHERE run_ms > 0",
            row ->
                Map.entry(
                    row.getString(1),
                    new Mark(
                        row.getLong(2),
                        row.getLong(3),
                        row.getLong(4) != 0,
                        Optional.ofNullable(row.getBytes(5))
                            .flatMap(KeyStorage::keyInUse)
                            .orElse(null))))
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }
}
