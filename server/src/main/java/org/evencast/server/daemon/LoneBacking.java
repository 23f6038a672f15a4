package org.evencast.server.daemon;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.evencast.common.db.DatabaseOptions;
import org.evencast.common.files.DiskErrors;
import org.evencast.common.files.Durability;
import org.evencast.common.host.Host;
import org.evencast.common.host.HostClock;
import org.evencast.common.metrics.Counters;
import org.evencast.common.metrics.Health;
import org.evencast.server.access.KeyFile;
import org.evencast.server.intake.Intake;
import org.evencast.server.orders.QueueAccess;
import org.evencast.server.queue.QueueCounter;
import org.evencast.server.queue.QueueState;
import org.evencast.server.settings.ChannelConfig;
import org.evencast.server.settings.ServerConfig;
import org.evencast.server.store.Catalogue;
import org.evencast.server.store.ContentDirectory;
import org.evencast.server.store.LocalStore;
import org.evencast.server.store.ObjectIds;
import org.evencast.server.store.RestartWitness;
import org.evencast.server.store.Store;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A server that needs nothing else: SQLite and a directory, both in its state directory. */
final class LoneBacking implements Backing {
  private static final Logger LOG = LoggerFactory.getLogger(Server.class);

  private final HostClock clock;
  private final Health health;
  private final RestartWitness witness;
  private final Store store;
  private final DiskWatch disk;
  private final String name;
  private final Catalogue catalogue;
  private @Nullable Parts parts;

  LoneBacking(Host host, ServerConfig config, Health health) throws IOException {
    clock = host.clock();
    this.health = health;
    witness = RestartWitness.inSharedMemory(host);
    store =
        Store.open(
            host,
            config.state(),
            new DatabaseOptions().onTrouble(trouble -> health.update("queue", trouble)),
            witness);
    try {
      disk = new DiskWatch(store.disk(), config.state(), health);
      name = config.name() != null ? config.name() : store.keptName();
      catalogue = openCatalogue();
    } catch (IOException | RuntimeException e) {
      store.close();
      throw e;
    }
  }

  @Override
  public String serverName() {
    return name;
  }

  @Override
  public Path directory() {
    return store.directory();
  }

  @Override
  public HostClock clock() {
    return clock;
  }

  @Override
  public ObjectIds ids() {
    return store.ids();
  }

  @Override
  public DiskWatch disk() {
    return disk;
  }

  @Override
  public Catalogue openCatalogue() throws IOException {
    return Catalogue.open(store.directory());
  }

  @Override
  public void start(Parts given, ServerConfig config) throws IOException {
    parts = given;
    ChannelSet channels = given.channels();
    ServerWorkers workers = given.runtime().workers;
    workers.timer.every(Duration.ofSeconds(1), witness::tick);
    channels.goOnAir();
    for (String known : store.channelNames()) {
      if (!channels.byName().containsKey(known)) {
        LOG.warn(
            "Channel {} is no longer configured; its files stay in {} until it is, or until they are removed",
            known,
            store.directory().resolve("store"));
      }
    }
    workers.janitor.every(Duration.ofSeconds(1), () -> channels.tidy(disk::look));
  }

  @Override
  public void reload(ServerConfig wanted) throws IOException {
    requireNonNull(parts).channels().applyOrUndo(wanted);
  }

  @Override
  public List<TakenUp> takeUp(List<ChannelConfig> channels) throws IOException {
    List<TakenUp> taken = new ArrayList<>();
    for (ChannelConfig channel : channels) {
      taken.add(takeUp(channel));
    }
    return taken;
  }

  private TakenUp takeUp(ChannelConfig config) throws IOException {
    try {
      LocalStore local = store.channel(name, config.name(), config.coding().stock());
      List<ContentDirectory.Entry> unrecorded = local.recover();
      Path keys = store.directory().resolve(KeyFile.DIRECTORY);
      if (config.access().isRestricted()) {
        Durability.createDirectories(keys);
      }
      return new TakenUp(
          local.queue(),
          local.queue().loadQueue(requireNonNull(parts).runtime().signer),
          new Counters<>(QueueCounter.class),
          KeyFile.in(keys, local.queue().stream()),
          false,
          channel -> new Feed(local, unrecorded, channel));
    } catch (IOException e) {
      throw new IOException(
          "Cannot open the store of channel "
              + config.name()
              + ": "
              + DiskErrors.describe(store.directory(), e),
          e);
    }
  }

  @Override
  public QueueAccess queueOf(String channel) throws IOException {
    ServedChannel served = requireNonNull(parts).channels().byName().get(channel);
    if (served == null) {
      throw new IOException("channel " + channel + " is not running; see the server's health");
    }
    return new LoneQueueAccess(served.channel, store.contents(channel), store.disk(), clock);
  }

  @Override
  public @Nullable NodeStanding standing() {
    return null;
  }

  @Override
  public void stop() {}

  @Override
  public void close() throws IOException {
    try (store) {
      catalogue.close();
    }
  }

  private final class Feed implements ChannelFeed {
    private final LocalStore local;
    private final Intake intake;
    private @Nullable QueueState marked;

    Feed(LocalStore local, List<ContentDirectory.Entry> unrecorded, Channel channel)
        throws IOException {
      Parts server = requireNonNull(parts);
      this.local = local;
      intake =
          Intake.start(
              clock,
              local,
              unrecorded,
              channel,
              server.watcher(),
              server.runtime().workers.intake,
              health);
    }

    @Override
    public boolean isFull() {
      return intake.isFull();
    }

    @Override
    public void queueChanged() {
      intake.queueChanged();
    }

    @Override
    public void tick() {
      intake.tick();
    }

    @Override
    public void tidy(QueueState state) throws IOException {
      if (!state.equals(marked)) {
        local.mark(state, catalogue);
        marked = state;
      }
    }

    @Override
    public CompletableFuture<?> stop() {
      return intake.stop();
    }
  }
}
