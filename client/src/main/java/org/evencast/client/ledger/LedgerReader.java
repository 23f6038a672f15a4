package org.evencast.client.ledger;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.evencast.common.db.DatabaseReader;
import org.evencast.wire.StreamId;
import org.jspecify.annotations.Nullable;

/**
 * Reads a ledger from any process, whether or not its daemon runs. Each query is short, so a slow
 * caller never holds the daemon up.
 */
public final class LedgerReader implements AutoCloseable {
  private static final int PAGE = 1000;

  /**
   * Files whose rows were pruned.
   *
   * @param stream null for the streams that were dropped altogether
   */
  public record Total(@Nullable StreamId stream, FileState state, long files, long bytes) {}

  /**
   * A part of the feed.
   *
   * @param pruned events up to this cursor are gone
   * @param last the highest cursor so far
   */
  public record Page(List<LedgerRow> rows, Map<Long, StreamId> streams, long pruned, long last) {}

  private final DatabaseReader reader;

  private LedgerReader(DatabaseReader reader) {
    this.reader = reader;
  }

  /** Opens the ledger in a client's state directory, or says to the operator why it cannot. */
  public static LedgerReader open(Path stateDirectory) throws IOException {
    return new LedgerReader(
        DatabaseReader.open(LedgerSchema.fileIn(stateDirectory), LedgerSchema.SCHEMA));
  }

  /** Visits each file that has a row once, by stream and number, as it stands at that moment. */
  public void forEach(BiConsumer<StreamId, LedgerRow> visitor) throws IOException {
    for (Map.Entry<Long, StreamId> stream : reader.read(LedgerSchema::streams).entrySet()) {
      for (List<LedgerRow> rows = rowsFrom(stream.getKey(), LedgerRow.BEFORE_ALL);
          !rows.isEmpty();
          rows = rowsFrom(stream.getKey(), Math.max(0, rows.get(rows.size() - 1).endFile()))) {
        rows.forEach(row -> visitor.accept(stream.getValue(), row));
      }
    }
  }

  /** The next settled rows after {@code cursor}, in the order in which they were settled. */
  public Page eventsAfter(long cursor) throws IOException {
    return reader.read(
        sql ->
            new Page(
                LedgerRow.select(
                    sql,
                    LedgerSchema.SETTLED + " AND cursor > ? ORDER BY cursor LIMIT ?",
                    cursor,
                    PAGE),
                LedgerSchema.streams(sql),
                sql.queryLong("SELECT pruned FROM station"),
                sql.queryLong("SELECT cursor FROM station")));
  }

  public List<Total> prunedTotals() throws IOException {
    return reader.read(
        sql -> {
          Map<Long, StreamId> streams = LedgerSchema.streams(sql);
          return sql.query(
              "SELECT stream, state, files, bytes FROM totals",
              row ->
                  new Total(
                      streams.get(row.getLong(1)),
                      FileState.of(row.getInt(2)),
                      row.getLong(3),
                      row.getLong(4)));
        });
  }

  public long stationId() throws IOException {
    return reader.read(sql -> sql.queryLong("SELECT id FROM station"));
  }

  /**
   * For each stream, by its key: the first object that the server retained when it was last heard.
   */
  public Map<Long, Long> retained() throws IOException {
    String query = "SELECT key, retained FROM streams";
    return reader
        .read(sql -> sql.query(query, row -> Map.entry(row.getLong(1), row.getLong(2))))
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  /** When this ledger took the place of a damaged one, in milliseconds since 1970; or 0. */
  public long rebuiltMs() throws IOException {
    return reader.read(sql -> sql.queryLong("SELECT rebuilt_ms FROM station"));
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }

  private List<LedgerRow> rowsFrom(long stream, long file) throws IOException {
    return reader.read(
        sql ->
            LedgerRow.select(
                sql, "WHERE stream = ? AND file >= ? ORDER BY file LIMIT ?", stream, file, PAGE));
  }
}
