package org.evencast.server.receipts;

import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.evencast.common.db.Sql;
import org.evencast.common.util.Ranges;
import org.evencast.server.store.Catalogue;
import org.evencast.wire.WireException;
import org.evencast.wire.receipts.DayTotals;
import org.evencast.wire.receipts.FileOutcome;

/**
 * One station's daily totals on one channel, as the server knows them. They are the station's own,
 * and the files that those do not cover count as unknown.
 *
 * @param days by their numbers since 1970
 */
public record StationDays(
    String station, String server, String channel, SortedMap<Long, DayTotals> days) {
  private record ChannelRow(long key, String server, String name) {}

  /** A station's totals count these files of a stream. */
  private record Counted(long epoch, long from, long to) {}

  /**
   * Those of every station that has reported or is expected, from the first day to the last.
   *
   * @param expected by a channel's name, the stations that it should have
   */
  public static List<StationDays> read(
      Catalogue catalogue, Map<String, Set<String>> expected, long firstDay, long lastDay)
      throws IOException {
    List<StationDays> all = new ArrayList<>();
    if (!catalogue.hasReceipts()) {
      return all;
    }
    Map<Long, List<StoredAccount>> byChannel =
        StoredAccount.all(catalogue).stream()
            .collect(Collectors.groupingBy(StoredAccount::channel));
    for (ChannelRow channel :
        catalogue.read(
            sql ->
                sql.query(
                    "SELECT id, server, name FROM channels",
                    row -> new ChannelRow(row.getLong(1), row.getString(2), row.getString(3))))) {
      List<StoredAccount> accounts = byChannel.getOrDefault(channel.key, List.of());
      List<SentDays.Stretch> sent = catalogue.read(new SentDays(channel.key)::read);
      Map<String, List<StoredAccount>> byName =
          accounts.stream()
              .collect(
                  Collectors.groupingBy(StoredAccount::name, TreeMap::new, Collectors.toList()));
      for (String name : expected.getOrDefault(channel.name, Set.of())) {
        if (!byName.containsKey(name) && StoredAccount.named(accounts, name).isEmpty()) {
          byName.put(name, List.of());
        }
      }
      for (Map.Entry<String, List<StoredAccount>> station : byName.entrySet()) {
        SortedMap<Long, DayTotals> days =
            catalogue.read(sql -> daysOf(sql, station.getValue(), sent, firstDay, lastDay));
        all.add(new StationDays(station.getKey(), channel.server, channel.name, days));
      }
    }
    return all;
  }

  /** A station has several accounts if its state was wiped. */
  private static SortedMap<Long, DayTotals> daysOf(
      Sql sql,
      List<StoredAccount> accounts,
      List<SentDays.Stretch> sent,
      long firstDay,
      long lastDay)
      throws SQLException {
    SortedMap<Long, DayTotals> days = new TreeMap<>();
    Ranges covered = new Ranges();
    long joined = accounts.isEmpty() ? 0 : Long.MAX_VALUE;
    for (StoredAccount account : accounts) {
      for (Map.Entry<Long, byte[]> day :
          sql.query(
              "SELECT day, totals FROM receipt_days WHERE account = ? AND day BETWEEN ? AND ?",
              row -> Map.entry(row.getLong(1), row.getBytes(2)),
              account.id(),
              firstDay,
              lastDay)) {
        days.computeIfAbsent(day.getKey(), unused -> new DayTotals())
            .add(decode(day.getValue(), account));
      }
      Map<Long, Counted> streams =
          sql
              .query(
                  "SELECT epoch, first_file, next_file FROM receipt_streams WHERE account = ?",
                  row -> new Counted(row.getLong(1), row.getLong(2), row.getLong(3)),
                  account.id())
              .stream()
              .collect(Collectors.toMap(Counted::epoch, stream -> stream));
      long first = Long.MAX_VALUE;
      for (SentDays.Stretch stretch : sent) {
        Counted stream = streams.get(stretch.epoch());
        if (stream != null) {
          covered.add(Math.max(stream.from, stretch.first()), Math.min(stream.to, stretch.end()));
          first = Math.min(first, stream.from);
        }
      }
      // Without receipts, a station answers for the whole day on which it was first heard.
      joined =
          Math.min(joined, first != Long.MAX_VALUE ? first : startOfDay(sent, account.firstFile()));
    }
    for (SentDays.Stretch stretch : sent) {
      long unknown = covered.absent(Math.max(joined, stretch.first()), stretch.end()).count();
      if (unknown > 0 && stretch.day() >= firstDay && stretch.day() <= lastDay) {
        days.computeIfAbsent(stretch.day(), unused -> new DayTotals())
            .count(FileOutcome.UNKNOWN, unknown);
      }
    }
    return days;
  }

  private static long startOfDay(List<SentDays.Stretch> sent, long file) {
    return sent.stream()
        .mapToLong(SentDays.Stretch::first)
        .filter(first -> first <= file)
        .max()
        .orElse(0);
  }

  private static DayTotals decode(byte[] totals, StoredAccount account) throws SQLException {
    try {
      return DayTotals.decode(totals);
    } catch (WireException e) {
      throw new SQLException("the totals of station " + account.name() + " are damaged", e);
    }
  }
}
