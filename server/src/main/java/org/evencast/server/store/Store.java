package org.evencast.server.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.evencast.common.db.Database;
import org.evencast.common.db.DatabaseOptions;
import org.evencast.common.files.StateDirectory;
import org.evencast.common.files.Utf8Paths;
import org.evencast.common.host.Host;
import org.evencast.common.host.HostClock;
import org.evencast.common.net.HostName;
import org.evencast.wire.StreamId;

/**
 * A server's state directory: its name, its database and a {@link ContentDirectory} for each
 * channel.
 */
public final class Store implements Closeable {

  /** Why a channel cannot take the profile for stock receivers. */
  public static final String COMPRESSED_FOR_STOCK =
      "it holds compressed files, which plain NORM receivers would take for the files themselves;"
          + " set compress = false, and change the profile once they are no longer retained";

  private final HostClock clock;
  private final StateDirectory state;
  private final StateDisk disk;
  private final Database database;
  private final RestartWitness witness;
  private final ObjectIds ids;

  private Store(
      HostClock clock,
      StateDirectory state,
      StateDisk disk,
      Database database,
      RestartWitness witness) {
    this.clock = clock;
    this.witness = witness;
    ids = new ObjectIds(clock);
    this.disk = disk;
    this.state = state;
    this.database = database;
  }

  /** Locks the directory and opens the database, or throws a message for the operator. */
  public static Store open(
      Host host, Path directory, DatabaseOptions options, RestartWitness witness)
      throws IOException {
    StateDirectory state = StateDirectory.open(directory);
    try {
      return new Store(
          host.clock(),
          state,
          new StateDisk(host.clock(), state.path()),
          Database.open(host, state.path().resolve(StoreSchema.FILE), StoreSchema.SCHEMA, options),
          witness);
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

  public ObjectIds ids() {
    return ids;
  }

  /** The name made at the first start: stations must not see a new server after a move. */
  public String keptName() throws IOException {
    Path file = state.path().resolve("name");
    String kept = Files.exists(file) ? new String(Files.readAllBytes(file), UTF_8).strip() : "";
    if (StreamId.isValidName(kept)) {
      return kept;
    }
    // Two servers on one host must differ, and one whose state was wiped should stay the same.
    String name = nameAfterPlace("server", state.path());
    ContentDirectory.replaceDurably(file, name + "\n");
    return name;
  }

  /** This host's name, or {@code fallback}, with a suffix that follows from a state directory. */
  public static String nameAfterPlace(String fallback, Path state) throws IOException {
    int place = state.toRealPath().toString().hashCode();
    return HostName.withSuffix(fallback, "%04x".formatted((place ^ place >>> 16) & 0xffff));
  }

  /** Takes up a channel, in its last stream or in a new one. {@code stock} is as in its coding. */
  public LocalStore channel(String server, String name, boolean stock) throws IOException {
    ContentDirectory contents = contents(name);
    contents.create();
    if (stock
        && contents.list().stream()
            .anyMatch(entry -> entry.kind() == ContentDirectory.Kind.COMPRESSED)) {
      throw new IOException(COMPRESSED_FOR_STOCK);
    }
    ids.raiseAbove(
        Math.max(
            contents.watermark().sentBelow(),
            database.call(sql -> sql.queryLong("SELECT max(id) FROM objects"))));
    RestartWitness.Entry entry = witnessOf(server, name);
    StreamTable.Started started = streamStart(server, name, entry).run(stock);
    return new LocalStore(
        ChannelStore.of(started, entry, contents, ids, database, false), contents, disk);
  }

  public ContentDirectory contents(String channel) {
    return new ContentDirectory(Utf8Paths.resolve(state.path().resolve("store"), channel));
  }

  public Database database() {
    return database;
  }

  /**
   * Whether a channel could go on in its stream in a cluster.
   *
   * @throws IOException if it cannot move as it is
   */
  public boolean mayKeepStream(String server, String channel) throws IOException {
    return streamStart(server, channel, witnessOf(server, channel)).mayKeepStream();
  }

  /** Whether a channel has taken files that its database does not hold. */
  public boolean hasUnrecorded(String channel) throws IOException {
    ContentDirectory contents = contents(channel);
    contents.create();
    long sentBelow = contents.watermark().sentBelow();
    return contents.list().stream()
        .anyMatch(
            entry ->
                entry.id() >= sentBelow
                    && database.call(
                            sql -> sql.queryLong("SELECT 1 FROM objects WHERE id = ?", entry.id()))
                        == 0);
  }

  /** Lets the next start go on in a stream that has come from a cluster. */
  public void vouchFor(StreamTable.ChannelRow channel) {
    witnessOf(channel.server(), channel.name()).arrive(channel.epoch(), channel.next().object());
  }

  private RestartWitness.Entry witnessOf(String server, String channel) {
    return witness.open(state.path(), new StreamId(server, channel, 0).channelId());
  }

  private StreamStart streamStart(String server, String channel, RestartWitness.Entry entry) {
    return new StreamStart(
        clock,
        database,
        state.path().resolve(StoreSchema.FILE),
        contents(channel),
        entry,
        server,
        channel);
  }

  /** The channels that the database knows, whether or not they are configured. */
  public List<String> channelNames() {
    return database.call(sql -> sql.query("SELECT name FROM channels", row -> row.getString(1)));
  }

  @Override
  public void close() throws IOException {
    database.close();
    state.close();
  }
}
