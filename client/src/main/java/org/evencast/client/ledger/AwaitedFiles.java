package org.evencast.client.ledger;

import static org.evencast.client.ledger.LedgerSchema.AWAITED;

import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import org.evencast.common.util.Ranges;
import org.evencast.wire.Position;
import org.evencast.wire.Status;

/** Moves a stream's pending rows between multicast and catch-up, and from there to lost. */
final class AwaitedFiles {
  private static final String IN_STATE =
      AWAITED + " AND stream = ? AND state = ? AND end_object > ? ";

  private static final String WRITTEN_OFF =
      "cause = ? AND "
          + FileState.sqlWhere(state -> state == FileState.LOST || state == FileState.HELD);

  private static final int AWAITED_ROWS = 8192;

  @FunctionalInterface
  private interface RowChange {
    /** Must take the row out of its state. */
    void apply(LedgerRow row) throws SQLException;
  }

  private final LedgerChange change;
  private final long stream;
  private final boolean catchUp;

  /** With {@code catchUp}, what multicast gives up is not lost while the server retains it. */
  AwaitedFiles(LedgerChange change, long stream, boolean catchUp) {
    this.change = change;
    this.stream = stream;
    this.catchUp = catchUp;
  }

  /**
   * Multicast has given up the objects. A gap that also holds other objects, and cannot be split,
   * stays pending and notes the cause for later.
   */
  void gaveUp(long from, long to, String cause) throws SQLException {
    change.sql.update("UPDATE streams SET cause = ? WHERE key = ?", cause, stream);
    for (long edge : new long[] {from, to}) {
      for (LedgerRow gap : splitAt(FileState.RECEIVING, edge)) {
        change.put(gap.in(FileState.RECEIVING, cause));
      }
    }
    each(FileState.RECEIVING, from, to, row -> giveUp(row, cause));
  }

  /** Adds rows for what a status tells of, and gives up what lies before {@code floor}. */
  void advanced(Status status, long floor) throws SQLException {
    StreamTiling tiling = new StreamTiling(change, stream);
    Position retained = status.retained();
    tiling.extend(retained, status.passed(), status.next());
    change.sql.update(
        "UPDATE streams SET floor = ?, retained = ? WHERE key = ?",
        floor,
        retained.object(),
        stream);
    tiling.splitAwaited(StreamTiling.Edge.between(retained));
    if (status.lineage().replaced()) {
      endAt(status.next());
    }
    giveUpWithin(Ranges.of(0, floor));
    abandon(FileState.FETCHING, 0, retained.object(), CauseTexts.RETENTION_PASSED);
  }

  /**
   * Multicast waits for none of these. A row with no cause of its own takes the stream's latest.
   */
  void giveUpWithin(Ranges objects) throws SQLException {
    String latest =
        change
            .sql
            .queryOne("SELECT cause FROM streams WHERE key = ?", row -> row.getString(1), stream)
            .orElse(CauseTexts.PACKET_LOSS);
    for (int run = 0; run < objects.runs(); run++) {
      each(
          FileState.RECEIVING,
          objects.start(run),
          objects.end(run),
          row -> giveUp(row, Objects.requireNonNullElse(row.cause(), latest)));
    }
  }

  /** Multicast brings no more of the stream. */
  void ended() throws SQLException {
    each(
        FileState.RECEIVING,
        0,
        Long.MAX_VALUE,
        row -> giveUp(row, Objects.requireNonNullElse(row.cause(), CauseTexts.STREAM_ENDED)));
    long successors =
        change.sql.queryLong(
            """
            SELECT count(*) FROM streams AS this JOIN streams AS other USING (server, channel)
            WHERE this.key = ? AND other.epoch > this.epoch
            """,
            stream);
    if (successors > 0) {
      writeOff();
    }
  }

  /** Nothing more of the stream will come, by any way. */
  void writeOff() throws SQLException {
    writeOff(CauseTexts.STREAM_ENDED);
  }

  void writeOff(String cause) throws SQLException {
    abandon(FileState.RECEIVING, 0, Long.MAX_VALUE, cause);
    abandon(FileState.FETCHING, 0, Long.MAX_VALUE, cause);
    change.abandonObjects(stream, 0, Long.MAX_VALUE);
    change.sql.update("UPDATE streams SET retained = next_object WHERE key = ?", stream);
    change.sendTimes.keepOnlyLast(stream);
  }

  /** The stream ends here for its server, which has forgotten whatever it once sent beyond. */
  void endAt(Position end) throws SQLException {
    StreamTiling tiling = new StreamTiling(change, stream);
    tiling.extend(end);
    tiling.splitAwaited(StreamTiling.Edge.between(end));
    abandon(FileState.RECEIVING, end.object(), Long.MAX_VALUE, CauseTexts.WENT_BACK);
    abandon(FileState.FETCHING, end.object(), Long.MAX_VALUE, CauseTexts.WENT_BACK);
  }

