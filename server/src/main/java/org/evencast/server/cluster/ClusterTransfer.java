package org.evencast.server.cluster;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import org.evencast.common.db.DatabaseServer;
import org.evencast.common.db.Work;
import org.evencast.common.host.Host;
import org.evencast.server.receipts.ReceiptTables;
import org.evencast.server.store.StreamTable;
import org.evencast.server.store.StreamTable.ChannelRow;
import org.jspecify.annotations.Nullable;

/**
 * A cluster's side of moving its state in or out. The cluster is closed meanwhile, so that no node
 * runs on half a state.
 */
public final class ClusterTransfer implements AutoCloseable {
  /** All that an import replaces. */
  private static final List<String> TABLES =
      List.of("objects", "totals", "streams", "remembered", "duplicates", "channels", "claims");

  /**
   * A channel, as it leaves the cluster.
   *
   * @param keepsStream whether it may go on in its last stream
   */
  public record Leaving(ChannelRow row, boolean keepsStream, Optional<byte[]> keys) {}

  private final ClusterDatabase database;

  public ClusterTransfer(Host host, DatabaseServer server, String serverName) {
    database = new ClusterDatabase(host, server, serverName, "");
    database.stopRetrying();
  }

  /** Each call fails at once if the database is away. */
  public <T> T call(Work<T> work) throws IOException {
    try {
      return database.call((sql, service) -> work.run(sql));
    } catch (CancellationException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  /** Closes a cluster that holds nothing of its own, and empties it. */
  public void beginImport() throws IOException {
    shut(
        sql ->
            !database.frame.service().closed && sql.queryLong("SELECT 1 FROM objects LIMIT 1") == 1
                ? "The cluster already has files of its own; give it an empty database. If this state has moved there before, remove it"
                : "");
    call(
        sql -> {
          sql.script(
              "TRUNCATE "
                  + String.join(", ", TABLES)
                  + ", "
                  + String.join(", ", ReceiptTables.NAMES));
          return true;
        });
  }

  /** Adds what a cluster keeps of a channel beside its rows. */
  public void completeChannel(long key, boolean keepsStream, byte @Nullable [] keys)
      throws IOException {
    call(
        sql ->
            sql.update(
                "UPDATE channels SET needs_stream = ?, channel_keys = ? WHERE id = ?",
                keepsStream ? 0 : 1,
                keys,
                key));
  }

  /** Lets the first node that starts send at once. */
  public void endImport() throws IOException {
    call(
        sql -> {
          ServiceRow service = database.frame.service();
          database.ids().raiseAbove(sql.queryLong("SELECT max(id) FROM objects"));
          service.closed = false;
          service.doubtFrom = ServiceRow.NO_DOUBT;
          service.released = true;
          service.renewals++;
          service.renewedUs = 0;
          return true;
        });
  }

  /** Closes the cluster for good, and returns its channels. */
  public List<Leaving> beginExport() throws IOException {
    shut(
        sql -> {
          ServiceRow service = database.frame.service();
          // No node has written to one that is closed, so a move that failed can go on.
          if (service.isInDoubt() && !service.closed) {
            return "The database is new, or has restarted since a node last sent; run one until it sends, and stop it again";
          }
          return sql.queryOne("SELECT node FROM claims WHERE recorded = 1", row -> row.getString(1))
              .map(
                  node ->
                      "Node "
                          + node
                          + " may have files in its inbox that are already queued; start and stop it once more. If it is gone for good: DELETE FROM evencast.claims")
              .orElse("");
        });
    return call(
        sql -> {
          List<Leaving> channels = new ArrayList<>();
          for (String name :
              sql.query("SELECT name FROM channels ORDER BY name", row -> row.getString(1))) {
            ChannelRow row = StreamTable.find(sql, name).orElseThrow();
            boolean keeps =
                sql.queryLong("SELECT needs_stream FROM channels WHERE id = ?", row.key()) == 0;
            channels.add(new Leaving(row, keeps, ChannelTable.keys(sql, row.key())));
          }
          return channels;
        });
  }

  @Override
  public void close() {
    database.close();
  }

  /** {@code refusal} gives a reason not to, or nothing. */
  private void shut(Work<String> refusal) throws IOException {
    String reason =
        call(
            sql -> {
              ServiceRow service = database.frame.service();
              List<String> present =
                  NodeTable.list(sql, service).stream()
                      .filter(node -> !node.role().equals(ClusterView.ABSENT))
                      .map(ClusterView.Node::name)
                      .toList();
              String found =
                  present.isEmpty()
                      ? refusal.run(sql)
                      : "Stop every node first; running: " + String.join(", ", present);
              if (found.isEmpty()) {
                ClusterSchema.upgrade(sql, service);
                service.closed = true;
                service.holder = 0;
              }
              return found;
            });
    if (!reason.isEmpty()) {
      throw new IOException(reason);
    }
  }
}
