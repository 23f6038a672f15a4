package org.evencast.client.ledger;

import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.evencast.common.db.Schema;
import org.evencast.common.db.Sql;
import org.evencast.wire.StreamId;

/** The ledger's schema. The column {@code state} holds the codes of {@link FileState}. */
final class LedgerSchema {
  /**
   * Selects the rows that multicast or catch-up awaits; it follows the table's name. SQLite uses a
   * partial index only if the query repeats its condition, with the same literal number.
   */
  static final String AWAITED = " INDEXED BY awaited WHERE state < " + FileState.PUBLISHING.code();

  /** Likewise for the settled rows, whose cursors make the feed. */
  static final String SETTLED = " INDEXED BY feed WHERE state > " + FileState.PUBLISHING.code();

  private static final int APPLICATION_ID = 0x45764363;

  private static final String VERSION_1 =
      """
      -- The feed has given out numbers up to `cursor`; events up to `pruned` are gone.
      CREATE TABLE station (
        id INTEGER NOT NULL, last_stream INTEGER NOT NULL,
        cursor INTEGER NOT NULL, pruned INTEGER NOT NULL, rebuilt_ms INTEGER NOT NULL);

      -- Each file from `start_file` to before `next_file` is in one row of `files`, or in `totals`.
      -- `cause` is the latest for which an object was given up.
      CREATE TABLE streams (
        key INTEGER PRIMARY KEY, server TEXT NOT NULL, channel TEXT NOT NULL,
        epoch INTEGER NOT NULL, start_file INTEGER NOT NULL,
        next_object INTEGER NOT NULL, next_file INTEGER NOT NULL,
        floor INTEGER NOT NULL DEFAULT 0, retained INTEGER NOT NULL DEFAULT 0, cause TEXT);

      CREATE TABLE files (
        stream INTEGER NOT NULL, file INTEGER NOT NULL, count INTEGER NOT NULL,
        object INTEGER NOT NULL, end_object INTEGER NOT NULL,
        name TEXT, size INTEGER NOT NULL, queued_us INTEGER NOT NULL,
        state INTEGER NOT NULL, cause TEXT, time_ms INTEGER NOT NULL, cursor INTEGER NOT NULL,
        reported INTEGER NOT NULL, directory TEXT, path INTEGER,
        PRIMARY KEY (stream, file)) WITHOUT ROWID;
      CREATE INDEX awaited ON files (stream, state, end_object) WHERE state < 2;
      CREATE INDEX feed ON files (cursor) WHERE state > 2;

      -- The newest version that was published at a path. It goes with that file's row, unless an
      -- older file is still awaited; then `orphan` is the row's cursor.
      CREATE TABLE versions (path INTEGER PRIMARY KEY, version INTEGER NOT NULL, orphan INTEGER);
      CREATE INDEX orphans ON versions (orphan) WHERE orphan IS NOT NULL;

      CREATE TABLE partials (
        stream INTEGER NOT NULL, object INTEGER NOT NULL, size INTEGER NOT NULL,
        segment INTEGER NOT NULL, block INTEGER NOT NULL, parity INTEGER NOT NULL,
        info BLOB, progress BLOB NOT NULL,
        PRIMARY KEY (stream, object)) WITHOUT ROWID;

      -- Pruned rows. Stream 0 stands for all the streams that were dropped.
      CREATE TABLE totals (
        stream INTEGER NOT NULL, state INTEGER NOT NULL,
        files INTEGER NOT NULL, bytes INTEGER NOT NULL,
        PRIMARY KEY (stream, state)) WITHOUT ROWID;
      """;

  private static final String VERSION_2 =
      """
      -- The run of the server in which the stream was first heard of.
      ALTER TABLE streams ADD COLUMN run_ms INTEGER NOT NULL DEFAULT 0;
      UPDATE streams SET run_ms = epoch;
      UPDATE streams AS this SET retained = next_object WHERE epoch < (
        SELECT max(epoch) FROM streams WHERE server = this.server AND channel = this.channel);
      ALTER TABLE files ADD COLUMN ahead_us INTEGER NOT NULL DEFAULT 0;
      """;

  private static final String VERSION_3 =
      """
      -- A channel's highest value is the last of its epochs to have been folded into the totals.
      ALTER TABLE streams ADD COLUMN folded_epoch INTEGER NOT NULL DEFAULT 0;
      """;

  private static final String VERSION_4 =
      """
      -- What subscriptions with `duplicates` remember. `scope` stands for the subscription.
      CREATE TABLE names (
        name INTEGER PRIMARY KEY, scope INTEGER NOT NULL,
        until_ms INTEGER NOT NULL, history BLOB NOT NULL);
      CREATE INDEX names_by_age ON names (until_ms);

      CREATE TABLE names_size (names INTEGER NOT NULL, bytes INTEGER NOT NULL);
      INSERT INTO names_size VALUES (0, 0);
      CREATE TRIGGER name_added AFTER INSERT ON names BEGIN
        UPDATE names_size SET names = names + 1, bytes = bytes + length(new.history);
      END;
      CREATE TRIGGER name_changed AFTER UPDATE ON names BEGIN
        UPDATE names_size SET bytes = bytes + length(new.history) - length(old.history);
      END;
      CREATE TRIGGER name_removed AFTER DELETE ON names BEGIN
        UPDATE names_size SET names = names - 1, bytes = bytes - length(old.history);
      END;

      -- The name of each open intent for a new version. Its row may have a numbered one.
      CREATE TABLE name_intents (
        stream INTEGER NOT NULL, file INTEGER NOT NULL, name INTEGER NOT NULL,
        PRIMARY KEY (stream, file)) WITHOUT ROWID;
      """;

  private static final String VERSION_5 =
      """
      -- How far the stream had come at some times of the server's day.
      ALTER TABLE streams ADD COLUMN timeline BLOB;
      -- For a row with no queue time: when its first and last file were sent, or 0 if not known.
      ALTER TABLE files ADD COLUMN sent_first_ms INTEGER NOT NULL DEFAULT 0;
      ALTER TABLE files ADD COLUMN sent_last_ms INTEGER NOT NULL DEFAULT 0;
      """;

  static final Schema SCHEMA =
      new Schema(APPLICATION_ID, List.of(VERSION_1, VERSION_2, VERSION_3, VERSION_4, VERSION_5));

  private LedgerSchema() {}

  /** The streams by their keys, oldest first. */
  static Map<Long, StreamId> streams(Sql sql) throws SQLException {
    Map<Long, StreamId> streams = new TreeMap<>();
    sql.query(
            "SELECT key, server, channel, epoch FROM streams",
            row ->
                Map.entry(
                    row.getLong(1),
                    new StreamId(row.getString(2), row.getString(3), row.getLong(4))))
        .forEach(stream -> streams.put(stream.getKey(), stream.getValue()));
    return streams;
  }

  static Path fileIn(Path stateDirectory) {
    return stateDirectory.resolve("ledger.db");
  }
}
