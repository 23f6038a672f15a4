package org.evencast.server.store;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.evencast.common.db.DatabaseReader;
import org.evencast.common.db.Sql;
import org.evencast.common.db.Work;
import org.evencast.server.core.Outgoing;
import org.evencast.wire.Layout;

/** Looks objects up through a connection of its own, so it never waits for the state thread. */
public final class Catalogue implements Closeable {
  private final DatabaseReader reader;

  private Catalogue(DatabaseReader reader) {
    this.reader = reader;
  }

  /** Opens the database in a state directory, whether or not a daemon runs there. */
  public static Catalogue open(Path state) throws IOException {
    return new Catalogue(DatabaseReader.open(state.resolve(StoreSchema.FILE), StoreSchema.SCHEMA));
  }

  public Optional<ObjectRow> byId(long id) throws IOException {
    return reader.read(sql -> byId(sql, id));
  }

  static Optional<ObjectRow> byId(Sql sql, long id) throws SQLException {
    return sql.queryOne(ObjectRow.SELECT + "WHERE id = ?", ObjectRow::read, id);
  }

  /**
   * The first {@code most} objects of a channel that are numbered from {@code from} to before
   * {@code to}.
   */
  public List<ObjectRow> numbered(ChannelStore channel, long from, long to, int most)
      throws IOException {
    return reader.read(sql -> numbered(sql, channel.key(), from, to, most));
  }

  static List<ObjectRow> numbered(Sql sql, long channel, long from, long to, int most)
      throws SQLException {
    return sql.query(
        ObjectRow.SELECT
            + "INDEXED BY numbered WHERE channel = ? AND number >= ? AND number < ? ORDER BY number LIMIT ?",
        ObjectRow::read,
        channel,
        from,
        to,
        most);
  }

  /**
   * As {@link #numbered}, for those that are retained, and without the cost of bundles' indexes.
   */
  public List<Outgoing> retained(ChannelStore channel, long from, long to, int most)
      throws IOException {
    return reader.read(
        sql ->
            sql.query(
                """
        SELECT number, size, segment_size, block_length, info, id FROM objects INDEXED BY numbered
        WHERE channel = ?1 AND number < ?3
          AND number >= max(?2, (SELECT retained_object FROM channels WHERE id = ?1))
        ORDER BY number LIMIT ?4
        """,
                row ->
                    new Outgoing(
                        row.getLong(1),
                        new Layout(row.getLong(2), row.getInt(3), row.getInt(4)),
                        row.getBytes(5),
                        row.getLong(6)),
                channel.key(),
                from,
                to,
                most));
  }

  public QueueState state(ChannelStore channel) throws IOException {
    return reader.read(sql -> QueueState.read(sql, channel.key()));
  }

  <T> T read(Work<T> work) throws IOException {
    return reader.read(work);
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }
}
