package org.evencast.server.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.evencast.common.db.Database;
import org.evencast.common.db.DatabaseOptions;
import org.evencast.common.db.Sql;
import org.evencast.common.files.Durability;
import org.evencast.common.files.StateDirectory;
import org.evencast.common.files.Utf8Paths;
import org.evencast.common.net.HostName;
import org.evencast.common.wire.StreamId;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A server's state directory: its name, its database and a {@link Shelf} for each channel. */
public final class Store implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(Store.class);

  private final StateDirectory state;
  private final StateDisk disk;
  private final Database database;
  private final Stamps stamps = new Stamps();

  private Store(StateDirectory state, StateDisk disk, Database database) {
    this.disk = disk;
    this.state = state;
    this.database = database;
  }

  /** Locks the directory and opens the database, or throws a message for the operator. */
  public static Store open(Path directory, DatabaseOptions options) throws IOException {
    StateDirectory state = StateDirectory.open(directory);
    try {
      return new Store(
          state,
          new StateDisk(state.path()),
          Database.open(state.path().resolve(Tables.FILE), Tables.SCHEMA, options));
    } catch (IOException | RuntimeException e) {
      state.close();
      throw e;
    }
  }

  public Path directory() {
    return state.path();
  }

  public StateDisk disk() {
    return disk;
  }

  public Stamps stamps() {
    return stamps;
  }

  /** The name made at the first start: stations must not see a new server after a move. */
  public String keptName() throws IOException {
    Path file = state.path().resolve("name");
    String kept = Files.exists(file) ? new String(Files.readAllBytes(file), UTF_8).strip() : "";
    if (StreamId.isValidName(kept)) {
      return kept;
    }
    // Two servers on one host must differ, and one whose state was wiped should stay the same.
    int place = state.path().toRealPath().toString().hashCode();
    String name = HostName.withSuffix("server", "%04x".formatted((place ^ place >>> 16) & 0xffff));
    Shelf.replace(file, name + "\n", true);
    return name;
  }

  private record Known(long key, StreamId stream, long numbered) {}

  /**
   * Continues a channel's stream, or starts a new one if the database cannot vouch for its numbers.
   */
  public ChannelStore channel(String server, String name) throws IOException {
    Path shelves = state.subdirectory("store");
    Shelf shelf = new Shelf(Files.createDirectories(Utf8Paths.resolve(shelves, name)));
    long lastEpoch = shelf.epoch();
    Shelf.Watermark mark = shelf.watermark();
    stamps.raiseAbove(
        Math.max(
            mark.sentBelow(), database.call(sql -> sql.queryLong("SELECT max(id) FROM objects"))));
    Known known = database.call(sql -> find(sql, name)).orElse(null);
    boolean current =
        known != null
            && known.stream.server().equals(server)
            && known.stream.epoch() >= lastEpoch
            && (mark.epoch() != known.stream.epoch() || known.numbered >= mark.numbered());
    if (!current) {
      if (lastEpoch > 0) {
        LOG.warn(
            "Channel {} starts a new stream, because the database or the server's name has changed; its queue is rebuilt from the store",
            name);
      }
      long highest = database.call(sql -> sql.queryLong("SELECT max(epoch) FROM channels"));
      StreamId stream =
          new StreamId(
              server,
              name,
              Math.max(
                  System.currentTimeMillis(),
                  Math.max(highest, Math.max(lastEpoch, mark.epoch())) + 1));
      shelf.setEpoch(stream.epoch());
      Durability.flushDirectory(shelves);
      known = database.call(sql -> create(sql, stream));
    }
    return new ChannelStore(
        requireNonNull(known).key,
        known.stream,
        shelf,
        new Unrecorded(stamps),
        stamps,
        database,
        disk);
  }

  /** The channels that the database knows, whether or not they are configured. */
  public List<String> channelNames() {
    return database.call(sql -> sql.query("SELECT name FROM channels", row -> row.getString(1)));
  }

  private static Optional<Known> find(Sql sql, String name) throws SQLException {
    return sql.queryOne(
        "SELECT id, server, epoch, next_object FROM channels WHERE name = ?",
        row ->
            new Known(
                row.getLong(1),
                new StreamId(row.getString(2), name, row.getLong(3)),
                row.getLong(4)),
        name);
  }

  private static Known create(Sql sql, StreamId stream) throws SQLException {
    Optional<Known> old = find(sql, stream.channel());
    if (old.isPresent()) {
      sql.update("DELETE FROM objects WHERE channel = ?", old.get().key);
      sql.update("DELETE FROM totals WHERE channel = ?", old.get().key);
      sql.update("DELETE FROM channels WHERE id = ?", old.get().key);
    }
    long key =
        sql.insert(
            "INSERT INTO channels (name, server, epoch) VALUES (?, ?, ?)",
            stream.channel(),
            stream.server(),
            stream.epoch());
    return new Known(key, stream, 0);
  }

  @Override
  public void close() throws IOException {
    database.close();
    state.close();
  }
}
