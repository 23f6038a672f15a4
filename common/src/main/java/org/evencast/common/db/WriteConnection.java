package org.evencast.common.db;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import org.evencast.common.files.DiskErrors;
import org.evencast.common.host.HostClock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.SQLiteException;

/** The one connection that writes: opens, checks and migrates the file, and bounds its size. */
final class WriteConnection {
  private static final Logger log = LoggerFactory.getLogger(Database.class);

  /** Long enough for one page of a reader's query to end. */
  private static final int BUSY_TIMEOUT_MS = 50;

  private static final long CHECKPOINT_HOLDOFF_NS = TimeUnit.SECONDS.toNanos(1);
  private static final int CACHE_KIB = 8192;

  private final DatabaseFiles files;
  private final Sql sql;
  private final SizeLimit limit;
  private final Work<Boolean> makeRoom;
  private Database.Origin origin = Database.Origin.EXISTING;
  private final HostClock clock;
  private long nextCheckpointNs;

  private WriteConnection(HostClock clock, DatabaseFiles files, DatabaseOptions options)
      throws SQLException {
    this.clock = clock;
    nextCheckpointNs = clock.nanos();
    this.files = files;
    this.limit = options.limit;
    this.makeRoom = options.makeRoom;
    this.sql = Sql.connect(files, "", new SQLiteConfig(), limit.capacityBytes());
  }

  static WriteConnection open(HostClock clock, Path file, Schema schema, DatabaseOptions options)
      throws IOException {
    DatabaseFiles files = DatabaseFiles.of(file);
    String refusal;
    try {
      DatabaseFiles.Identity identity = files.identity();
      refusal = identity == null ? null : identity.refusal(file, schema);
      if (refusal == null) {
        return openOrRebuild(clock, files, schema, options);
      }
    } catch (IOException e) {
      throw new IOException("Cannot open the database " + DiskErrors.describe(file, e), e);
    } catch (SQLException e) {
      throw new IOException("Cannot open the " + SqliteFault.describe(file, e), e);
    }
    throw new IOException(refusal);
  }

  private static WriteConnection openOrRebuild(
      HostClock clock, DatabaseFiles files, Schema schema, DatabaseOptions options)
      throws IOException, SQLException {
    if (!Files.exists(files.damageMark())) {
      try {
        check(files);
        return connect(clock, files, schema, options);
      } catch (SQLException e) {
        if (SqliteFault.of(e) != SqliteFault.DAMAGED) {
          throw e;
        }
      }
    }
    files.setAside();
    log.error(
        "The database {} is damaged. It is kept as {}, and a new one takes its place",
        files.file(),
        files.setAsideFile().getFileName());
    WriteConnection fresh = connect(clock, files, schema, options);
    fresh.origin = Database.Origin.REBUILT;
    return fresh;
  }

  /** Checks without writing, so that a damaged file and its log are set aside as they were. */
  private static void check(DatabaseFiles files) throws SQLException {
    if (files.file().toFile().length() == 0 || files.hasRollbackJournal()) {
      return;
    }
    SQLiteConfig config = new SQLiteConfig();
    config.setReadOnly(true);
    Sql reader = Sql.connect(files, "", config, Long.MAX_VALUE);
    try {
      String verdict = reader.query("PRAGMA quick_check(1)", row -> row.getString(1)).get(0);
      if (!verdict.equals("ok")) {
        throw new SQLiteException(verdict, SQLiteErrorCode.SQLITE_CORRUPT);
      }
    } finally {
      reader.close();
    }
  }

  private static WriteConnection connect(
      HostClock clock, DatabaseFiles files, Schema schema, DatabaseOptions options)
      throws SQLException {
    WriteConnection connection = new WriteConnection(clock, files, options);
    try {
      connection.configure(options.durable);
      connection.migrate(schema);
      connection.applyLimit();
      return connection;
    } catch (SQLException | RuntimeException e) {
      connection.close();
      throw e;
    }
  }

