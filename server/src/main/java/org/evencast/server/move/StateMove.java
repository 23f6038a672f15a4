package org.evencast.server.move;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.evencast.common.bucket.Bucket;
import org.evencast.common.bucket.BucketException;
import org.evencast.common.db.Database;
import org.evencast.common.db.DatabaseOptions;
import org.evencast.common.files.Durability;
import org.evencast.common.files.StateDirectory;
import org.evencast.common.host.Host;
import org.evencast.common.host.Services;
import org.evencast.server.access.KeyFile;
import org.evencast.server.cluster.ClusterTransfer;
import org.evencast.server.intake.Intake;
import org.evencast.server.queue.ObjectRow;
import org.evencast.server.queue.ObjectStage;
import org.evencast.server.queue.SealedObject;
import org.evencast.server.settings.ChannelConfig;
import org.evencast.server.settings.ClusterConfig;
import org.evencast.server.settings.ServerConfig;
import org.evencast.server.store.Catalogue;
import org.evencast.server.store.ContentDirectory;
import org.evencast.server.store.RestartWitness;
import org.evencast.server.store.Store;
import org.evencast.server.store.StoreSchema;
import org.evencast.server.store.StoredContent;
import org.evencast.server.store.StreamTable;
import org.evencast.wire.StreamId;

/**
 * Moves queues, retained files, history, streams and channel keys between a state directory and a
 * cluster. Neither may be running. A move that fails can be run again, and the side that it leaves
 * refuses to send afterwards.
 */
public final class StateMove {
  /** Where a lone server's state stays once it has moved. */
  public static final String MOVED = "moved-to-cluster";

  private static final String MOVING = "moving-from-cluster";

  /** The database comes last, since a state counts as there once that is. */
  private static final List<String> PARTS = List.of("store", KeyFile.DIRECTORY, StoreSchema.FILE);

  private static final int PAGE = 64;

  /**
   * What has moved.
   *
   * @param files those that are queued or retained
   * @param unreadable those of them whose content was gone
   * @param newStreams the channels that go on in a new stream
   */
  public record Result(
      int channels, long files, long bytes, long unreadable, List<String> newStreams) {}

  private interface Copier {
    void copy(String channel, SealedObject object) throws IOException;
  }

  private final Host host;
  private final ServerConfig config;
  private final String server;
  private final ContentCopy copy;
  private final ClusterTransfer cluster;
  private final List<String> newStreams = new ArrayList<>();

  private StateMove(Host host, ServerConfig config, Bucket bucket, ClusterTransfer cluster) {
    this.host = host;
    this.config = config;
    copy = new ContentCopy(bucket);
    this.cluster = cluster;
    server = requireNonNull(config.name());
  }

  /** The settings must have a cluster. Throws a message for the operator. */
  public static Result run(Host host, ServerConfig config, boolean intoCluster) throws IOException {
    ClusterConfig where = requireNonNull(config.cluster());
    Services services = host.services();
    try (Bucket bucket = services.bucket(where.store());
        ClusterTransfer cluster =
            new ClusterTransfer(
                host, services.database(where.database()), requireNonNull(config.name()))) {
      StateMove move = new StateMove(host, config, bucket, cluster);
      return intoCluster ? move.in() : move.out();
    } catch (BucketException e) {
      throw new IOException("bucket: " + e.getMessage(), e);
    }
  }

  private Result in() throws IOException {
    Path state = config.state();
    if (!Database.exists(state.resolve(StoreSchema.FILE))) {
      throw new IOException("There is no lone server's state in " + state);
    }
    Result result;
    try (Store store = open(state)) {
      Map<StreamTable.ChannelRow, Boolean> channels = new LinkedHashMap<>();
      for (String name : store.channelNames()) {
        channels.put(
            store.database().call(sql -> StreamTable.find(sql, name)).orElseThrow(),
            store.mayKeepStream(server, name));
        requireAllRecorded(store, name);
      }
      cluster.beginImport();
      TableCopy.Side lone = store.database()::call;
      result =
          copyContent(
              lone,
              channels.keySet(),
              (channel, object) -> copy.upload(store.contents(channel), channel, object));
      new TableCopy(lone, cluster::call).all(keysOf(channels.keySet()));
      for (Map.Entry<StreamTable.ChannelRow, Boolean> channel : channels.entrySet()) {
        cluster.completeChannel(
            channel.getKey().key(),
            channel.getValue(),
            keyFile(state, channel.getKey()).load().orElse(null));
        if (!channel.getValue()) {
          newStreams.add(channel.getKey().name());
        }
      }
    }
    try (StateDirectory locked = StateDirectory.open(state)) {
      cluster.endImport();
      ContentDirectory.deleteTree(locked.path().resolve(MOVED));
      moveParts(
          locked.path(),
          locked.subdirectory(MOVED),
          List.of(StoreSchema.FILE, "store", KeyFile.DIRECTORY));
    }
    return result;
  }

