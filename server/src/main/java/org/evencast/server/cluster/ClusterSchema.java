package org.evencast.server.cluster;

import java.sql.SQLException;
import java.util.List;
import org.evencast.common.db.Sql;
import org.evencast.common.db.TransactionFrame;
import org.evencast.server.receipts.ReceiptTables;
import org.evencast.server.store.DuplicateMemory;
import org.evencast.server.store.StoreSchema;

/**
 * A cluster's database: the tables of {@link StoreSchema}, on which the same statements run, and
 * those by which nodes take turns.
 */
public final class ClusterSchema {
  /** What each version adds to the one before. {@link #TABLES} has it all. */
  private static final List<String> UPGRADES =
      List.of(
          """
          ALTER TABLE channels ADD COLUMN edits BIGINT NOT NULL DEFAULT 0;
          ALTER TABLE channels ADD COLUMN paused BIGINT NOT NULL DEFAULT 0;
          ALTER TABLE objects ADD COLUMN first_id BIGINT NOT NULL DEFAULT 0;
          """,
          ReceiptTables.TABLES);

  static final int VERSION = 1 + UPGRADES.size();

  /** In the dialect that SQLite and PostgreSQL share, so that the simulator can hold them too. */
  public static final String TABLES =
      """
      CREATE TABLE service (
        version BIGINT NOT NULL,
        server TEXT NOT NULL DEFAULT '',
        incarnation TEXT NOT NULL DEFAULT '',
        last_id BIGINT NOT NULL DEFAULT 0,
        term BIGINT NOT NULL DEFAULT 0,
        holder BIGINT NOT NULL DEFAULT 0,
        renewals BIGINT NOT NULL DEFAULT 0,
        renewed_us BIGINT NOT NULL DEFAULT 0,
        released BIGINT NOT NULL DEFAULT 0,
        heir TEXT NOT NULL DEFAULT '',
        doubt_from BIGINT NOT NULL DEFAULT -1,
        has_past BIGINT NOT NULL DEFAULT 0,
        closed BIGINT NOT NULL DEFAULT 0);
      INSERT INTO service (version) VALUES (%6$s);
      CREATE TABLE nodes (
        session BIGINT PRIMARY KEY,
        name TEXT NOT NULL,
        serial BIGINT NOT NULL,
        last_id BIGINT NOT NULL,
        seen_us BIGINT NOT NULL,
        stopped BIGINT NOT NULL DEFAULT 0,
        term_on_air BIGINT NOT NULL DEFAULT 0,
        unfit TEXT NOT NULL DEFAULT '',
        settings_hash BIGINT NOT NULL DEFAULT 0,
        settings TEXT NOT NULL DEFAULT '');
      CREATE TABLE claims (
        id BIGINT PRIMARY KEY,
        channel BIGINT NOT NULL,
        node TEXT NOT NULL,
        session BIGINT NOT NULL,
        recorded BIGINT NOT NULL,
        originals BYTEA NOT NULL);
      CREATE TABLE channels (
        id BIGINT PRIMARY KEY,
        name TEXT NOT NULL UNIQUE,
        server TEXT NOT NULL,
        epoch BIGINT NOT NULL,
        next_object BIGINT NOT NULL DEFAULT 0,
        next_file BIGINT NOT NULL DEFAULT 0,
        retained_object BIGINT NOT NULL DEFAULT 0,
        retained_file BIGINT NOT NULL DEFAULT 0,
        run_ms BIGINT NOT NULL DEFAULT 0,
        needs_stream BIGINT NOT NULL DEFAULT 0,
        last_arrival BIGINT NOT NULL DEFAULT 0,
        restricted BIGINT NOT NULL DEFAULT 0,
        edits BIGINT NOT NULL DEFAULT 0,
        paused BIGINT NOT NULL DEFAULT 0,
        channel_keys BYTEA);
      CREATE TABLE objects (
        id BIGINT PRIMARY KEY,
        channel BIGINT NOT NULL,
        stage INTEGER NOT NULL DEFAULT 0,
        line INTEGER NOT NULL,
        size BIGINT NOT NULL,
        files INTEGER NOT NULL,
        modified_ns BIGINT NOT NULL,
        number BIGINT,
        first_file BIGINT,
        segment_size INTEGER,
        block_length INTEGER,
        progress INTEGER NOT NULL DEFAULT 0,
        passes INTEGER NOT NULL DEFAULT 0,
        passed_us BIGINT NOT NULL DEFAULT 0,
        unreadable INTEGER NOT NULL DEFAULT 0,
        name TEXT NOT NULL,
        hash BYTEA NOT NULL,
        source TEXT,
        info BYTEA,
        bundle_index BYTEA,
        ahead_us BIGINT NOT NULL DEFAULT 0,
        expanded_size BIGINT NOT NULL DEFAULT 0,
        first_id BIGINT NOT NULL DEFAULT 0);
      CREATE INDEX queued ON objects (channel, line, id) WHERE %1$s;
      CREATE INDEX resting ON objects (channel, passed_us, id) WHERE %2$s;
      CREATE INDEX dropped ON objects (channel) WHERE %3$s;
      CREATE INDEX unfinished ON objects (channel, id) WHERE %4$s;
      CREATE INDEX begun ON objects (channel, number) WHERE %5$s;
      CREATE UNIQUE INDEX numbered ON objects (channel, number) WHERE number IS NOT NULL;
      CREATE TABLE totals (
        channel BIGINT NOT NULL,
        stage INTEGER NOT NULL,
        objects BIGINT NOT NULL,
        files BIGINT NOT NULL,
        bytes BIGINT NOT NULL,
        PRIMARY KEY (channel, stage));
      CREATE TABLE streams (
        channel BIGINT NOT NULL,
        epoch BIGINT NOT NULL,
        first_object BIGINT NOT NULL,
        first_file BIGINT NOT NULL,
        origin TEXT NOT NULL,
        PRIMARY KEY (channel, epoch));
      """
              .formatted(
                  StoreSchema.IS_QUEUED,
                  StoreSchema.IS_RESTING,
                  StoreSchema.IS_DROPPED,
                  StoreSchema.IS_UNFINISHED,
                  StoreSchema.IS_BEGUN,
                  VERSION)
          + DuplicateMemory.TABLES
          + ReceiptTables.TABLES;

