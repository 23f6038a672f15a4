package org.evencast.client.handoff;

import java.nio.file.Path;
import java.util.List;
import org.evencast.common.db.Schema;

/** The schema of handoff.db. A row's id numbers its delivery, in the order of the ledger's feed. */
final class HandoffSchema {
  private static final int APPLICATION_ID = 0x45764368;

  private static final String VERSION_1 =
      """
      -- How far the feed has been copied; no row while no subscription needs it.
      CREATE TABLE feed (cursor INTEGER NOT NULL);

      -- Commands that have not ended. `rule` is the subscription's key.
      CREATE TABLE commands (
        id INTEGER PRIMARY KEY, rule TEXT NOT NULL, channel TEXT NOT NULL,
        name TEXT NOT NULL, path TEXT NOT NULL, size INTEGER NOT NULL);
      CREATE INDEX commands_by_rule ON commands (rule, id);

      -- Delivered files that retention will remove. `identity` tells one from a later namesake.
      -- `depth` counts the directories that may go with it.
      CREATE TABLE kept (
        id INTEGER PRIMARY KEY, rule TEXT NOT NULL, path TEXT NOT NULL UNIQUE,
        size INTEGER NOT NULL, time_ms INTEGER NOT NULL, identity TEXT NOT NULL,
        depth INTEGER NOT NULL);
      CREATE INDEX kept_by_rule ON kept (rule, id);

      CREATE TABLE sums (rule TEXT PRIMARY KEY, bytes INTEGER NOT NULL);
      CREATE TRIGGER kept_added AFTER INSERT ON kept BEGIN
        INSERT INTO sums VALUES (new.rule, new.size)
        ON CONFLICT DO UPDATE SET bytes = bytes + new.size;
      END;
      CREATE TRIGGER kept_removed AFTER DELETE ON kept BEGIN
        UPDATE sums SET bytes = bytes - old.size WHERE rule = old.rule;
      END;
      """;

  private static final String VERSION_2 =
      """
      -- The last id. Version 1 used the feed's cursors, which begin again if a ledger is deleted.
      CREATE TABLE last_id (id INTEGER NOT NULL);
      INSERT INTO last_id SELECT max(
        ifnull((SELECT max(id) FROM commands), 0), ifnull((SELECT max(id) FROM kept), 0));

      -- `kind` is a HandoffTarget.Kind. Triggers keep the first three counts: `waiting` includes
      -- `retrying`. `overflowed` counts the files that found it full, and `cause` is the latest.
      CREATE TABLE targets (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        rule TEXT NOT NULL, name TEXT NOT NULL, kind TEXT NOT NULL,
        waiting INTEGER NOT NULL DEFAULT 0, retrying INTEGER NOT NULL DEFAULT 0,
        failed INTEGER NOT NULL DEFAULT 0, overflowed INTEGER NOT NULL DEFAULT 0, cause TEXT,
        UNIQUE (rule, name));

      -- A delivery that a target has yet to get. `state` is 'due', 'after upload' or 'failed'.
      -- `due_ms` counts from the daemon's start, and `waited_ms` adds up the pauses between tries.
      -- `replaces` says that the same link has been announced before, and `linked` that a failed
      -- command has its link in on-file-failed.
      CREATE TABLE owed (
        id INTEGER NOT NULL, target INTEGER NOT NULL, state TEXT NOT NULL,
        server TEXT NOT NULL, channel TEXT NOT NULL, name TEXT NOT NULL, path TEXT NOT NULL,
        size INTEGER NOT NULL, queued_ms INTEGER NOT NULL, delivered_ms INTEGER NOT NULL,
        identity TEXT, replaces INTEGER NOT NULL DEFAULT 0, sha256 TEXT,
        due_ms INTEGER NOT NULL DEFAULT 0, waited_ms INTEGER NOT NULL DEFAULT 0, cause TEXT,
        linked INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (id, target));
      CREATE INDEX owed_in_turn ON owed (target, state, due_ms, id);
      CREATE INDEX owed_by_age ON owed (target, id) WHERE state != 'failed';
      CREATE INDEX owed_by_path ON owed (path);

      -- Hashes of the latest links that were announced.
      CREATE TABLE links (hash INTEGER PRIMARY KEY, id INTEGER NOT NULL);
      CREATE INDEX links_by_age ON links (id);

      -- Retention neither removes nor counts a file while anything is owed for its path.
      ALTER TABLE kept ADD COLUMN owed INTEGER NOT NULL DEFAULT 0;
      DROP INDEX kept_by_rule;
      CREATE INDEX kept_by_rule ON kept (rule, id) WHERE owed = 0;
      DROP TRIGGER kept_added;
      DROP TRIGGER kept_removed;
      CREATE TRIGGER kept_added AFTER INSERT ON kept BEGIN
        INSERT INTO sums VALUES (new.rule, new.size * (1 - new.owed))
        ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
      END;
      CREATE TRIGGER kept_changed AFTER UPDATE OF owed ON kept BEGIN
        UPDATE sums SET bytes = bytes + new.size * (old.owed - new.owed) WHERE rule = new.rule;
      END;
      CREATE TRIGGER kept_removed AFTER DELETE ON kept WHEN old.owed = 0 BEGIN
        UPDATE sums SET bytes = bytes - old.size WHERE rule = old.rule;
      END;

      CREATE TRIGGER owed_added AFTER INSERT ON owed BEGIN
        UPDATE targets SET waiting = waiting + 1 WHERE id = new.target;
        UPDATE kept SET owed = 1 WHERE path = new.path;
      END;
      CREATE TRIGGER owed_changed AFTER UPDATE OF state, cause ON owed BEGIN
        UPDATE targets SET
          waiting = waiting + (new.state != 'failed') - (old.state != 'failed'),
          failed = failed + (new.state = 'failed') - (old.state = 'failed'),
          retrying = retrying + (new.state = 'due' AND new.cause IS NOT NULL)
            - (old.state = 'due' AND old.cause IS NOT NULL),
          cause = ifnull(new.cause, cause)
        WHERE id = new.target;
      END;
      CREATE TRIGGER owed_removed AFTER DELETE ON owed BEGIN
        UPDATE targets SET
          waiting = waiting - (old.state != 'failed'),
          failed = failed - (old.state = 'failed'),
          retrying = retrying - (old.state = 'due' AND old.cause IS NOT NULL)
        WHERE id = old.target;
        UPDATE kept SET owed = 0
        WHERE path = old.path AND NOT EXISTS (SELECT 1 FROM owed WHERE path = old.path);
      END;

      INSERT INTO targets (rule, name, kind) SELECT DISTINCT rule, 'on-file', 'COMMAND' FROM commands;
      INSERT INTO owed (id, target, state, server, channel, name, path, size, queued_ms, delivered_ms)
      SELECT commands.id, targets.id, 'due', '', channel, commands.name, path, size, 0,
        ifnull((SELECT time_ms FROM kept WHERE id = commands.id), unixepoch() * 1000)
      FROM commands JOIN targets USING (rule);
      DROP TABLE commands;
      """;

  static final Schema SCHEMA = new Schema(APPLICATION_ID, List.of(VERSION_1, VERSION_2));

  private HandoffSchema() {}

  static Path fileIn(Path stateDirectory) {
    return stateDirectory.resolve("handoff.db");
  }
}