  /**
   * The objects that multicast awaits, or would await again after {@link #revive}. A file that was
   * covered while its server was silent is still asked for, so that its hash has the last word.
   */
  Ranges wanted() throws SQLException {
    Ranges objects = objects(FileState.RECEIVING, 0, Integer.MAX_VALUE);
    return addObjects(
        objects,
        " WHERE stream = ? AND (" + WRITTEN_OFF + " OR cause = ?)",
        stream,
        CauseTexts.STREAM_ENDED,
        CauseTexts.COVERED_SILENT);
  }

  /** Waits again for what was lost when the stream seemed to end, as while a spare stood in. */
  void revive() throws SQLException {
    if (change.sql.update(
            "UPDATE files SET state = ?, cause = NULL WHERE stream = ? AND " + WRITTEN_OFF,
            FileState.RECEIVING.code(),
            stream,
            CauseTexts.STREAM_ENDED)
        > 0) {
      change.sql.update(
          "UPDATE streams SET floor = 0, retained = 0, cause = NULL WHERE key = ?", stream);
    }
  }

  /** Loses the rows in this state that hold the objects. */
  void abandon(FileState state, long from, long to, String cause) throws SQLException {
    splitAt(state, from);
    splitAt(state, to);
    each(state, from, to, row -> change.abandon(row, cause));
  }

  /** Hands rows from catch-up back to multicast, which waits for these objects again. */
  void wantAgain(long from, long to) throws SQLException {
    change.sql.update("UPDATE streams SET floor = min(floor, ?) WHERE key = ?", from, stream);
    each(FileState.FETCHING, from, to, row -> change.put(row.in(FileState.RECEIVING, row.cause())));
  }

  /** Takes back a row whose verified copy is gone. */
  void awaitAgain(LedgerRow row, String cause) throws SQLException {
    if (row.endObject() > change.sql.queryLong("SELECT floor FROM streams WHERE key = ?", stream)) {
      change.put(row.in(FileState.RECEIVING, cause));
    } else {
      giveUp(row, cause);
    }
  }

  /** The objects of the first {@code rows} rows in the state that end after {@code after}. */
  Ranges objects(FileState state, long after, int rows) throws SQLException {
    String clauses = IN_STATE + "ORDER BY end_object LIMIT ?";
    return addObjects(new Ranges(), clauses, stream, state.code(), after, rows);
  }

  /** What multicast or catch-up awaits. Past a page of rows, every later object is taken to be. */
  Ranges awaited() throws SQLException {
    Ranges all = Ranges.of(new StreamTiling(change, stream).frontier().object(), Long.MAX_VALUE);
    for (FileState state : List.of(FileState.RECEIVING, FileState.FETCHING)) {
      addObjects(
          all, IN_STATE + "ORDER BY end_object LIMIT ?", stream, state.code(), 0, AWAITED_ROWS);
      change
          .sql
          .queryOne(
              "SELECT object FROM files" + IN_STATE + "ORDER BY end_object LIMIT 1 OFFSET ?",
              row -> row.getLong(1),
              stream,
              state.code(),
              0,
              AWAITED_ROWS)
          .ifPresent(beyond -> all.add(beyond, Long.MAX_VALUE));
    }
    return all;
  }

  private Ranges addObjects(Ranges objects, String clauses, Object... arguments)
      throws SQLException {
    String query = "SELECT object, end_object FROM files" + clauses;
    for (long[] range :
        change.sql.query(query, row -> new long[] {row.getLong(1), row.getLong(2)}, arguments)) {
      objects.add(range[0], range[1]);
    }
    return objects;
  }

  private void giveUp(LedgerRow row, String cause) throws SQLException {
    if (!catchUp) {
      change.lose(row, cause);
    } else if (row.endObject()
        > change.sql.queryLong("SELECT retained FROM streams WHERE key = ?", stream)) {
      change.put(row.in(FileState.FETCHING, cause));
    } else {
      change.abandon(row, CauseTexts.RETENTION_PASSED);
    }
  }

  /**
   * Splits the gap across the start of an object, which is possible if each of its objects holds
   * one file.
   *
   * @return the gap, if it could not be split
   */
  private List<LedgerRow> splitAt(FileState state, long object) throws SQLException {
    for (LedgerRow gap :
        change.rows(IN_STATE + "ORDER BY end_object LIMIT 1", stream, state.code(), object)) {
      if (gap.object() < object) {
        if (gap.count() != gap.endObject() - gap.object()) {
          return List.of(gap);
        }
        Position edge = new Position(object, gap.file() + object - gap.object());
        new StreamTiling(change, stream).splitAwaited(StreamTiling.Edge.between(edge));
      }
    }
    return List.of();
  }

  /** Moves each row in the state that lies wholly within the objects. */
  private void each(FileState state, long from, long to, RowChange rowChange) throws SQLException {
    while (true) {
      List<LedgerRow> rows =
          change.rows(
              IN_STATE + "AND object >= ? AND end_object <= ? ORDER BY end_object LIMIT ?",
              stream,
              state.code(),
              from,
              from,
              to,
              LedgerChange.PAGE);
      for (LedgerRow row : rows) {
        rowChange.apply(row);
      }
      if (rows.size() < LedgerChange.PAGE) {
        return;
      }
      LedgerPruner.keepRoom(change);
    }
  }
}
