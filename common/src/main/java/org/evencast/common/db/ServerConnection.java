package org.evencast.common.db;

import static java.util.Objects.requireNonNull;

import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** A connection to a database server, made when it is needed and dropped after any failure. */
final class ServerConnection {
  private final DatabaseServer server;
  private final DatabaseServer.Use use;
  private @Nullable Connection connection;
  private @Nullable Sql sql;

  ServerConnection(DatabaseServer server, DatabaseServer.Use use) {
    this.server = server;
    this.use = use;
  }

  boolean isOpen() {
    return connection != null;
  }

  <T extends @Nullable Object> T transaction(Work<T> work) throws SQLException {
    try {
      if (connection == null) {
        connection = server.connect(use);
        sql = Sql.onServer(connection);
      }
      T result = work.run(requireNonNull(sql));
      connection.commit();
      return result;
    } catch (SQLException | RuntimeException | Error e) {
      close();
      throw e;
    }
  }

  /** The server rolls back whatever is unfinished. */
  void close() {
    try {
      if (connection != null) {
        connection.close();
      }
    } catch (SQLException e) {
      LoggerFactory.getLogger(Database.class).debug("A broken connection cannot be closed", e);
    }
    connection = null;
  }
}
