package org.evencast.server.daemon;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Executor;
import org.evencast.common.bucket.BucketException;
import org.evencast.common.db.Database;
import org.evencast.common.db.DatabaseServer;
import org.evencast.common.files.OpenResources;
import org.evencast.common.files.StateDirectory;
import org.evencast.common.host.Host;
import org.evencast.common.host.HostClock;
import org.evencast.common.host.Services;
import org.evencast.common.host.Worker;
import org.evencast.common.metrics.Health;
import org.evencast.common.metrics.Metrics;
import org.evencast.server.catchup.CatchUpServer;
import org.evencast.server.cluster.BucketContents;
import org.evencast.server.cluster.BucketSweeper;
import org.evencast.server.cluster.CatchUpOffers;
import org.evencast.server.cluster.ClusterDatabase;
import org.evencast.server.cluster.ClusterView;
import org.evencast.server.cluster.NodeQueueAccess;
import org.evencast.server.cluster.SendingLease;
import org.evencast.server.cluster.WatchedBucket;
import org.evencast.server.intake.UploadLanes;
import org.evencast.server.intake.UploadingIntake;
import org.evencast.server.orders.QueueAccess;
import org.evencast.server.settings.ChannelConfig;
import org.evencast.server.settings.ClusterConfig;
import org.evencast.server.settings.ServerConfig;
import org.evencast.server.store.Catalogue;
import org.evencast.server.store.ContentDirectory;
import org.evencast.server.store.ObjectIds;
import org.evencast.server.store.StateDisk;
import org.evencast.server.store.Store;
import org.evencast.server.store.StoreSchema;
import org.jspecify.annotations.Nullable;

/**
 * One node of a cluster. It takes files in and serves catch-up all the time, and its {@link
 * RoleKeeper} puts the channels on the air while it has the lease. It starts whether or not the
 * database and the bucket answer.
 */
final class ClusterBacking implements Backing {
  /** Some two seconds at 300 Mb/s, so it also has what stations ask to have repaired. */
  private static final int SENDING_CACHE_BYTES = 64 << 20;

  /** A commit that queues behind other nodes', or the first bytes from a distant bucket. */
  private static final double STORE_DELAY_SECONDS = 0.1;

  private static final int CATCH_UP_CACHE_BYTES = 48 << 20;

  /** After this a node counts as started, though its database or bucket has not answered. */
  private static final Duration START_PATIENCE = Duration.ofSeconds(15);

  private static final Duration SWEEP_PAUSE = Duration.ofSeconds(10);

  /** A new channel key is on the air for at least a second before it is used. */
  private static final Duration OFFER_PAUSE = Duration.ofMillis(500);

  private final OpenResources opened = new OpenResources();
  private final Host host;
  private final Health health;
  private final String name;
  private final String node;
  private final StateDirectory state;
  private final StateDisk stateDisk;
  private final DiskWatch disk;
  private final DatabaseServer databaseServer;
  private final ClusterDatabase database;
  private final WatchedBucket bucket;
  private final BucketContents contents;
  private @Nullable Running running;

  private record Running(ChannelSet channels, NodeIntakes intakes, RoleKeeper role) {}

  ClusterBacking(Host host, ServerConfig config, ClusterConfig cluster, Health health)
      throws IOException {
    this.host = host;
    this.health = health;
    name = requireNonNull(config.name());
    Services services = host.services();
    state = opened.own(StateDirectory.open(config.state()));
    try {
      if (Database.exists(state.path().resolve(StoreSchema.FILE))) {
        throw new IOException(
            "The state directory %s holds a lone server's queue, which a node would leave stranded; run evencast move-state --to cluster, or set another 'state'"
                .formatted(config.state()));
      }
      node = cluster.node() != null ? cluster.node() : Store.nameAfterPlace("node", state.path());
      stateDisk = new StateDisk(host.clock(), state.path());
      disk = new DiskWatch(stateDisk, config.state(), health);
      bucket = opened.own(new WatchedBucket(services.bucket(cluster.store()), host.clock(), node));
      contents =
          new BucketContents(
              bucket, opened.own(host.newWorker("fetch-ahead", 8)), SENDING_CACHE_BYTES);
      databaseServer = services.database(cluster.database());
      database = opened.own(new ClusterDatabase(host, databaseServer, name, node));
    } catch (IOException | RuntimeException e) {
      opened.close();
      throw e;
    }
  }

  @Override
  public String serverName() {
    return name;
  }

  @Override
  public Path directory() {
    return state.path();
  }

  @Override
  public HostClock clock() {
    return database.clock();
  }

  @Override
  public ObjectIds ids() {
    return database.ids();
  }

  @Override
  public DiskWatch disk() {
    return disk;
  }

  @Override
  public Catalogue openCatalogue() {
    return Catalogue.on(databaseServer);
  }

