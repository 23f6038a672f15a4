package org.evencast.client.receipts;

import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.evencast.common.db.Schema;
import org.evencast.common.util.Ranges;
import org.evencast.wire.WireException;
import org.evencast.wire.WireReader;
import org.evencast.wire.WireWriter;
import org.evencast.wire.receipts.DayTotals;

/** The schema of {@code receipts.db}. A column {@code channel} holds a channel's id. */
final class ReceiptSchema {
  /** "EvcR". */
  private static final int APPLICATION_ID = 0x45766352;

  static final List<String> CHANNEL_TABLES =
      List.of("channels", "streams", "revisable", "days", "pages");

  static final Schema SCHEMA =
      new Schema(
          APPLICATION_ID,
          List.of(
              """
              -- All below stands at this cursor of the feed of the ledger with this id.
              CREATE TABLE station (ledger INTEGER NOT NULL, cursor INTEGER NOT NULL);

              -- The journal has all totals from `restated` on.
              CREATE TABLE channels (
                channel INTEGER PRIMARY KEY, server TEXT NOT NULL, name TEXT NOT NULL,
                heard_ms INTEGER NOT NULL, on_air INTEGER NOT NULL,
                pending_day INTEGER NOT NULL, restated INTEGER NOT NULL);

              -- `stated` is 0 while the journal lacks the row's latest change.
              CREATE TABLE streams (
                channel INTEGER NOT NULL, epoch INTEGER NOT NULL,
                first INTEGER NOT NULL, next INTEGER NOT NULL, counted BLOB NOT NULL,
                stated INTEGER NOT NULL, PRIMARY KEY (channel, epoch)) WITHOUT ROWID;
              CREATE TABLE days (
                channel INTEGER NOT NULL, day INTEGER NOT NULL, totals BLOB NOT NULL,
                stated INTEGER NOT NULL, PRIMARY KEY (channel, day)) WITHOUT ROWID;
              CREATE INDEX unstated ON days (channel) WHERE stated = 0;

              -- How the lost and filtered files were counted, since they may yet be delivered.
              CREATE TABLE revisable (
                id INTEGER PRIMARY KEY, channel INTEGER NOT NULL, epoch INTEGER NOT NULL,
                outcome INTEGER NOT NULL, day INTEGER NOT NULL, files BLOB NOT NULL);

              CREATE TABLE pages (
                serial INTEGER PRIMARY KEY, channel INTEGER NOT NULL,
                position INTEGER NOT NULL, previous INTEGER NOT NULL, bytes BLOB NOT NULL,
                UNIQUE (channel, position));
              """));

  private ReceiptSchema() {}

  static Path fileIn(Path stateDirectory) {
    return stateDirectory.resolve("receipts.db");
  }

  static byte[] encode(Ranges ranges) {
    WireWriter writer = new WireWriter();
    long before = 0;
    for (long edge : ranges.edges()) {
      writer.number(edge - before);
      before = edge;
    }
    return writer.toBytes();
  }

  static Ranges ranges(byte[] bytes) throws SQLException {
    Ranges ranges = new Ranges();
    try {
      long end = 0;
      for (WireReader reader = new WireReader(bytes); reader.hasMore(); ) {
        long start = end + reader.number();
        end = start + reader.number();
        ranges.add(start, end);
      }
    } catch (WireException e) {
      throw new SQLException("stored numbers are damaged", e);
    }
    return ranges;
  }

  static DayTotals totals(byte[] bytes) throws SQLException {
    try {
      return DayTotals.decode(bytes);
    } catch (WireException e) {
      throw new SQLException("a day's totals are damaged", e);
    }
  }
}