  /** Adds a row of {@code objects} to its total. */
  public static final String COUNT_NEW =
      """
      INSERT INTO totals VALUES (new.channel, new.stage, 1, new.files, new.size)
        ON CONFLICT (channel, stage) DO UPDATE SET
          objects = totals.objects + 1, files = totals.files + new.files, bytes = totals.bytes + new.size;
      """;

  /** Takes a row of {@code objects} from its total. */
  public static final String DISCOUNT_OLD =
      """
      UPDATE totals SET objects = objects - 1, files = files - old.files, bytes = bytes - old.size
        WHERE channel = old.channel AND stage = old.stage;
      """;

  /**
   * A restart, a promoted replica and a restored disk all have a later start time, and a restored
   * dump has a new table. A queue's indexes fill with dead rows however small it is, so it is
   * vacuumed by their number and not by their share.
   */
  private static final String POSTGRES =
      """
      CREATE FUNCTION incarnation() RETURNS TEXT LANGUAGE sql STABLE AS $$
        SELECT extract(epoch FROM pg_postmaster_start_time()) || ' ' || to_regclass('service')::oid $$;
      CREATE FUNCTION now_us() RETURNS BIGINT LANGUAGE sql AS $$
        SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::BIGINT $$;
      CREATE FUNCTION keep_totals() RETURNS trigger LANGUAGE plpgsql SET search_path = evencast AS $$ BEGIN
        IF TG_OP <> 'DELETE' THEN %s END IF;
        IF TG_OP <> 'INSERT' THEN %s END IF;
        RETURN NULL;
      END $$;
      CREATE TRIGGER counted AFTER INSERT OR DELETE OR UPDATE OF stage ON objects
        FOR EACH ROW EXECUTE FUNCTION keep_totals();
      ALTER TABLE objects SET (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000);
      """
          .formatted(COUNT_NEW, DISCOUNT_OLD);

  private ClusterSchema() {}

  static void createIfAbsent(Sql sql) throws SQLException {
    if (exists(sql)) {
      return;
    }
    if (sql.queryLong("SELECT 1 WHERE current_setting('server_encoding') = 'UTF8'") == 0) {
      throw new SQLException(
          "its encoding is not UTF8, which the names of files need", TransactionFrame.REFUSED);
    }
    // Of two nodes that start together, the second fails here once, and then finds the tables.
    sql.script("CREATE SCHEMA IF NOT EXISTS evencast;" + TABLES + POSTGRES);
  }

  /** Needs the service's lock. Nodes of an earlier version refuse the database from then on. */
  static void upgrade(Sql sql, ServiceRow service) throws SQLException {
    if (service.version < VERSION) {
      for (String step : UPGRADES.subList((int) service.version - 1, UPGRADES.size())) {
        sql.script(step);
      }
      sql.update("UPDATE service SET version = ?", VERSION);
    }
  }

  private static boolean exists(Sql sql) throws SQLException {
    return sql.queryLong("SELECT 1 WHERE to_regclass('service') IS NOT NULL") == 1;
  }
}
