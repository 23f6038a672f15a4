package org.evencast.client.receipts;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.evencast.common.db.Sql;
import org.evencast.common.db.Work;
import org.evencast.common.util.Ranges;
import org.evencast.wire.receipts.FileOutcome;

/**
 * Remembers how lost and filtered files were counted, so that the count can be taken back if one
 * arrives after all. Beyond its limit it forgets the oldest, which then stay as they were counted.
 */
final class RevisableFiles {
  /** Twice the rows of a ledger of the default size, in a few megabytes. */
  private static final int MOST_RUNS = 200_000;

  /** A group is stored whole with each change. */
  private static final int GROUP_RUNS = 256;

  /** What a group takes beside its runs, counted in runs. */
  private static final int GROUP_WEIGHT = 8;

  /** Files that were counted under this outcome on this day. */
  record Counted(FileOutcome outcome, long day, Ranges files) {}

  private record Stream(long channel, long epoch) {}

  /** Its id alone tells it from the others, since {@link Ranges} are not compared by value. */
  private record Group(long id, Stream stream, FileOutcome outcome, long day, Ranges files) {}

  private final Set<Group> oldestFirst = new LinkedHashSet<>();
  private final Map<Stream, List<Group>> byStream = new HashMap<>();
  private final Set<Group> changed = new LinkedHashSet<>();
  private long lastId;
  private long weight;

  static RevisableFiles load(Sql sql) throws SQLException {
    RevisableFiles all = new RevisableFiles();
    sql.query(
            "SELECT id, channel, epoch, outcome, day, files FROM revisable ORDER BY id",
            row ->
                new Group(
                    row.getLong(1),
                    new Stream(row.getLong(2), row.getLong(3)),
                    FileOutcome.of(row.getInt(4)),
                    row.getLong(5),
                    ReceiptSchema.ranges(row.getBytes(6))))
        .forEach(all::hold);
    return all;
  }

  void add(long channel, long epoch, FileOutcome outcome, long day, long from, long to) {
    Stream stream = new Stream(channel, epoch);
    List<Group> groups = byStream.getOrDefault(stream, List.of());
    Group group =
        groups
            .subList(Math.max(0, groups.size() - FileOutcome.values().length), groups.size())
            .stream()
            .filter(
                open ->
                    open.outcome == outcome && open.day == day && open.files.runs() < GROUP_RUNS)
            .findFirst()
            .orElse(null);
    if (group == null) {
      group = hold(new Group(lastId + 1, stream, outcome, day, new Ranges()));
    }
    weight -= group.files.runs();
    group.files.add(from, to);
    weight += group.files.runs();
    changed.add(group);

    while (weight > MOST_RUNS) {
      drop(oldestFirst.iterator().next());
    }
  }

  /** Takes out those of the files that were counted under another outcome than this. */
  List<Counted> takeOtherThan(FileOutcome outcome, long channel, long epoch, long from, long to) {
    List<Counted> taken = new ArrayList<>();
    List<Group> emptied = new ArrayList<>();
    for (Group group : byStream.getOrDefault(new Stream(channel, epoch), List.of())) {
      if (group.outcome != outcome && group.files.next(from) < to) {
        taken.add(new Counted(group.outcome, group.day, group.files.within(from, to)));
        weight -= group.files.runs();
        group.files.remove(from, to);
        weight += group.files.runs();
        changed.add(group);
        if (group.files.isEmpty()) {
          emptied.add(group);
        }
      }
    }
    emptied.forEach(this::drop);
    return taken;
  }

  void forget(long channel, long epoch) {
    List.copyOf(byStream.getOrDefault(new Stream(channel, epoch), List.of())).forEach(this::drop);
  }

  /** Adds the statements that store what has changed since the last call. */
  void store(List<Work<Integer>> writes) {
    for (Group group : changed) {
      byte[] files = ReceiptSchema.encode(group.files);
      writes.add(
          oldestFirst.contains(group)
              ? sql ->
                  sql.update(
                      "INSERT OR REPLACE INTO revisable VALUES (?, ?, ?, ?, ?, ?)",
                      group.id,
                      group.stream.channel,
                      group.stream.epoch,
                      group.outcome.code,
                      group.day,
                      files)
              : sql -> sql.update("DELETE FROM revisable WHERE id = ?", group.id));
    }
    changed.clear();
  }

  private Group hold(Group group) {
    oldestFirst.add(group);
    byStream.computeIfAbsent(group.stream, stream -> new ArrayList<>()).add(group);
    lastId = group.id;
    weight += GROUP_WEIGHT + group.files.runs();
    return group;
  }

  private void drop(Group group) {
    oldestFirst.remove(group);
    byStream.computeIfPresent(
        group.stream, (stream, groups) -> groups.remove(group) && groups.isEmpty() ? null : groups);
    weight -= GROUP_WEIGHT + group.files.runs();
    changed.add(group);
  }
}
