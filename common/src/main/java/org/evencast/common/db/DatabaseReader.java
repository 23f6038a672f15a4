package org.evencast.common.db;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;

/**
 * Reads a daemon's database from any thread or process, whether or not the daemon runs. Each {@link
 * #read} sees one moment and keeps the daemon from emptying its log, so page with short queries and
 * print between them.
 */
public final class DatabaseReader implements Queries {
  private final Path file;
  private final Sql sql;

  private DatabaseReader(Path file, Sql sql) {
    this.file = file;
    this.sql = sql;
  }

  /**
   * Opens the database without changing it. It may still be at an older version, until its daemon
   * is restarted.
   *
   * @throws IOException with a message for the operator, if it is absent or of a newer version
   */
  public static DatabaseReader open(Path file, Schema schema) throws IOException {
    DatabaseFiles files = DatabaseFiles.of(file);
    if (Files.notExists(files.file())) {
      throw new IOException("There is no database at " + file + "; has the daemon run yet?");
    }
    if (!Files.isReadable(files.file())) {
      throw new IOException("Cannot read the database " + file + ": permission denied");
    }
    DatabaseReader reader = connect(files);
    try {
      DatabaseFiles.Identity identity = reader.read(DatabaseReader::identity);
      String refusal = identity.refusal(file, schema);
      if (refusal != null) {
        throw new IOException(refusal);
      }
      if (identity.version() == 0) {
        throw new IOException(
            "The database " + file + " is not up to date; start this version's daemon on it first");
      }
      return reader;
    } catch (IOException e) {
      reader.close();
      throw e;
    }
  }

  private static DatabaseReader connect(DatabaseFiles files) throws IOException {
    Path file = files.file();
    // Reading needs the log's index. With no daemon there is none, and another user may not be able
    // to make one, or would leave one that the daemon cannot write. Such a user opens it as
    // immutable.
    boolean still = !Files.exists(files.log()) && !Files.isWritable(file);
    SQLiteConfig config = new SQLiteConfig();
    config.setReadOnly(true);
    config.setTempStore(SQLiteConfig.TempStore.MEMORY);
    try {
      return new DatabaseReader(
          file, Sql.connect(files, still ? "?immutable=1" : "", config, Long.MAX_VALUE));
    } catch (SQLException e) {
      throw failure(file, e);
    }
  }

  private static DatabaseFiles.Identity identity(Sql sql) throws SQLException {
    return new DatabaseFiles.Identity(
        (int) sql.queryLong("PRAGMA application_id"), (int) sql.queryLong("PRAGMA user_version"));
  }

  @Override
  public synchronized <T extends @Nullable Object> T read(Work<T> work) throws IOException {
    try {
      return sql.transaction("BEGIN", work);
    } catch (SQLException e) {
      throw failure(file, e);
    }
  }

  @Override
  public synchronized void close() throws IOException {
    try {
      sql.close();
    } catch (SQLException e) {
      throw failure(file, e);
    }
  }

  private static IOException failure(Path file, SQLException error) {
    return new IOException("Cannot read the " + SqliteFault.describe(file, error), error);
  }
}
