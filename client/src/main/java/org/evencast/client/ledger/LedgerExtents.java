package org.evencast.client.ledger;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.evencast.common.db.DatabaseReader;
import org.evencast.common.util.Ranges;
import org.evencast.wire.StreamId;

/** Reads which files a ledger has heard of, and which of those still have rows. */
public final class LedgerExtents implements AutoCloseable {
  private static final int PAGE = 4096;

  /** The stream's files from {@code firstFile} to before {@code nextFile} are on its account. */
  public record Extent(long key, StreamId stream, long firstFile, long nextFile) {}

  private final DatabaseReader reader;

  public LedgerExtents(Path stateDirectory) throws IOException {
    reader = DatabaseReader.open(LedgerSchema.fileIn(stateDirectory), LedgerSchema.SCHEMA);
  }

  public List<Extent> all() throws IOException {
    return reader.read(
        sql ->
            sql.query(
                "SELECT key, server, channel, epoch, start_file, next_file FROM streams",
                row ->
                    new Extent(
                        row.getLong(1),
                        new StreamId(row.getString(2), row.getString(3), row.getLong(4)),
                        row.getLong(5),
                        row.getLong(6))));
  }

  /** Those of a stream's files whose rows have been pruned. */
  public Ranges withoutRows(Extent stream, Ranges files) throws IOException {
    Ranges left = files.copy();
    // A gap that is cut in two meanwhile is passed whole, so none of its files seems to be gone.
    for (long next = files.next(0); next != Ranges.NONE; ) {
      long from = next;
      List<long[]> rows =
          reader.read(
              sql ->
                  sql.query(
                      """
                      SELECT file, file + count FROM files WHERE stream = ?1
                      AND file >= coalesce((SELECT max(file) FROM files WHERE stream = ?1 AND file <= ?2), ?2)
                      ORDER BY file LIMIT ?3
                      """,
                      row -> new long[] {row.getLong(1), row.getLong(2)},
                      stream.key,
                      from,
                      PAGE));
      rows.forEach(row -> left.remove(row[0], row[1]));
      next = rows.size() < PAGE ? Ranges.NONE : files.next(rows.get(PAGE - 1)[1]);
    }
    return left;
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }
}