  @Override
  public void start(Parts parts, ServerConfig config) throws IOException {
    ChannelSet channels = parts.channels();
    ContentDirectory spool = new ContentDirectory(state.path().resolve("spool"));
    ContentDirectory.deleteTree(spool.directory());
    spool.create();
    UploadingIntake.Node shared =
        new UploadingIntake.Node(
            host.clock(),
            database,
            parts.watcher(),
            parts.runtime().workers.intake,
            opened.own(new UploadLanes(host)),
            spool,
            stateDisk,
            () -> database.trouble() != null || !bucket.isTried() || bucket.outage() != null,
            health);
    NodeIntakes intakes =
        new NodeIntakes(shared, parts.runtime(), bucket, contents, parts.metrics());
    NodeFitness fitness = new NodeFitness(parts.runtime(), channels, bucket, health);
    RoleKeeper role =
        new RoleKeeper(
            parts,
            databaseServer,
            database,
            bucket,
            contents,
            fitness,
            intakes,
            requireNonNull(config.cluster()).alwaysSettles());
    running = new Running(channels, intakes, role);
    channels.apply(config);
    intakes.apply(config);
    fitness.readSettings();
    parts
        .runtime()
        .loop
        .run(() -> parts.runtime().sockets.transmitter.allowForStoreDelay(STORE_DELAY_SECONDS));
    role.start();
    // Dozens of threads upload beside it, and a pacer that wakes late loses that time for good.
    parts.runtime().loop.outrankOthers();

    scheduleChores(parts.runtime().workers, channels, intakes, role, fitness);
    watchBucket(role, parts.metrics());
    if (parts.catchUp() != null) {
      offerCatchUp(parts.catchUp(), channels);
    }
    // An operator who reads "ready" may stop the sender at once.
    host.await(role.ready(), START_PATIENCE);
  }

  private void scheduleChores(
      ServerWorkers workers,
      ChannelSet channels,
      NodeIntakes intakes,
      RoleKeeper role,
      NodeFitness fitness) {
    workers.timer.every(Duration.ofMillis(500), () -> reportHealth(role));
    workers.timer.every(Duration.ofSeconds(1), intakes::tick);
    // The state disk holds no files that are retained, so retention never gives way to it.
    workers.janitor.every(
        Duration.ofSeconds(1),
        () -> {
          if (role.termOnAir() != SendingLease.NONE) {
            channels.tidy(() -> false);
          }
        });
    workers.janitor.every(Duration.ofSeconds(5), disk::measure);
    workers.keys.every(Duration.ofSeconds(5), fitness::readSettings);
  }

  private void watchBucket(RoleKeeper role, Metrics metrics) {
    Worker chores = opened.own(host.newWorker("bucket-watch", 2));
    chores.execute(
        () -> {
          bucket.probe();
          chores.every(Duration.ofSeconds(1), bucket::probe);
        });
    BucketSweeper sweeper = new BucketSweeper(database, bucket);
    chores.every(SWEEP_PAUSE, () -> sweep(sweeper, role.termOnAir()));
    metrics.counter(
        "uploads_abandoned",
        "Uploads that were never queued, and that this node has removed from the bucket.",
        sweeper::swept);
  }

  @Override
  public void reload(ServerConfig wanted) throws IOException {
    Running now = requireNonNull(running);
    if (now.role.termOnAir() != SendingLease.NONE && database.trouble() != null) {
      throw new IOException("database: " + database.trouble());
    }
    ServerConfig before = now.channels.config();
    try {
      now.intakes.apply(wanted);
      now.channels.applyOrUndo(wanted);
    } catch (CancellationException e) {
      // The lease has just ended, and the channels stop anyway. The settings are in force.
    } catch (IOException e) {
      now.intakes.apply(before);
      throw e;
    }
  }

  @Override
  public List<TakenUp> takeUp(List<ChannelConfig> channels) throws IOException {
    return requireNonNull(running).role.takeUp(channels);
  }

  @Override
  public QueueAccess queueOf(String channel) throws IOException {
    if (database.trouble() != null) {
      throw new IOException("database: " + database.trouble());
    }
    return new NodeQueueAccess(
        database, bucket, contents, channel, requireNonNull(running).intakes.counters(channel));
  }

  @Override
  public NodeStanding standing() {
    Running now = running;
    return now == null
        ? new NodeStanding(node, false, ClusterView.UNKNOWN, Set.of(), false)
        : new NodeStanding(
            node,
            now.role.isSending(),
            now.role.view(),
            now.intakes.fullChannels(),
            now.intakes.areQueuesEmpty());
  }

  /** The channels go first, so that another node sends while this one finishes its uploads. */
  @Override
  public void stop() {
    database.stopRetrying();
    if (running != null) {
      running.role.stop();
      host.await(running.intakes.stop(), Duration.ofSeconds(10));
      running.role.leave();
    }
  }

  @Override
  public void close() {
    opened.close();
  }

  private void reportHealth(RoleKeeper role) {
    String trouble = database.trouble();
    boolean silent = role.databaseSilence().compareTo(SendingLease.LENGTH) > 0;
    health.update(
        "database", trouble != null ? trouble : silent ? "it answers slowly, or not at all" : null);
    health.update("bucket", bucket.trouble());
  }

  private static void sweep(BucketSweeper sweeper, long term) {
    try {
      if (term != SendingLease.NONE) {
        sweeper.step(term);
      }
    } catch (BucketException | CancellationException e) {
      // Health says why, and the next step starts at the same place.
    }
  }

  private void offerCatchUp(CatchUpServer server, ChannelSet channels) {
    Worker worker = opened.own(host.newWorker("catch-up-offers", 1));
    Executor ahead = opened.own(host.newWorker("catch-up-ahead", 4));
    CatchUpOffers offers =
        new CatchUpOffers(
            opened.own(openCatalogue()),
            server,
            new BucketContents(bucket, ahead, CATCH_UP_CACHE_BYTES),
            (channel, failed) ->
                Optional.ofNullable(channels.byName().get(channel))
                    .ifPresent(served -> served.channel.confirmUnreadable(failed)));
    worker.every(
        OFFER_PAUSE,
        () -> {
          try {
            offers.refresh(channels.config().channels());
          } catch (IOException e) {
            // Without the database it can answer nothing anyway, and health says why.
          }
        });
  }
}
