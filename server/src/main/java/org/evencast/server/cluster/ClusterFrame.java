package org.evencast.server.cluster;

import static java.util.Objects.requireNonNull;

import java.sql.SQLException;
import org.evencast.common.db.Sql;
import org.evencast.common.db.TransactionFrame;
import org.evencast.common.host.Host;
import org.evencast.server.store.ObjectIds;
import org.jspecify.annotations.Nullable;

/**
 * Surrounds each transaction of one process. It takes the lock, makes ids unique across nodes, and
 * notices a database that may have lost commits. That ends the term, so nothing more is numbered
 * until a {@link Succession} has looked into it.
 */
final class ClusterFrame implements TransactionFrame {
  private record Kept(long serial, long lastId) {}

  /** Names this process in the database. */
  final long session;

  /** Empty for a command, which is no node. */
  final String node;

  final String server;
  final ClusterClock clock;

  /** An id that is drawn within a transaction is above all that any node has drawn. */
  final ObjectIds ids;

  /** Whether commits of this process have gone missing since it last took over. */
  volatile boolean lostCommits;

  private @Nullable ServiceRow service;

  ClusterFrame(Host host, String server, String node) {
    this.server = server;
    this.node = node;
    session = host.random().nextLong(1, Long.MAX_VALUE);
    clock = new ClusterClock(host.clock());
    ids = new ObjectIds(clock);
  }

  /** That of the transaction at hand. */
  ServiceRow service() {
    return requireNonNull(service);
  }

  @Override
  public void prepare(Sql sql) throws SQLException {
    ClusterSchema.createIfAbsent(sql);
  }

  @Override
  public long begin(Sql sql, long confirmed) throws SQLException {
    ServiceRow row = ServiceRow.lock(sql);
    service = row;
    refuseIfForeign(row);
    if (!node.isEmpty()) {
      // A command must not shut out the nodes that are running.
      ClusterSchema.upgrade(sql, row);
    }
    row.server = server;
    clock.follow(row.nowUs);
    ids.raiseAbove(row.lastId);
    Kept kept =
        sql.queryOne(
                "SELECT serial, last_id FROM nodes WHERE session = ?",
                found -> new Kept(found.getLong(1), found.getLong(2)),
                session)
            .orElse(new Kept(0, row.lastId));
    if (kept.serial < confirmed) {
      lostCommits = true;
      doubt(row, Math.min(row.lastId, kept.lastId));
    } else if (!row.incarnation.equals(row.liveIncarnation)) {
      doubt(row, row.lastId);
    }
    return kept.serial;
  }

  @Override
  public void end(Sql sql, long serial) throws SQLException {
    ServiceRow row = service();
    row.lastId = ids.last();
    row.write(sql);
    sql.update(
        """
        INSERT INTO nodes (session, name, serial, last_id, seen_us) VALUES (?, '', ?, ?, ?)
          ON CONFLICT (session) DO UPDATE
          SET serial = excluded.serial, last_id = excluded.last_id, seen_us = excluded.seen_us
        """,
        session,
        serial,
        row.lastId,
        row.nowUs);
  }

  private void doubt(ServiceRow row, long fromId) {
    row.doubtFrom = row.isInDoubt() ? Math.min(row.doubtFrom, fromId) : fromId;
    row.incarnation = row.liveIncarnation;
    row.term = ids.next();
    row.holder = 0;
    row.released = false;
    row.heir = "";
  }

  private void refuseIfForeign(ServiceRow row) throws SQLException {
    if (row.version > ClusterSchema.VERSION) {
      throw new SQLException("a newer Evencast has written it; upgrade this node", REFUSED);
    }
    if (!row.server.isEmpty() && !row.server.equals(server)) {
      throw new SQLException(
          "it belongs to the server \"%s\", and this one is \"%s\"; check name and database"
              .formatted(row.server, server),
          REFUSED);
    }
    if (row.closed && !node.isEmpty()) {
      throw new SQLException(
          "its state has moved to a lone server, or has not all come from one; see evencast move-state",
          REFUSED);
    }
  }
}
