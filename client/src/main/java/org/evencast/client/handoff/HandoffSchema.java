package org.evencast.client.handoff;

import java.util.List;
import org.evencast.common.db.Schema;

/** The schema of handoff.db. A row's id is the cursor of its delivery in the ledger's feed. */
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

  static final Schema SCHEMA = new Schema(APPLICATION_ID, List.of(VERSION_1));

  private HandoffSchema() {}
}
