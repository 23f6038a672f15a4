package org.evencast.client.ledger;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.evencast.common.db.Database;
import org.evencast.common.db.DatabaseReader;
import org.evencast.common.db.Sql;
import org.evencast.common.status.FileSearch;
import org.evencast.common.status.FileSearch.Sent;
import org.evencast.common.status.Query;
import org.evencast.wire.StreamId;

/** The status page's questions to the ledger. Each reads in short steps, and for a limited time. */
public final class LedgerSearch implements AutoCloseable {
  /** The states that users know. */
  public static final List<String> STATES =
      Stream.of(FileState.values()).map(FileState::word).distinct().toList();

  private static final int PAGE = 2000;

  /** The settled rows of one {@link Step}. */
  private static final String STEP = LedgerSchema.SETTLED + " AND cursor >= ?1 AND cursor < ?2";

  /** {@link LedgerRow#sent} in SQL, given the column of the estimate. */
  private static final String SENT =
      "iif(queued_us != 0, (queued_us - ahead_us) / 1000, coalesce(nullif(%s, 0), time_ms))";

  private static final String FIRST_SENT = SENT.formatted("sent_first_ms");
  private static final String LAST_SENT = SENT.formatted("sent_last_ms");

  /** Reads the rows whose cursors run from {@code start} to before {@code end}. */
  @FunctionalInterface
  private interface Step {
    void read(Sql sql, long start, long end) throws SQLException;
  }

  /**
   * The files that were lost for one reason.
   *
   * @param latestMs when the last of them was given up
   */
  public record Loss(String cause, long files, long latestMs, Sent sent) {
    private Loss and(Loss other) {
      return new Loss(
          cause, files + other.files, Math.max(latestMs, other.latestMs), sent.and(other.sent));
    }
  }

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

  /**
   * Lists the matches that were sent last, and counts all. Rows that were settled last are read
   * first.
   */
  public FileSearch.Result search(FileSearch search) throws IOException {
    search.sortBySendTime();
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
                  row.timeMs(),
                  sentOf(row)));
        };
    boolean pendingOnly = search.state().equals(FileState.RECEIVING.word());
    if (pendingOnly || search.state().isEmpty()) {
      searchPending(search, offer);
    }
    if (!pendingOnly && search.wantsMore()) {
      walkBack(
          (sql, start, end) -> searchSettled(sql, start, end, search, offer), search::wantsMore);
    }
    return search.result();
  }

  public Losses losses() throws IOException {
    Map<String, Loss> causes = new HashMap<>();
    // A search that is offered no files ends only at its time limit.
    FileSearch limit = new FileSearch(new Query(Map.of()), STATES);
    String lost =
        STEP
            + " AND "
            + FileState.sqlWhere(state -> state == FileState.LOST || state == FileState.UNKNOWN);
    boolean whole =
        walkBack(
            (sql, start, end) -> {
              for (LedgerRow row : LedgerRow.select(sql, lost, start, end)) {
                String cause = requireNonNullElse(row.cause(), "unknown");
                causes.merge(
                    cause, new Loss(cause, row.count(), row.timeMs(), sentOf(row)), Loss::and);
              }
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

  /** Most rows are too old to be listed. SQLite counts those many times faster than Java would. */
  private static void searchSettled(
      Sql sql, long start, long end, FileSearch search, Consumer<LedgerRow> offer)
      throws SQLException {
    // SQLite knows the case of ASCII letters only, so for other text each row is offered.
    boolean ascii = US_ASCII.newEncoder().canEncode(search.text());
    String matching =
        STEP
            + " AND (?3 = '' OR instr(lower(name), ?3) > 0)"
            + " AND (?4 = '' OR stream IN (SELECT key FROM streams WHERE channel = ?4)) AND "
            + FileState.sqlWhere(
                state -> search.state().isEmpty() || state.word().equals(search.state()));
    Object[] arguments = {
      start,
      end,
      ascii ? search.text() : "",
      search.channel(),
      ascii ? search.listsAfterMs() : Long.MIN_VALUE
    };
    LedgerRow.select(sql, matching + " AND " + LAST_SENT + " > ?5 ORDER BY cursor DESC", arguments)
        .forEach(offer);
    sql.queryOne(
            "SELECT sum(count), min(%s), max(%s), max(queued_us = 0) FROM files%s AND %2$s <= ?5 HAVING count(*) > 0"
                .formatted(FIRST_SENT, LAST_SENT, matching),
            row ->
                Map.entry(
                    row.getLong(1), new Sent(row.getLong(2), row.getLong(3), row.getBoolean(4))),
            arguments)
        .ifPresent(older -> search.count(older.getKey(), older.getValue()));
  }

  private static Sent sentOf(LedgerRow row) {
    SendSpan span = row.sent();
    return new Sent(span.firstMs(), span.lastMs(), span.estimated());
  }

  /** Goes through the settled rows from the latest. Returns whether it came to the oldest. */
  private boolean walkBack(Step step, BooleanSupplier goOn) throws IOException {
    String stepStart =
        "SELECT cursor FROM files"
            + LedgerSchema.SETTLED
            + " AND cursor < ? ORDER BY cursor DESC LIMIT 1 OFFSET ?";
    long before = Long.MAX_VALUE;
    do {
      long end = before;
      before =
          reader.read(
              sql -> {
                long start = sql.queryOne(stepStart, row -> row.getLong(1), end, PAGE).orElse(-1L);
                step.read(sql, start, end);
                return start;
              });
    } while (before >= 0 && goOn.getAsBoolean());
    return before < 0;
  }
}
