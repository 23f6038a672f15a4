package org.evencast.client.receipts;

import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.evencast.common.db.Sql;
import org.evencast.common.db.Work;
import org.evencast.wire.WireException;
import org.evencast.wire.receipts.DayTotals;
import org.evencast.wire.receipts.JournalWriter;

/** One channel's daily totals, and which of them its journal and the database have yet to get. */
final class DayBook {
  private record Stored(long day, DayTotals totals, boolean stated) {}

  private final long channel;

  /** Encoded, since that takes a tenth of the memory. */
  private final TreeMap<Long, byte[]> resting = new TreeMap<>();

  /** Those that have changed since they were stored. */
  private final Map<Long, DayTotals> open = new TreeMap<>();

  private final Set<Long> unstated = new TreeSet<>();

  DayBook(long channel) {
    this.channel = channel;
  }

  void load(Sql sql) throws SQLException {
    for (Stored row :
        sql.query(
            "SELECT day, totals, stated FROM days WHERE channel = ?",
            row ->
                new Stored(
                    row.getLong(1), ReceiptSchema.totals(row.getBytes(2)), row.getBoolean(3)),
            channel)) {
      resting.put(row.day, row.totals.encode());
      if (!row.stated) {
        unstated.add(row.day);
      }
    }
  }

  /** The day's totals, which the caller is about to change. */
  DayTotals edit(long day) {
    unstated.add(day);
    return open.computeIfAbsent(day, this::read);
  }

  DayTotals peek(long day) {
    DayTotals changed = open.get(day);
    return changed != null ? changed : read(day);
  }

  /** The journal is to get every day once more. */
  void restate() {
    resting.keySet().forEach(this::edit);
  }

  void state(JournalWriter journal) {
    unstated.forEach(day -> journal.day(day, open.computeIfAbsent(day, this::read)));
    unstated.clear();
  }

  /** Adds the statements that store what has changed, and keeps the days nearest to today. */
  void store(List<Work<Integer>> writes, long today) {
    open.forEach(
        (day, totals) -> {
          byte[] bytes = totals.encode();
          boolean stated = !unstated.contains(day);
          resting.put(day, bytes);
          writes.add(
              sql ->
                  sql.update(
                      "INSERT OR REPLACE INTO days VALUES (?, ?, ?, ?)",
                      channel,
                      day,
                      bytes,
                      stated));
        });
    open.clear();

    // By their count and not their age, so that a wrong clock erases nothing.
    while (resting.size() > DayTotals.KEPT_DAYS) {
      long farthest =
          today - resting.firstKey() >= resting.lastKey() - today
              ? resting.firstKey()
              : resting.lastKey();
      resting.remove(farthest);
      unstated.remove(farthest);
      writes.add(
          sql -> sql.update("DELETE FROM days WHERE channel = ? AND day = ?", channel, farthest));
    }
  }

  private DayTotals read(long day) {
    byte[] bytes = resting.get(day);
    try {
      return bytes == null ? new DayTotals() : DayTotals.decode(bytes);
    } catch (WireException e) {
      throw new IllegalStateException("totals that were encoded here cannot be decoded", e);
    }
  }
}