  private Result out() throws IOException {
    Path state = config.state();
    List<ClusterTransfer.Leaving> channels;
    Result result;
    try (StateDirectory locked = StateDirectory.open(state)) {
      if (Database.exists(state.resolve(StoreSchema.FILE))) {
        throw new IOException("There is already a lone server's state in " + state);
      }
      channels = cluster.beginExport();
      List<StreamTable.ChannelRow> rows =
          channels.stream().map(ClusterTransfer.Leaving::row).toList();
      Path draft = locked.path().resolve(MOVING);
      ContentDirectory.deleteTree(draft);
      try (Store store = open(draft)) {
        new TableCopy(cluster::call, store.database()::call).all(keysOf(rows));
        for (ClusterTransfer.Leaving channel : channels) {
          store.contents(channel.row().name()).create();
          store.contents(channel.row().name()).setEpoch(channel.row().epoch());
          if (channel.keys().isPresent()) {
            Durability.createDirectories(draft.resolve(KeyFile.DIRECTORY));
            keyFile(draft, channel.row()).save(channel.keys().get());
          }
        }
        result =
            copyContent(
                store.database()::call,
                rows,
                (channel, object) -> copy.download(object, store.contents(channel)));
      }
      for (String part : PARTS) {
        ContentDirectory.deleteTree(locked.path().resolve(part)); // An earlier try has left it.
      }
      moveParts(draft, locked.path(), PARTS);
      ContentDirectory.deleteTree(draft);
    }
    try (Store store = open(state)) {
      for (ClusterTransfer.Leaving channel : channels) {
        if (channel.keepsStream()) {
          store.vouchFor(channel.row());
        } else {
          newStreams.add(channel.row().name());
        }
      }
    }
    return result;
  }

  /** Only a lone server's intake can finish what it has taken and not recorded. */
  private void requireAllRecorded(Store store, String channel) throws IOException {
    boolean hidden = false;
    for (ChannelConfig configured : config.channels()) {
      hidden |= configured.name().equals(channel) && Intake.hasTakenFilesIn(configured.inbox());
    }
    if (hidden || store.hasUnrecorded(channel)) {
      throw new IOException(
          "Channel "
              + channel
              + " was stopped while it took files in; run the server alone once more, and stop it while its inboxes are still");
    }
  }

  private Result copyContent(
      TableCopy.Side lone, Collection<StreamTable.ChannelRow> channels, Copier copier)
      throws IOException {
    long files = 0;
    long bytes = 0;
    long unreadable = 0;
    for (StreamTable.ChannelRow channel : channels) {
      for (long after = -1; after != Long.MAX_VALUE; ) {
        long last = after;
        List<ObjectRow> page =
            lone.call(
                sql ->
                    Catalogue.rows(
                        sql,
                        "NOT INDEXED WHERE id > ? AND channel = ? AND stage <= ? ORDER BY id LIMIT ?",
                        last,
                        channel.key(),
                        StoreSchema.code(ObjectStage.SENT),
                        PAGE));
        after = page.isEmpty() ? Long.MAX_VALUE : page.get(page.size() - 1).id();
        for (ObjectRow row : page) {
          files += row.object().files();
          bytes += row.object().size();
          unreadable += copies(copier, channel.name(), row.object()) ? 0 : row.object().files();
        }
      }
    }
    return new Result(channels.size(), files, bytes, unreadable, newStreams);
  }

  /**
   * An object whose content is gone keeps its row, so that it is reported as it would have been.
   */
  private static boolean copies(Copier copier, String channel, SealedObject object)
      throws IOException {
    try {
      copier.copy(channel, object);
      return true;
    } catch (IOException e) {
      if (!StoredContent.isGone(e)) {
        throw e;
      }
      return false;
    }
  }

  private Store open(Path state) throws IOException {
    return Store.open(host, state, new DatabaseOptions(), RestartWitness.inSharedMemory(host));
  }

  private KeyFile keyFile(Path state, StreamTable.ChannelRow channel) {
    return KeyFile.in(state.resolve(KeyFile.DIRECTORY), new StreamId(server, channel.name(), 0));
  }

  private static List<Long> keysOf(Collection<StreamTable.ChannelRow> channels) {
    return channels.stream().map(StreamTable.ChannelRow::key).toList();
  }

  private static void moveParts(Path from, Path to, List<String> parts) throws IOException {
    for (String part : parts) {
      if (Files.exists(from.resolve(part))) {
        Files.move(from.resolve(part), to.resolve(part), ATOMIC_MOVE);
        Durability.flushAll(List.of(from, to));
      }
    }
  }
}
