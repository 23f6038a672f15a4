package org.evencast.server.cluster;

import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.evencast.common.db.Sql;
import org.evencast.server.queue.ObjectStage;
import org.evencast.server.queue.QueueState.Amount;
import org.evencast.server.queue.SealedObject;
import org.evencast.server.store.SqlQueueStorage;
import org.evencast.server.store.StoreSchema;
import org.evencast.server.store.StreamHistory.Origin;
import org.evencast.server.store.StreamTable;
import org.evencast.server.store.StreamTable.ChannelRow;
import org.evencast.wire.Position;

/** What a cluster does with a channel's row, beyond {@link StreamTable}. */
final class ChannelTable {
  private ChannelTable() {}

  /** Finds a channel, or makes it: a standby may be the first to have a file for it. */
  static ChannelRow ensure(Sql sql, ServiceRow service, String channel) throws SQLException {
    Optional<ChannelRow> found = StreamTable.find(sql, channel);
    if (found.isPresent()) {
      return found.get();
    }
    long key = sql.queryLong("SELECT max(id) FROM channels") + 1;
    long epoch = StreamTable.timeAfter(service.lastId / 1000, service.nowUs / 1000);
    sql.update(
        "INSERT INTO channels (id, name, server, epoch) VALUES (?, ?, ?, ?)",
        key,
        channel,
        service.server,
        epoch);
    StreamTable.add(sql, key, epoch, Position.START, service.hasPast ? Origin.GAP : Origin.FIRST);
    return StreamTable.find(sql, channel).orElseThrow();
  }

  /** Queues an object, and leaves a stamp for the sender to notice. */
  static void arrive(Sql sql, long key, SealedObject object, long stamp, long nowUs)
      throws SQLException {
    SqlQueueStorage.addArrival(sql, key, object, nowUs);
    alertSender(sql, key, stamp);
  }

  static void alertSender(Sql sql, long key, long stamp) throws SQLException {
    sql.update("UPDATE channels SET last_arrival = ? WHERE id = ?", stamp, key);
  }

  static Map<String, Long> arrivalsAfter(Sql sql, long stamp) throws SQLException {
    Map<String, Long> stamps = new TreeMap<>();
    sql.query(
            "SELECT name, last_arrival FROM channels WHERE last_arrival > ?",
            row -> Map.entry(row.getString(1), row.getLong(2)),
            stamp)
        .forEach(entry -> stamps.put(entry.getKey(), entry.getValue()));
    return stamps;
  }

  static Map<String, ClusterView.Queue> queues(Sql sql) throws SQLException {
    Map<String, Amount> queued = amounts(sql, StoreSchema.IS_UNFINISHED);
    Map<String, Amount> sent = amounts(sql, "stage = " + StoreSchema.code(ObjectStage.SENT));
    Amount none = new Amount(0, 0, 0);
    return Stream.concat(queued.keySet().stream(), sent.keySet().stream())
        .distinct()
        .collect(
            Collectors.toMap(
                name -> name,
                name ->
                    new ClusterView.Queue(
                        queued.getOrDefault(name, none), sent.getOrDefault(name, none))));
  }

  static Optional<byte[]> keys(Sql sql, long key) throws SQLException {
    return sql.queryOne(
        "SELECT channel_keys FROM channels WHERE id = ?", row -> row.getBytes(1), key);
  }

  static int setKeys(Sql sql, long key, byte[] keys) throws SQLException {
    return sql.update("UPDATE channels SET channel_keys = ? WHERE id = ?", keys, key);
  }

  private static Map<String, Amount> amounts(Sql sql, String stages) throws SQLException {
    return sql
        .query(
            "SELECT name, sum(objects), sum(files), sum(bytes) FROM totals JOIN channels ON id = channel WHERE objects > 0 AND "
                + stages
                + " GROUP BY name",
            row ->
                Map.entry(
                    row.getString(1), new Amount(row.getLong(2), row.getLong(3), row.getLong(4))))
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }
}
