package org.evencast.server.store;

import static org.evencast.server.store.StoreSchema.IS_DROPPED;
import static org.evencast.server.store.StoreSchema.IS_UNFINISHED;

import java.io.Closeable;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.evencast.common.db.DatabaseReader;
import org.evencast.common.db.DatabaseServer;
import org.evencast.common.db.Queries;
import org.evencast.common.db.ServerReader;
import org.evencast.common.db.Sql;
import org.evencast.common.db.Work;
import org.evencast.server.core.Outgoing;
import org.evencast.server.queue.ObjectRow;
import org.evencast.server.queue.ObjectStage;
import org.evencast.server.queue.QueueState;
import org.evencast.server.queue.Retention;
import org.evencast.server.queue.SealedObject;
import org.evencast.wire.Layout;
import org.evencast.wire.Position;
import org.evencast.wire.Sha256;

/** Looks objects up through a connection of its own, so it never waits for the state thread. */
public final class Catalogue implements Closeable {
  private static final List<ObjectStage> STAGES = List.of(ObjectStage.values());
  private static final int AHEAD_COLUMN = 21;
  private static final int EXPANDED_SIZE_COLUMN = 22;
  private static final int FIRST_ID_COLUMN = 23;

  private final Queries reader;

  /** A reader does not migrate the database, so an old one may lack some tables. */
  private final Predicate<String> hasTable;

  private Catalogue(Queries reader, Predicate<String> hasTable) {
    this.hasTable = hasTable;
    this.reader = reader;
  }

  /** Opens the database in a state directory, whether or not a daemon runs there. */
  public static Catalogue open(Path state) throws IOException {
    DatabaseReader reader =
        DatabaseReader.open(state.resolve(StoreSchema.FILE), StoreSchema.SCHEMA);
    try {
      return new Catalogue(
          reader,
          reader.read(sql -> sql.query("SELECT name FROM sqlite_master", row -> row.getString(1)))
              ::contains);
    } catch (IOException e) {
      reader.close();
      throw e;
    }
  }

  /** That of a cluster. */
  public static Catalogue on(DatabaseServer server) {
    return new Catalogue(new ServerReader(server), table -> true);
  }

  boolean listsDuplicates() {
    return hasTable.test("duplicates");
  }

  public boolean hasReceipts() {
    return hasTable.test("accounts");
  }

  public Optional<ObjectRow> byId(long id) throws IOException {
    return reader.read(sql -> rows(sql, "WHERE id = ?", id)).stream().findFirst();
  }

  /**
   * The first {@code most} objects of a channel that are numbered from {@code from} to before
   * {@code to}.
   */
  public List<ObjectRow> numbered(long channel, long from, long to, int most) throws IOException {
    return reader.read(sql -> numbered(sql, channel, from, to, most));
  }

  static List<ObjectRow> numbered(Sql sql, long channel, long from, long to, int most)
      throws SQLException {
    return rows(
        sql,
        "INDEXED BY numbered WHERE channel = ? AND number >= ? AND number < ? ORDER BY number LIMIT ?",
        channel,
        from,
        to,
        most);
  }

  /**
   * As {@link #numbered}, for those that are retained, and without the cost of bundles' indexes.
   */
  public List<Outgoing> retained(long channel, long from, long to, int most) throws IOException {
    return reader.read(
        sql ->
            sql.query(
                """
        SELECT number, size, segment_size, block_length, info, id FROM objects INDEXED BY numbered
        WHERE channel = ? AND number >= ? AND number < ?
                  AND number >= (SELECT retained_object FROM channels WHERE id = ?)
                ORDER BY number LIMIT ?
        """,
                row ->
                    new Outgoing(
                        row.getLong(1),
                        new Layout(row.getLong(2), row.getInt(3), row.getInt(4)),
                        row.getBytes(5),
                        row.getLong(6)),
                channel,
                from,
                to,
                channel,
                most));
  }

