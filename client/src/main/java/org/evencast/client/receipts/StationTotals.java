package org.evencast.client.receipts;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.evencast.common.db.Database;
import org.evencast.common.db.DatabaseReader;
import org.evencast.wire.StreamId;
import org.evencast.wire.receipts.DayTotals;

/**
 * A station's own totals for one channel, whether or not its daemon runs.
 *
 * @param days by their numbers since 1970
 */
public record StationTotals(String server, String channel, SortedMap<Long, DayTotals> days) {
  /** Those of every channel, from the first day to the last. */
  public static List<StationTotals> read(Path stateDirectory, long firstDay, long lastDay)
      throws IOException {
    List<StationTotals> all = new ArrayList<>();
    if (Files.isDirectory(stateDirectory)
        && !Database.exists(ReceiptSchema.fileIn(stateDirectory))) {
      throw new IOException(
          "There are no totals in "
              + stateDirectory
              + " yet; they begin when a station of this release first runs there");
    }
    try (DatabaseReader reader =
        DatabaseReader.open(ReceiptSchema.fileIn(stateDirectory), ReceiptSchema.SCHEMA)) {
      for (StreamId id :
          reader.read(
              sql ->
                  sql.query(
                      "SELECT server, name FROM channels ORDER BY name, server",
                      row -> new StreamId(row.getString(1), row.getString(2), 0)))) {
        SortedMap<Long, DayTotals> days = new TreeMap<>();
        reader
            .read(
                sql ->
                    sql.query(
                        "SELECT day, totals FROM days WHERE channel = ? AND day BETWEEN ? AND ?",
                        row -> Map.entry(row.getLong(1), ReceiptSchema.totals(row.getBytes(2))),
                        id.channelId(),
                        firstDay,
                        lastDay))
            .forEach(day -> days.put(day.getKey(), day.getValue()));
        all.add(new StationTotals(id.server(), id.channel(), days));
      }
    }
    return all;
  }
}
