package org.evencast.common.db;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteConnection;

/**
 * Runs statements, preparing each text once. Arguments fill the {@code ?} marks and may be numbers,
 * strings, booleans, byte arrays or null. Valid only inside the {@link Work} that was given it.
 */
public final class Sql {
  private static final int CACHED_STATEMENTS = 128;

  /** Reads the current row. It must not run the statement that it is reading. */
  @FunctionalInterface
  public interface RowMapper<T> {
    T map(ResultSet row) throws SQLException;
  }

  private final Connection connection;
  private final long capacityBytes;
  private final boolean onServer;
  private final Map<String, PreparedStatement> statements = new LinkedHashMap<>(64, 0.75f, true);

  private Sql(Connection connection, long capacityBytes, boolean onServer) {
    this.onServer = onServer;
    this.connection = connection;
    this.capacityBytes = capacityBytes;
  }

  static Sql connect(DatabaseFiles files, String uriQuery, SQLiteConfig config, long capacityBytes)
      throws SQLException {
    // Otherwise the driver matches each statement with a pattern, and follows inserts with a query.
    config.setGetGeneratedKeys(false);
    Connection connection = files.disk().connect(files.file(), uriQuery, config);
    // In auto-commit mode it would try a BEGIN after each statement. This flag alone begins
    // nothing.
    connection.unwrap(SQLiteConnection.class).getConnectionConfig().setAutoCommit(false);
    return new Sql(connection, capacityBytes, false);
  }

  static Sql onServer(Connection connection) {
    return new Sql(connection, Long.MAX_VALUE, true);
  }

  /** Runs a statement that returns no rows, and returns how many it changed. */
  public int update(String statement, @Nullable Object... arguments) throws SQLException {
    return prepare(statement, arguments).executeUpdate();
  }

  /** Inserts one row and returns its rowid, or -1 if none was inserted. Not for upserts. */
  public long insert(String statement, @Nullable Object... arguments) throws SQLException {
    return update(statement, arguments) == 0 ? -1 : queryLong("SELECT last_insert_rowid()");
  }

  /** Runs a statement once for each item, and returns how many rows changed in all. */
  public <T> int batch(String statement, Iterable<T> items, Function<T, Object[]> arguments)
      throws SQLException {
    if (onServer) {
      return batchInOneTrip(statement, items, arguments);
    }
    int changed = 0;
    for (T item : items) {
      changed += update(statement, arguments.apply(item));
    }
    return changed;
  }

  private <T> int batchInOneTrip(String text, Iterable<T> items, Function<T, Object[]> arguments)
      throws SQLException {
    PreparedStatement statement = null;
    for (T item : items) {
      statement = prepare(text, arguments.apply(item));
      statement.addBatch();
    }
    return statement == null ? 0 : Arrays.stream(statement.executeBatch()).sum();
  }

  /** Returns every row, so give the query a LIMIT. Also for statements with RETURNING. */
  public <T> List<T> query(String query, RowMapper<T> mapper, @Nullable Object... arguments)
      throws SQLException {
    try (ResultSet rows = prepare(query, arguments).executeQuery()) {
      List<T> result = new ArrayList<>();
      while (rows.next()) {
        result.add(mapper.map(rows));
      }
      return result;
    }
  }

  /** Returns the first row, if there is one. */
  public <T> Optional<T> queryOne(String query, RowMapper<T> mapper, @Nullable Object... arguments)
      throws SQLException {
    try (ResultSet rows = prepare(query, arguments).executeQuery()) {
      return rows.next() ? Optional.ofNullable(mapper.map(rows)) : Optional.empty();
    }
  }

  /** Returns the first column of the first row; 0 if that is NULL or there is no row. */
  public long queryLong(String query, @Nullable Object... arguments) throws SQLException {
    return queryOne(query, row -> row.getLong(1), arguments).orElse(0L);
  }

  /** The bytes in pages that hold data. Deleting rows lowers it. */
  public long usedBytes() throws SQLException {
    long pages = queryLong("PRAGMA page_count") - queryLong("PRAGMA freelist_count");
    return pages * SizeLimit.PAGE_BYTES;
  }

  /** How high {@link #usedBytes} can go: about 40% of the limit, else {@link Long#MAX_VALUE}. */
  public long capacityBytes() {
    return capacityBytes;
  }

  /** Runs any number of statements, and discards their rows. */
  public void script(String script) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.executeUpdate(script);
    }
  }

  /** Like {@link #queryLong}, for use outside a transaction, where a failure evicts nothing. */
  long uncachedLong(String query) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      return rows.getLong(1);
    }
  }

  /** Runs the work between {@code begin} and a commit, or rolls it back. */
  <T extends @Nullable Object> T transaction(String begin, Work<T> work) throws SQLException {
    try {
      update(begin);
      T result = work.run(this);
      update("COMMIT");
      return result;
    } catch (SQLException | RuntimeException | Error e) {
      try {
        script("ROLLBACK");
      } catch (SQLException alreadyRolledBack) {
        e.addSuppressed(alreadyRolledBack);
      }
      // The driver finalizes a statement that fails, without marking it as closed.
      while (!statements.isEmpty()) {
        evictOldest();
      }
      throw e;
    }
  }

  void close() throws SQLException {
    connection.close();
  }

  private PreparedStatement prepare(String text, @Nullable Object[] arguments) throws SQLException {
    PreparedStatement statement = statements.get(text);
    if (statement == null) {
      if (statements.size() == CACHED_STATEMENTS) {
        evictOldest();
      }
      // A server's planner takes no hints, and finds the same indexes by itself.
      statement =
          connection.prepareStatement(onServer ? text.replaceAll("INDEXED BY \\w+", "") : text);
      statements.put(text, statement);
    }
    // Asking a server would cost a round trip, and its driver checks the count anyway.
    int expected =
        onServer ? arguments.length : statement.getParameterMetaData().getParameterCount();
    if (arguments.length != expected) {
      throw new SQLException(arguments.length + " arguments for " + expected + " in: " + text);
    }
    for (int i = 0; i < arguments.length; i++) {
      statement.setObject(i + 1, arguments[i]);
    }
    return statement;
  }

  private void evictOldest() {
    Iterator<PreparedStatement> oldest = statements.values().iterator();
    PreparedStatement statement = oldest.next();
    oldest.remove();
    try {
      statement.close();
    } catch (SQLException repeated) {
      // Finalizing always succeeds; it only repeats the error of the statement's last run.
    }
  }
}