  /** The first position that is retained. */
  public Position retainedFrom(long channel) throws IOException {
    return reader
        .read(
            sql ->
                sql.query(
                    "SELECT retained_object, retained_file FROM channels WHERE id = ?",
                    row -> new Position(row.getLong(1), row.getLong(2)),
                    channel))
        .get(0);
  }

  /** The ids of some expired objects whose content is still to be removed. */
  List<Long> dropped(long channel, int most) throws IOException {
    String query =
        "SELECT id FROM objects INDEXED BY dropped WHERE channel = ? AND "
            + IS_DROPPED
            + " LIMIT ?";
    return reader.read(sql -> sql.query(query, row -> row.getLong(1), channel, most));
  }

  /** The first objects that are retained and, like all before them, have had their last pass. */
  List<Retention.Kept> oldestKept(long channel, QueueState state, int most) throws IOException {
    String query =
        """
        SELECT id, size, files, passed_us, number + 1, first_file + files FROM objects INDEXED BY numbered
        WHERE channel = ? AND number >= ? AND number < ? AND stage = ? ORDER BY number LIMIT ?
        """;
    Sql.RowMapper<Retention.Kept> kept =
        row ->
            new Retention.Kept(
                row.getLong(1),
                row.getLong(2),
                row.getInt(3),
                row.getLong(4),
                new Position(row.getLong(5), row.getLong(6)));
    long from = state.retained().object();
    long to = state.passed().object();
    // The stage is asked for too, since a cluster's database may have gone back behind this state.
    int sent = StoreSchema.code(ObjectStage.SENT);
    return reader.read(sql -> sql.query(query, kept, channel, from, to, sent, most));
  }

  /** The lowest id among the objects that have not had their last pass. */
  Optional<Long> lowestUnfinished(long channel) throws IOException {
    String query =
        "SELECT id FROM objects INDEXED BY unfinished WHERE channel = ? AND "
            + IS_UNFINISHED
            + " ORDER BY id LIMIT 1";
    return reader.read(sql -> sql.queryOne(query, row -> row.getLong(1), channel));
  }

  /** Whole rows. {@code which} is what follows the table's name in the query. */
  public static List<ObjectRow> rows(Sql sql, String which, Object... arguments)
      throws SQLException {
    // The columns are not named, because a database of release 1 lacks the last ones.
    return sql.query("SELECT * FROM objects " + which, Catalogue::row, arguments);
  }

  private static ObjectRow row(ResultSet row) throws SQLException {
    String source = row.getString("source");
    SealedObject object =
        new SealedObject(
            row.getLong("id"),
            row.getString("name"),
            row.getLong("size"),
            Sha256.of(row.getBytes("hash")),
            row.getLong("modified_ns"),
            row.getInt("files"),
            row.getBytes("bundle_index"),
            source == null ? null : URI.create(source),
            addedColumn(row, EXPANDED_SIZE_COLUMN),
            addedColumn(row, FIRST_ID_COLUMN));
    byte[] info = row.getBytes("info");
    ObjectRow.Binding binding =
        info == null
            ? null
            : new ObjectRow.Binding(
                new Position(row.getLong("number"), row.getLong("first_file")),
                new Layout(object.size(), row.getInt("segment_size"), row.getInt("block_length")),
                info);
    return new ObjectRow(
        object,
        STAGES.get(row.getInt("stage")),
        binding,
        row.getInt("progress"),
        row.getInt("passes"),
        row.getLong("passed_us"),
        row.getInt("unreadable") != 0,
        addedColumn(row, AHEAD_COLUMN));
  }

  /** A reader does not migrate the database, so the column may not be there yet. */
  private static long addedColumn(ResultSet row, int column) throws SQLException {
    return row.getMetaData().getColumnCount() < column ? 0 : row.getLong(column);
  }

  public <T> T read(Work<T> work) throws IOException {
    return reader.read(work);
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }
}
