package org.evencast.common.db;

import java.sql.SQLException;

/**
 * What surrounds each of one writer's transactions on a database server. It keeps the serial number
 * of the writer's last commit, which is how a commit whose answer was lost is found again.
 */
public interface TransactionFrame {
  /** The SQLSTATE with which a frame refuses a database. Its message becomes the trouble. */
  String REFUSED = "EV000";

  /** Comes first on each new connection, in a transaction of its own. */
  void prepare(Sql sql) throws SQLException;

  /**
   * Waits until all earlier transactions have ended, and returns the serial that is kept.
   *
   * @param confirmed the last one that is known to have been committed
   */
  long begin(Sql sql, long confirmed) throws SQLException;

  void end(Sql sql, long serial) throws SQLException;
}
