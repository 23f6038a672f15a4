package org.evencast.server.cluster;

import java.sql.ResultSet;
import java.sql.SQLException;
import org.evencast.common.db.Sql;

/**
 * The one row that holds the lease. Each transaction locks it first, so they run one after another,
 * and what they change in this object is written back at their end.
 */
final class ServiceRow {
  static final long NO_DOUBT = -1;

  private static final String COLUMNS =
      "version, server, incarnation, last_id, term, holder, renewals, renewed_us, released, heir,"
          + " doubt_from, has_past, closed, now_us(), incarnation()";

  final long version;

  /** Empty until the first node has run. */
  String server;

  /** That of the database in which the row was last written. */
  String incarnation;

  long lastId;

  /** Names one holding of the lease. Each is a new id. */
  long term;

  /** The session of the node that has the lease, or 0. */
  long holder;

  long renewals;
  long renewedUs;

  /** Whether the last holder has fallen silent by itself, so that nobody need wait for that. */
  boolean released;

  /** The node that is asked to send next, or empty. */
  String heir;

  /** If the database may have lost commits, the last id that it knew of then. */
  long doubtFrom;

  /** Whether stations may know streams of which the database knows nothing. */
  boolean hasPast;

  /** Whether the state has moved to a lone server, or is on its way in. */
  boolean closed;

  final long nowUs;
  final String liveIncarnation;

  private ServiceRow(ResultSet row) throws SQLException {
    version = row.getLong(1);
    server = row.getString(2);
    incarnation = row.getString(3);
    lastId = row.getLong(4);
    term = row.getLong(5);
    holder = row.getLong(6);
    renewals = row.getLong(7);
    renewedUs = row.getLong(8);
    released = row.getLong(9) != 0;
    heir = row.getString(10);
    doubtFrom = row.getLong(11);
    hasPast = row.getLong(12) != 0;
    closed = row.getLong(13) != 0;
    nowUs = row.getLong(14);
    liveIncarnation = row.getString(15);
  }

  static ServiceRow read(Sql sql) throws SQLException {
    return sql.query("SELECT " + COLUMNS + " FROM service", ServiceRow::new).get(0);
  }

  /** An update that had to wait sees the row as the transaction before has left it. */
  static ServiceRow lock(Sql sql) throws SQLException {
    return sql.query("UPDATE service SET version = version RETURNING " + COLUMNS, ServiceRow::new)
        .get(0);
  }

  boolean isInDoubt() {
    return doubtFrom != NO_DOUBT;
  }

  void write(Sql sql) throws SQLException {
    sql.update(
        """
        UPDATE service SET server = ?, incarnation = ?, last_id = ?, term = ?, holder = ?, renewals = ?,
          renewed_us = ?, released = ?, heir = ?, doubt_from = ?, has_past = ?, closed = ?
        """,
        server,
        incarnation,
        lastId,
        term,
        holder,
        renewals,
        renewedUs,
        released ? 1 : 0,
        heir,
        doubtFrom,
        hasPast ? 1 : 0,
        closed ? 1 : 0);
  }
}
