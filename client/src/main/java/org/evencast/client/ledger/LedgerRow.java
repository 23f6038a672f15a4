package org.evencast.client.ledger;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import org.evencast.common.db.Sql;
import org.evencast.wire.Position;
import org.jspecify.annotations.Nullable;

/**
 * One named file, or a gap of {@code count} files whose names are unknown.
 *
 * @param object the first of the objects that hold its files; each holds at least one
 * @param endObject the object after those
 * @param timeMs when it was first noticed or, once settled, when that happened
 * @param cursor its place in the feed once settled; until then, the feed's end when it was noticed
 * @param reported whether it has had its log line as lost
 * @param directory where it is published
 * @param path its key in the table of versions
 * @param aheadUs by how much {@code queuedUs} is ahead of the time of day
 * @param estimate of when it was sent, if it has no queue time. Readers want {@link #sent}
 */
public record LedgerRow(
    long stream,
    long file,
    long count,
    long object,
    long endObject,
    @Nullable String name,
    long size,
    long queuedUs,
    FileState state,
    @Nullable String cause,
    long timeMs,
    long cursor,
    boolean reported,
    @Nullable String directory,
    @Nullable Long path,
    long aheadUs,
    @Nullable SendSpan estimate) {

  /**
   * The number of a stream's {@link FileState#UNKNOWN} row, which comes before all of its files.
   */
  static final long BEFORE_ALL = -1;

  /** A ledger of release 1 lacks these columns until its daemon migrates it. */
  private static final int AHEAD_COLUMN = 16;

  private static final int SENT_FIRST_COLUMN = 17;
  private static final int SENT_LAST_COLUMN = 18;

  /** Files that have just been heard of. */
  static LedgerRow gap(long stream, Position from, Position to, long timeMs, long cursor) {
    return new LedgerRow(
        stream,
        from.file(),
        to.file() - from.file(),
        from.object(),
        to.object(),
        null,
        0,
        0,
        FileState.RECEIVING,
        null,
        timeMs,
        cursor,
        false,
        null,
        null,
        0,
        null);
  }

  public long endFile() {
    return file + count;
  }

  /**
   * When it was sent: its queue time if that has arrived, and else an estimate. Where the server's
   * clock is not known, as for a stock NORM sender, the estimate is {@link #timeMs}.
   */
  public SendSpan sent() {
    if (queuedUs != 0) {
      long queuedMs = (queuedUs - aheadUs) / 1000;
      return new SendSpan(queuedMs, queuedMs, false);
    }
    return estimate == null ? SendSpan.estimate(timeMs, timeMs) : estimate;
  }

  /** Whether it never arrived, and another feed's copy stands for it. */
  boolean isCovered() {
    return state == FileState.FILTERED
        && (CauseTexts.COVERED.equals(cause) || CauseTexts.COVERED_SILENT.equals(cause));
  }

  /** Orders the files of one path. A stock NORM sender gives no queue time. */
  long version() {
    return queuedUs != 0 ? queuedUs : file;
  }

  /** Some of its files. The part has at least one object, even if a sender's numbers say less. */
  LedgerRow part(long fromFile, long toFile, long fromObject, long toObject) {
    long end = Math.max(toObject, fromObject + 1);
    return new LedgerRow(
        stream,
        fromFile,
        toFile - fromFile,
        fromObject,
        end,
        name,
        size,
        queuedUs,
        state,
        cause,
        timeMs,
        cursor,
        reported,
        directory,
        path,
        aheadUs,
        estimate);
  }

  LedgerRow named(String newName, long newSize, long newQueuedUs, long newAheadUs) {
    return new LedgerRow(
        stream,
        file,
        count,
        object,
        endObject,
        newName,
        newSize,
        newQueuedUs,
        state,
        cause,
        timeMs,
        cursor,
        reported,
        directory,
        path,
        newAheadUs,
        newQueuedUs == 0 ? estimate : null);
  }

  LedgerRow in(FileState newState, @Nullable String newCause) {
    boolean lost = reported || newState == FileState.LOST;
    return new LedgerRow(
        stream, file, count, object, endObject, name, size, queuedUs, newState, newCause, timeMs,
        cursor, lost, directory, path, aheadUs, estimate);
  }

  LedgerRow stamped(long newTimeMs, long newCursor) {
    return new LedgerRow(
        stream, file, count, object, endObject, name, size, queuedUs, state, cause, newTimeMs,
        newCursor, reported, directory, path, aheadUs, estimate);
  }

  LedgerRow placed(@Nullable String newDirectory, @Nullable Long newPath) {
    return new LedgerRow(
        stream,
        file,
        count,
        object,
        endObject,
        name,
        size,
        queuedUs,
        state,
        cause,
        timeMs,
        cursor,
        reported,
        newDirectory,
        newPath,
        aheadUs,
        estimate);
  }

  LedgerRow estimated(@Nullable SendSpan newEstimate) {
    return new LedgerRow(
        stream,
        file,
        count,
        object,
        endObject,
        name,
        size,
        queuedUs,
        state,
        cause,
        timeMs,
        cursor,
        reported,
        directory,
        path,
        aheadUs,
        newEstimate);
  }

  @Nullable Object[] values() {
    return new @Nullable Object[] {
      stream,
      file,
      count,
      object,
      endObject,
      name,
      size,
      queuedUs,
      state.code(),
      cause,
      timeMs,
      cursor,
      reported,
      directory,
      path,
      aheadUs,
      estimate == null ? 0 : estimate.firstMs(),
      estimate == null ? 0 : estimate.lastMs()
    };
  }

  /** The rows that {@code clauses}, which follow the table's name, select. */
  static List<LedgerRow> select(Sql sql, String clauses, @Nullable Object... arguments)
      throws SQLException {
    return sql.query("SELECT * FROM files " + clauses, LedgerRow::read, arguments);
  }

  private static LedgerRow read(ResultSet row) throws SQLException {
    int columns = row.getMetaData().getColumnCount();
    long sentLastMs = columns < SENT_LAST_COLUMN ? 0 : row.getLong(SENT_LAST_COLUMN);
    return new LedgerRow(
        row.getLong(1),
        row.getLong(2),
        row.getLong(3),
        row.getLong(4),
        row.getLong(5),
        row.getString(6),
        row.getLong(7),
        row.getLong(8),
        FileState.of(row.getInt(9)),
        row.getString(10),
        row.getLong(11),
        row.getLong(12),
        row.getBoolean(13),
        row.getString(14),
        row.getObject(15) == null ? null : row.getLong(15),
        columns < AHEAD_COLUMN ? 0 : row.getLong(AHEAD_COLUMN),
        sentLastMs == 0 ? null : SendSpan.estimate(row.getLong(SENT_FIRST_COLUMN), sentLastMs));
  }
}
