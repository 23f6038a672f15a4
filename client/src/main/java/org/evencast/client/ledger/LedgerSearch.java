package org.evencast.client.ledger;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.evencast.common.db.Database;
import org.evencast.common.db.DatabaseReader;
import org.evencast.common.status.FileSearch;
import org.evencast.common.status.Query;
import org.evencast.wire.StreamId;

/** The status page's questions to the ledger. Each reads in short steps, and for a limited time. */
public final class LedgerSearch implements AutoCloseable {
  /** The states that users know. */
  public static final List<String> STATES =
      Stream.of(FileState.values()).map(FileState::word).distinct().toList();

  private static final int PAGE = 2000;

  /** The files that were lost for one reason. */
  public record Loss(String cause, long files, long latestMs) {}

  /**
   * The lost files that still have rows.
   *
   * @param timedOut whether older rows were left uncounted
   */
  public record Losses(List<Loss> causes, boolean timedOut) {}

  private final DatabaseReader reader;

  private LedgerSearch(DatabaseReader reader) {
    this.reader = reader;
  }

  public static LedgerSearch open(Path stateDirectory) throws IOException {
    return new LedgerSearch(
        DatabaseReader.open(LedgerSchema.fileIn(stateDirectory), LedgerSchema.SCHEMA));
  }

  /** What the database and its log take on the disk. */
  public static long diskBytes(Path stateDirectory) {
    return Database.diskBytes(LedgerSchema.fileIn(stateDirectory));
  }

  public long pendingFiles() throws IOException {
    return reader.read(
        sql -> sql.queryLong("SELECT coalesce(sum(count), 0) FROM files" + LedgerSchema.AWAITED));
  }

  /** Searches the pending files, then the settled ones from the latest. */
  public FileSearch.Result search(FileSearch search) throws IOException {
    Map<Long, StreamId> streams = reader.read(LedgerSchema::streams);
    Consumer<LedgerRow> offer =
        row -> {
          StreamId id = streams.get(row.stream());
          search.offer(
              new FileSearch.File(
                  id == null ? "" : id.channel(),
                  row.name(),
                  row.count(),
                  row.size(),
                  row.state().word(),
                  row.cause(),
                  row.timeMs()));
        };
    boolean pendingOnly = search.state().equals(FileState.RECEIVING.word());
    if (pendingOnly || search.state().isEmpty()) {
      searchPending(search, offer);
    }
    if (!pendingOnly && search.wantsMore()) {
      String filter =
          search.state().isEmpty()
              ? ""
              : " AND " + FileState.sqlWhere(state -> state.word().equals(search.state()));
      walkBack(filter, offer, search::wantsMore);
    }
    return search.result();
  }

  public Losses losses() throws IOException {
    Map<String, Loss> causes = new HashMap<>();
    // A search that is offered no files ends only at its time limit.
    FileSearch limit = new FileSearch(new Query(Map.of()), STATES);
    boolean whole =
        walkBack(
            " AND "
                + FileState.sqlWhere(
                    state -> state == FileState.LOST || state == FileState.UNKNOWN),
            row -> {
              String cause = requireNonNullElse(row.cause(), "unknown");
              causes.merge(
                  cause,
                  new Loss(cause, row.count(), row.timeMs()),
                  (a, b) -> new Loss(cause, a.files + b.files, Math.max(a.latestMs, b.latestMs)));
            },
            limit::wantsMore);
    return new Losses(
        causes.values().stream()
            .sorted(Comparator.comparingLong(Loss::latestMs).reversed())
            .toList(),
        !whole);
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }

  private void searchPending(FileSearch search, Consumer<LedgerRow> offer) throws IOException {
    List<LedgerRow> rows;
    int seen = 0;
    do {
      int offset = seen;
      rows =
          reader.read(
              sql ->
                  LedgerRow.select(sql, LedgerSchema.AWAITED + " LIMIT ? OFFSET ?", PAGE, offset));
      rows.forEach(offer);
      seen += PAGE;
    } while (rows.size() == PAGE && search.wantsMore());
  }

  /** Visits settled rows from the latest. Returns whether it came to the oldest. */
  private boolean walkBack(String filter, Consumer<LedgerRow> visitor, BooleanSupplier goOn)
      throws IOException {
    String feed = LedgerSchema.SETTLED + " AND cursor < ?";
    long before = Long.MAX_VALUE;
    do {
      long end = before;
      before =
          reader.read(
              sql -> {
                long start =
                    sql.queryOne(
                            "SELECT cursor FROM files "
                                + feed
                                + " ORDER BY cursor DESC LIMIT 1 OFFSET ?",
                            row -> row.getLong(1),
                            end,
                            PAGE)
                        .orElse(-1L);
                LedgerRow.select(
                        sql,
                        feed + " AND cursor >= ?" + filter + " ORDER BY cursor DESC",
                        end,
                        start)
                    .forEach(visitor);
                return start;
              });
    } while (before >= 0 && goOn.getAsBoolean());
    return before < 0;
  }
}
