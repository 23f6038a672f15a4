package org.evencast.server.store;

import static org.evencast.server.queue.ObjectStage.DROPPED;
import static org.evencast.server.queue.ObjectStage.QUEUED;
import static org.evencast.server.queue.ObjectStage.REPEATING;
import static org.evencast.server.queue.ObjectStage.RESTING;
import static org.evencast.server.queue.ObjectStage.SENDING;
import static org.evencast.server.queue.ObjectStage.SENT;

import java.util.List;
import org.evencast.common.db.Schema;
import org.evencast.server.receipts.ReceiptTables;

/**
 * The server's database. Each query has an index that leads straight to its rows, and triggers keep
 * the totals, so nothing costs more for a longer queue. The stages are those of {@link
 * ObjectStage}.
 */
public final class StoreSchema {
  public static final String FILE = "server.db";

  /** "EvcS". */
  private static final int APPLICATION_ID = 0x45766353;

  // SQLite uses a partial index only for a query that repeats its condition word for word.
  public static final String IS_QUEUED = "stage = " + code(QUEUED);
  public static final String IS_RESTING = "stage = " + code(RESTING);
  public static final String IS_DROPPED = "stage = " + code(DROPPED);

  /** It has not had its last pass. */
  public static final String IS_UNFINISHED = "stage < " + code(SENT);

  /** It has a number, and has not had its last pass. */
  public static final String IS_BEGUN =
      "stage IN (" + code(SENDING) + ", " + code(RESTING) + ", " + code(REPEATING) + ")";

  public static final Schema SCHEMA =
      new Schema(
          APPLICATION_ID,
          List.of(
              """
              CREATE TABLE channels (
                id INTEGER PRIMARY KEY AUTOINCREMENT,
                name TEXT NOT NULL UNIQUE,
                server TEXT NOT NULL,
                epoch INTEGER NOT NULL,
                next_object INTEGER NOT NULL DEFAULT 0,
                next_file INTEGER NOT NULL DEFAULT 0,
                retained_object INTEGER NOT NULL DEFAULT 0,
                retained_file INTEGER NOT NULL DEFAULT 0);
              CREATE TABLE objects (
                id INTEGER PRIMARY KEY,
                channel INTEGER NOT NULL,
                stage INTEGER NOT NULL DEFAULT 0,
                line INTEGER NOT NULL,
                size INTEGER NOT NULL,
                files INTEGER NOT NULL,
                modified_ns INTEGER NOT NULL,
                number INTEGER,
                first_file INTEGER,
                segment_size INTEGER,
                block_length INTEGER,
                progress INTEGER NOT NULL DEFAULT 0,
                passes INTEGER NOT NULL DEFAULT 0,
                passed_us INTEGER NOT NULL DEFAULT 0,
                unreadable INTEGER NOT NULL DEFAULT 0,
                name TEXT NOT NULL,
                hash BLOB NOT NULL,
                source TEXT,
                info BLOB,
                bundle_index BLOB);
              CREATE INDEX queued ON objects (channel, line) WHERE %3$s;
              CREATE INDEX resting ON objects (channel, passed_us) WHERE %4$s;
              CREATE INDEX dropped ON objects (channel) WHERE %5$s;
              CREATE INDEX unfinished ON objects (channel) WHERE %6$s;
              CREATE INDEX begun ON objects (channel, number) WHERE %7$s;
              CREATE UNIQUE INDEX numbered ON objects (channel, number) WHERE number IS NOT NULL;
              CREATE TABLE totals (
                channel INTEGER NOT NULL,
                stage INTEGER NOT NULL,
                objects INTEGER NOT NULL,
                files INTEGER NOT NULL,
                bytes INTEGER NOT NULL,
                PRIMARY KEY (channel, stage)) WITHOUT ROWID;
              CREATE TRIGGER added AFTER INSERT ON objects BEGIN %1$s END;
              CREATE TRIGGER moved AFTER UPDATE OF stage ON objects BEGIN %1$s %2$s END;
              CREATE TRIGGER removed AFTER DELETE ON objects BEGIN %2$s END;
              """
                  .formatted(
                      """
                      INSERT INTO totals VALUES (new.channel, new.stage, 1, new.files, new.size)
                      ON CONFLICT DO UPDATE
                      SET objects = objects + 1, files = files + new.files, bytes = bytes + new.size;
                      """,
                      """
                      UPDATE totals
                      SET objects = objects - 1, files = files - old.files, bytes = bytes - old.size
                      WHERE channel = old.channel AND stage = old.stage;
                      """,
                      IS_QUEUED,
                      IS_RESTING,
                      IS_DROPPED,
                      IS_UNFINISHED,
                      IS_BEGUN),
              """
              -- An object's id, less this, is the time of day at which it was queued.
              ALTER TABLE objects ADD COLUMN ahead_us INTEGER NOT NULL DEFAULT 0;
              ALTER TABLE channels ADD COLUMN run_ms INTEGER NOT NULL DEFAULT 0;
              CREATE TABLE streams (
                channel INTEGER NOT NULL,
                epoch INTEGER NOT NULL,
                first_object INTEGER NOT NULL,
                first_file INTEGER NOT NULL,
                origin TEXT NOT NULL,
                PRIMARY KEY (channel, epoch)) WITHOUT ROWID;
              INSERT INTO streams SELECT id, epoch, 0, 0, 'FIRST' FROM channels;
              """,
              """
              -- For a compressed object, the size of the file or bundle itself.
              ALTER TABLE objects ADD COLUMN expanded_size INTEGER NOT NULL DEFAULT 0;
              """,
              DuplicateMemory.TABLES,
              """
              -- For an object that is resent, the id under which it was first queued.
              ALTER TABLE objects ADD COLUMN first_id INTEGER NOT NULL DEFAULT 0;

              -- How often operators have changed the queue.
              ALTER TABLE channels ADD COLUMN edits INTEGER NOT NULL DEFAULT 0;
              ALTER TABLE channels ADD COLUMN paused INTEGER NOT NULL DEFAULT 0;
              """,
              ReceiptTables.TABLES));

  private StoreSchema() {}

  /** What the database holds for a stage or a line. */
  @SuppressWarnings("EnumOrdinal") // The order is part of the schema.
  public static int code(Enum<?> value) {
    return value.ordinal();
  }
}