  private void configure(boolean durable) throws SQLException {
    if (sql.queryLong("PRAGMA page_count") == 0) {
      sql.script(
          "PRAGMA page_size = " + SizeLimit.PAGE_BYTES + "; PRAGMA auto_vacuum = INCREMENTAL");
    }
    sql.script(
        """
        PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 0; PRAGMA temp_store = MEMORY;
        PRAGMA foreign_keys = ON; PRAGMA cache_spill = OFF;
        PRAGMA synchronous = %s; PRAGMA cache_size = -%s
        """
            .formatted(durable ? "FULL" : "NORMAL", CACHE_KIB));
  }

  private void migrate(Schema schema) throws SQLException {
    int version = (int) sql.queryLong("PRAGMA user_version");
    if (version == 0) {
      origin = Database.Origin.NEW;
    }
    // Begun even with nothing to do: SQLite opens a file that it cannot write without complaint.
    transaction(
        unused -> {
          for (int next = version; next < schema.version(); next++) {
            sql.script(schema.migrations().get(next));
            sql.script("PRAGMA application_id = " + schema.applicationId());
            sql.script("PRAGMA user_version = " + (next + 1));
          }
          return true;
        });
  }

  /** Also shrinks a database that was filled under a higher limit. */
  private void applyLimit() throws SQLException {
    boolean more = true;
    while (more && sql.usedBytes() > limit.capacityBytes()) {
      more = makeRoom();
    }
    if (sql.queryLong("PRAGMA page_count") > limit.ordinaryPages()) {
      transaction(unused -> releaseExcessPages());
      checkpoint();
    }
    if (sql.queryLong("PRAGMA page_count") > limit.pages()) {
      log.warn("The database {} already holds more than its limit allows", files.file());
    }
    sql.script("PRAGMA max_page_count = " + limit.ordinaryPages());
    sql.script("PRAGMA busy_timeout = " + BUSY_TIMEOUT_MS);
  }

  Database.Origin origin() {
    return origin;
  }

  DatabaseFiles files() {
    return files;
  }

  /** Pages reach the disk only in the commit, so "full" before it can only mean the limit. */
  boolean isLimited() {
    return limit.isSet();
  }

  <T extends @Nullable Object> T transaction(Work<T> work) throws SQLException {
    boundLog();
    return sql.transaction("BEGIN IMMEDIATE", work);
  }

  /** Lets the owner delete some rows. Returns false if it could not. */
  boolean makeRoom() throws SQLException {
    sql.script("PRAGMA max_page_count = " + limit.pages());
    try {
      return transaction(
          unused -> {
            try {
              boolean progress = makeRoom.run(sql);
              releaseExcessPages();
              return progress;
            } catch (SQLException e) {
              if (SqliteFault.of(e) == SqliteFault.FULL) {
                throw new SQLException("making room needs more room than is reserved for it");
              }
              throw e;
            }
          });
    } finally {
      sql.script("PRAGMA max_page_count = " + limit.ordinaryPages());
    }
  }

  private long releaseExcessPages() throws SQLException {
    long excess = sql.queryLong("PRAGMA page_count") - limit.ordinaryPages();
    if (excess > 0) {
      sql.script("PRAGMA incremental_vacuum(" + excess + ")");
    }
    return excess;
  }

  private void boundLog() throws SQLException {
    long bytes = files.logBytes();
    if (bytes > limit.logSlackBytes()) {
      if (!checkpoint()) {
        throw new SQLiteException("a reader holds the log", SQLiteErrorCode.SQLITE_BUSY);
      }
    } else if (bytes > limit.checkpointBytes() && clock.nanos() - nextCheckpointNs >= 0) {
      if (!checkpoint()) {
        nextCheckpointNs = clock.nanos() + CHECKPOINT_HOLDOFF_NS;
      }
    }
  }

  /** Copies the log into the database and empties it. Returns false if a reader prevented that. */
  private boolean checkpoint() throws SQLException {
    return sql.uncachedLong("PRAGMA wal_checkpoint(TRUNCATE)") == 0;
  }

  void close() {
    try {
      sql.close();
    } catch (SQLException e) {
      log.warn("Cannot close the {}", SqliteFault.describe(files.file(), e));
    }
  }
}
