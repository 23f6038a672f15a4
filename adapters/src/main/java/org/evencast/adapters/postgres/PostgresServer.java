package org.evencast.adapters.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import org.evencast.common.db.DatabaseServer;
import org.evencast.common.db.DatabaseUrl;

/** Connects to whichever of a URL's hosts is the primary. */
public final class PostgresServer implements DatabaseServer {
  private static final int CONNECT_SECONDS = 2;

  /** A host that is cut off sends no error, so silence for this long counts as one. */
  private static final int ANSWER_SECONDS = 6;

  /**
   * All writers queue for one lock. The idle limit takes it from a node that is paused or cut off
   * in a transaction, well before the sender's lease would end. Every query has an index that gives
   * its order, and the planner must use that even while its statistics say that a table is empty.
   */
  private static final String SESSION =
      """
      SET search_path = evencast;
      SET statement_timeout = '5s';
      SET idle_in_transaction_session_timeout = '%s';
      SET enable_seqscan = off; SET enable_bitmapscan = off; SET enable_sort = off; SET jit = off;
      SET enable_hashjoin = off; SET enable_mergejoin = off;
      SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3;
      SELECT set_config('synchronous_commit', 'on', false)
        WHERE current_setting('synchronous_commit') = 'off'
      """;

  private final DatabaseUrl url;

  /** Without a password in the URL it takes PGPASSWORD, and then the driver looks in ~/.pgpass. */
  public PostgresServer(DatabaseUrl url) {
    this.url = url;
  }

  @Override
  public Connection connect(Use use) throws SQLException {
    Connection connection =
        DriverManager.getConnection(
            "jdbc:postgresql://" + url.hosts() + "/" + URLEncoder.encode(url.database(), UTF_8),
            properties());

    try (Statement statement = connection.createStatement()) {
      statement.execute(SESSION.formatted(use == Use.WRITE ? "1500ms" : "30s"));
      connection.setTransactionIsolation(
          use == Use.WRITE
              ? Connection.TRANSACTION_READ_COMMITTED
              : Connection.TRANSACTION_REPEATABLE_READ);
      connection.setAutoCommit(false);
      return connection;
    } catch (SQLException e) {
      connection.close();
      throw e;
    }
  }

  private Properties properties() {
    Properties properties = new Properties();
    Map.of(
            "user",
            "PGUSER",
            "password",
            "PGPASSWORD",
            "sslmode",
            "PGSSLMODE",
            "sslrootcert",
            "PGSSLROOTCERT")
        .forEach(
            (option, variable) ->
                Optional.ofNullable(System.getenv(variable))
                    .ifPresent(value -> properties.put(option, value)));
    properties.putAll(url.options());
    properties.put("ApplicationName", "evencast");
    // With one host, its own error says more than "no primary" would.
    properties.put("targetServerType", url.hosts().contains(",") ? "primary" : "any");
    properties.put("hostRecheckSeconds", "1");
    properties.put("connectTimeout", Integer.toString(CONNECT_SECONDS));
    properties.put("socketTimeout", Integer.toString(ANSWER_SECONDS));
    properties.put("logServerErrorDetail", "false");
    return properties;
  }
}
