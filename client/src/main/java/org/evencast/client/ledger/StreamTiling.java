package org.evencast.client.ledger;

import java.sql.SQLException;
import java.util.List;
import java.util.function.LongFunction;
import org.evencast.wire.Description;
import org.evencast.wire.FileList;
import org.evencast.wire.Position;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a stream's rows covering its file numbers exactly once, so that the states add up whatever
 * happens. News of later files adds a gap, and news of a name cuts that file out of its gap.
 */
final class StreamTiling {
  /**
   * The place before {@code file}.
   *
   * @param endBefore the object after that of the file before
   * @param startAfter the object of {@code file}
   */
  record Edge(long file, long endBefore, long startAfter) {
    static Edge between(Position objects) {
      return new Edge(objects.file(), objects.object(), objects.object());
    }

    static Edge inside(long object, long file) {
      return new Edge(file, object + 1, object);
    }
  }

  /** Writes the row of one file that was cut out. */
  @FunctionalInterface
  interface FileWriter {
    /**
     * {@code row} holds that file alone. Its other columns are those of the gap or row it was in.
     */
    void write(LedgerRow row) throws SQLException;
  }

  private final LedgerChange change;
  private final long stream;

  StreamTiling(LedgerChange change, long stream) {
    this.change = change;
    this.stream = stream;
  }

  Position frontier() throws SQLException {
    return change
        .sql
        .queryOne(
            "SELECT next_object, next_file FROM streams WHERE key = ?",
            row -> new Position(row.getLong(1), row.getLong(2)),
            stream)
        .orElseThrow(() -> new SQLException("the stream has been dropped"));
  }

  /** Adds a gap up to each of the positions that lies ahead. */
  void extend(Position... positions) throws SQLException {
    Position before = frontier();
    Position at = before;
    for (Position to : positions) {
      if (to.object() > at.object() && to.file() > at.file()) {
        change.put(LedgerRow.gap(stream, at, to, change.nowMs, change.lastCursor()));
        at = to;
      }
    }
    if (!at.equals(before)) {
      change.sql.update(
          "UPDATE streams SET next_object = ?, next_file = ? WHERE key = ?",
          at.object(),
          at.file(),
          stream);
    }
  }

  /** Names a file, or gives a bundle that is awaited a gap of its own. */
  void describe(Description description) throws SQLException {
    Edge from = Edge.between(description.position());
    Edge to = Edge.between(description.end());
    extend(description.position(), description.end());
    if (description.isBundle()) {
      splitAwaited(from);
      splitAwaited(to);
    } else {
      carve(
          from,
          to,
          file -> description.position().object(),
          row -> {
            LedgerRow named =
                row.named(
                    description.name(),
                    description.originalSize(),
                    description.queuedUs(),
                    description.aheadUs());
            name(row, named);
            new CoveredLosses(change).lacks(named, description.hash());
          });
    }
  }

  /** Names the files of a list, taking each run of consecutive files at once. */
  void list(List<FileList.Entry> entries) throws SQLException {
    int start = 0;
    for (int end = 1; end <= entries.size(); end++) {
      if (end == entries.size() || entries.get(end).file() != entries.get(end - 1).file() + 1) {
        listRun(entries.subList(start, end));
        start = end;
      }
    }
  }

  /**
   * Hands each file between the edges that the station lacks to {@code writer}, which must write
   * its row if that has no name yet. A covered file is among them, since it may prove to be another
   * version than the one that stands for it.
   */
  void carve(Edge from, Edge to, LongFunction<Long> objectOf, FileWriter writer)
      throws SQLException {
    LedgerRow head = gapAcross(from);
    if (head != null) {
      // Both parts may stay as rows, and no two settled rows may share a cursor.
      split(head, from, head.state().isSettled() ? change.nextCursor() : head.cursor());
    }
    LedgerRow tail = gapAcross(to);
    if (tail != null) {
      split(tail, to, tail.cursor());
    }
    for (LedgerRow row :
        change.rows(
            "WHERE stream = ? AND file >= ? AND file < ? ORDER BY file",
            stream,
            from.file,
            to.file)) {
      boolean lacking = row.state().lacksFile() || row.isCovered();
      for (long file = row.file(); file < row.endFile() && lacking; file++) {
        long object = objectOf.apply(file);
        writer.write(change.sendTimes.within(row, row.part(file, file + 1, object, object + 1)));
      }
    }
  }

  /** Cuts a pending gap in two at the edge, if one lies across it. */
  void splitAwaited(Edge edge) throws SQLException {
    LedgerRow gap = gapAcross(edge);
    if (gap != null && !gap.state().isSettled()) {
      split(gap, edge, gap.cursor());
    }
  }

  private void listRun(List<FileList.Entry> run) throws SQLException {
    FileList.Entry head = run.get(0);
    FileList.Entry tail = run.get(run.size() - 1);
    Position start = new Position(head.object(), head.file());
    Position end = new Position(tail.object() + 1, tail.file() + 1);
    if (tail.last()) {
      extend(end);
    }
    carve(
        head.first() ? Edge.between(start) : Edge.inside(head.object(), head.file()),
        tail.last() ? Edge.between(end) : Edge.inside(tail.object(), end.file()),
        file -> run.get((int) (file - head.file())).object(),
        row -> {
          if (row.isCovered()) {
            return;
          }
          FileList.Entry entry = run.get((int) (row.file() - head.file()));
          LedgerRow named = row.named(entry.name(), entry.size(), row.queuedUs(), row.aheadUs());
          if (entry.withdrawn()) {
            change.settle(named, FileState.WITHDRAWN, CauseTexts.WITHDRAWN);
          } else if (entry.expired()) {
            change.settle(named, FileState.EXPIRED, CauseTexts.EXPIRED);
          } else if (entry.unreadable() && row.state() != FileState.LOST) {
            change.abandon(named, CauseTexts.UNREADABLE);
          } else if (entry.unreadable() && !CauseTexts.UNREADABLE.equals(row.cause())) {
            change.put(
                named
                    .in(FileState.LOST, CauseTexts.UNREADABLE)
                    .stamped(row.timeMs(), change.nextCursor()));
            new CoveredLosses(change).lacks(named, null);
          } else if (row.name() == null) {
            name(row, named);
            new CoveredLosses(change).lacks(named, null);
          }
        });
  }

  /** A lost file that gains its name is an event, but no new loss. */
  private void name(LedgerRow row, LedgerRow named) throws SQLException {
    if (row.name() == null) {
      long cursor = row.state().isSettled() ? change.nextCursor() : row.cursor();
      change.put(named.stamped(row.timeMs(), cursor));
    }
  }

  private @Nullable LedgerRow gapAcross(Edge edge) throws SQLException {
    // Most edges have no gap across them, and then no row needs to be read.
    List<LedgerRow> found =
        change.rows(
            """
            WHERE stream = ?1 AND file + count > ?2
              AND file = (SELECT max(file) FROM files WHERE stream = ?1 AND file < ?2)
            """,
            stream,
            edge.file);
    return found.isEmpty() ? null : found.get(0);
  }

  private void split(LedgerRow gap, Edge edge, long laterCursor) throws SQLException {
    LedgerRow earlier = gap.part(gap.file(), edge.file, gap.object(), edge.endBefore);
    LedgerRow later = gap.part(edge.file, gap.endFile(), edge.startAfter, gap.endObject());
    change.put(change.sendTimes.within(gap, earlier));
    change.put(change.sendTimes.within(gap, later).stamped(gap.timeMs(), laterCursor));
  }
}
