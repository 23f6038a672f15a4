package org.evencast.server.daemon;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;
import org.evencast.common.db.DatabaseOptions;
import org.evencast.common.files.DiskErrors;
import org.evencast.common.files.Parts;
import org.evencast.common.host.Host;
import org.evencast.common.host.Worker;
import org.evencast.common.keys.OwnKey;
import org.evencast.common.keys.Signatures;
import org.evencast.common.metrics.Counters;
import org.evencast.common.metrics.Health;
import org.evencast.common.metrics.Metrics;
import org.evencast.common.net.Addresses;
import org.evencast.common.net.UnicastSocket;
import org.evencast.common.status.StatusSite;
import org.evencast.common.threads.Supervisor;
import org.evencast.common.units.ByteSize;
import org.evencast.fec.code.ReedSolomon;
import org.evencast.server.access.Pairings;
import org.evencast.server.access.Restriction;
import org.evencast.server.catchup.CatchUpServer;
import org.evencast.server.core.ServerCounter;
import org.evencast.server.inbox.InboxWatcher;
import org.evencast.server.inbox.WatchSettings;
import org.evencast.server.queue.Signer;
import org.evencast.server.settings.ChannelConfig;
import org.evencast.server.settings.ServerConfig;
import org.evencast.server.status.StalledChannels;
import org.evencast.server.store.Catalogue;
import org.evencast.server.store.RestartWitness;
import org.evencast.server.store.StateDisk;
import org.evencast.server.store.Store;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The sending daemon. Any thread may call.
 *
 * <pre>
 * inbox -> Intake -> store and database -> Feeder -> core -> Wire -> sockets
 *                      |        |                     ^  ^             |
 *                      |        +--- BlockReader -----+  +--- NACKs ---+
 *                      +--> catch-up over HTTP
 * </pre>
 */
public final class Server implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Server.class);

  private final Instant started;
  private final Metrics metrics = new Metrics("evencast_server_");
  private final Supervisor supervisor = Supervisor.current();
  private final Health health;
  private final RestartWitness witness;
  private final StalledChannels stalls = new StalledChannels();
  private final Map<String, ServedChannel> services = new ConcurrentSkipListMap<>();
  private final Parts parts;
  private final ServedChannel.Context context;
  private final SendingRuntime runtime;
  private final StateDisk disk;
  private final @Nullable UnicastSocket nacks;
  private final @Nullable Announcements announcements;
  private final @Nullable CatchUpServer catchUp;
  private @Nullable StatusSite http;
  private volatile ServerConfig config;

  /** Confined to the janitor. */
  private boolean renewing;

  private boolean closed;

  /** As the janitor last saw it, so that a disk that hangs holds up no status. */
  private volatile long diskFreeBytes;

  private Server(Host host, ServerConfig config, Signer signer, Parts parts, Health health)
      throws IOException {
    started = host.clock().instant();
    witness = RestartWitness.inSharedMemory(host);
    this.health = health;
    this.config = config;
    this.parts = parts;
    Store store =
        parts.own(
            Store.open(
                host,
                config.state(),
                new DatabaseOptions().onTrouble(noteDatabase(health)),
                witness));
    disk = store.disk();
    String name = config.name() != null ? config.name() : store.keptName();
    Catalogue catalogue = parts.own(Catalogue.open(store.directory()));
    runtime = parts.own(new SendingRuntime(host, store, config.link(), signer, config.settle()));
    runtime.workers.timer.every(Duration.ofSeconds(1), witness::tick);
    InboxWatcher watcher = new InboxWatcher(host, WatchSettings.DEFAULT);
    parts.onClose(() -> host.await(watcher.ended(), Duration.ofSeconds(5)));
    context =
        new ServedChannel.Context(
            runtime, name, parts.own(watcher), catalogue, metrics, health, new Pairings());
    Counters<ServerCounter> strays = new Counters<>(ServerCounter.class);
    metrics.counter(
        "stray_packets",
        "Datagrams for no channel, at the announcements' port or nack-address.",
        () -> strays.get(ServerCounter.BAD_PACKETS));
    InetSocketAddress listen = config.link().nackListen();
    nacks = listen == null ? null : runtime.loop.openUnicast(listen, runtime.sockets.nacks(strays));
    announcements =
        config.announce() == null
            ? null
            : new Announcements(runtime, name, config.announce(), strays);
    catchUp =
        config.catchUp() == null
            ? null
            : parts.own(new CatchUpServer(host, config.catchUp(), store.directory(), metrics));
  }

  /**
   * Starts a server, and logs that it is ready. An interface that is absent or down is waited for.
   *
   * @throws IOException with a message for the operator
   */
  public static Server start(Host host, ServerConfig config) throws IOException {
    OwnKey key = config.loadKey();
    return start(
        host, config, key == null ? Signer.NONE : (kind, text) -> Signatures.sign(key, kind, text));
  }

  static Server start(Host host, ServerConfig config, Signer signer) throws IOException {
    config.channels().forEach(config.link()::checkMtu);
    Parts parts = new Parts();
    try {
      Health health = new Health();
      return new Supervisor(health)
          .adopt(
              () -> {
                Server server = new Server(host, config, signer, parts, health);
                server.run();
                return server;
              });
    } catch (IOException | RuntimeException e) {
      parts.close();
      throw e;
    }
  }

  private synchronized void run() throws IOException {
    LOG.info("FEC kernel: {}", ReedSolomon.kernelName());
    try (Worker once = runtime.host.newWorker("warm-up", 1)) {
      once.execute(ReedSolomon::warmUp);
    }
    metrics.gauge(
        "rate_bytes_per_second",
        "The set rate of the link.",
        () -> config.link().rate().bytesPerSecond());
    diskFreeBytes = measureDiskFree();
    metrics.gauge(
        "disk_free_bytes", "The space left on the state disk.", () -> (double) diskFreeBytes);
    metrics.gauge(
        "healthy", "1 while /health has nothing to report.", () -> problems().isEmpty() ? 1 : 0);
    if (config.http() != null) {
      Path state = runtime.store.directory();
      http =
          parts.own(
              new StatusSite(
                  config.http(),
                  state,
                  metrics,
                  new ServerPage(runtime.clock, this, services, state)));
    }
    parts.onClose(() -> List.copyOf(services.keySet()).forEach(this::removeChannel));
    applyLive(config);
    for (String known : runtime.store.channelNames()) {
      if (!services.containsKey(known)) {
        LOG.warn(
            "Channel {} is no longer configured; its files stay in {} until it is, or until they are removed",
            known,
            runtime.store.directory().resolve("store"));
      }
    }
    runtime.workers.timer.every(
        Duration.ofMillis(250), () -> services.values().forEach(ServedChannel::checkDeadlines));
    runtime.workers.timer.every(Duration.ofSeconds(1), this::tick);
    runtime.workers.janitor.every(Duration.ofSeconds(1), this::tidy);
    LOG.info(
        "Server {} is ready: {} at {} on {}{}{}",
        context.server(),
        services.size() == 1 ? "1 channel" : services.size() + " channels",
        config.link().rate(),
        String.join(" and ", config.link().interfaces()),
        httpAddress().map(at -> ", status at http://" + Addresses.format(at)).orElse(""),
        catchUpAddress().map(at -> ", catch-up at http://" + Addresses.format(at)).orElse(""));
  }

  /**
   * Changes the settings while the server runs. A channel whose socket or inbox changes is stopped
   * and started, and keeps its stream and queue.
   *
   * @return the keys that differ and need a restart; if there are any, nothing has changed
   * @throws IOException if a channel cannot start; then the earlier settings are back in force
   */
  public synchronized List<String> apply(ServerConfig wanted) throws IOException {
    List<String> fixed = config.keysNeedingRestart(wanted);
    if (fixed.isEmpty()) {
      wanted.channels().forEach(wanted.link()::checkMtu);
      ServerConfig before = config;
      try {
        supervisor.extend(() -> applyLive(wanted));
      } catch (IOException e) {
        supervisor.extend(() -> applyLive(before));
        throw e;
      }
    }
    return fixed;
  }

  private void applyLive(ServerConfig wanted) throws IOException {
    config = wanted;
    if (catchUp != null) {
      catchUp.configure(requireNonNull(wanted.catchUp()));
    }
    runtime.configure(wanted.link(), catchUp == null ? null : catchUp.url(), wanted.stations());
    for (ServedChannel service : List.copyOf(services.values())) {
      ChannelConfig old = service.channel.config();
      if (service.channel.store.witness().hasLapsed()
          || wanted.channels().stream()
              .noneMatch(next -> next.name().equals(old.name()) && old.canBecome(next))) {
        removeChannel(old.name());
      }
    }
    List<ServedChannel.Recovered> fresh = new ArrayList<>();
    for (ChannelConfig channel : wanted.channels()) {
      ServedChannel service = services.get(channel.name());
      if (service != null) {
        service.channel.configure(channel);
      } else {
        fresh.add(ServedChannel.Recovered.of(context, channel));
      }
    }
    // The slow part is over, so the new channels settle while they are announced.
    for (ServedChannel.Recovered channel : fresh) {
      ServedChannel service = new ServedChannel(context, channel);
      services.put(channel.config().name(), service);
      if (catchUp != null) {
        Restriction restriction = channel.restriction();
        catchUp.offer(
            channel.store(),
            restriction == null ? null : restriction::key,
            service.channel.unreadables::report);
      }
    }
    if (announcements != null) {
      announcements.set(services.values().stream().map(service -> service.channel).toList());
    }
  }

  private void removeChannel(String name) {
    ServedChannel service = requireNonNull(services.remove(name));
    if (catchUp != null) {
      catchUp.withdraw(service.channel.store);
    }
    service.close();
  }

  private void tick() {
    services.values().forEach(ServedChannel::tick);
    stalls.look(
        services.values().stream()
            .map(service -> service.channel.progress(config.settle()))
            .toList());
    if (announcements != null) {
      announcements.refresh();
    }
  }

  /**
   * After a pause of the process, its past is as doubtful as after a restart. If a channel cannot
   * start again, as on a full disk, the next turn tries once more.
   */
  private synchronized void renewStreams() {
    try {
      if (!closed) {
        applyLive(config);
      }
      health.clear("channels");
      renewing = false;
    } catch (IOException e) {
      health.report("channels", String.valueOf(e.getMessage()));
    }
  }

  private void tidy() {
    if (renewing
        || services.values().stream()
            .anyMatch(service -> service.channel.store.witness().hasLapsed())) {
      renewing = true;
      renewStreams();
    }
    diskFreeBytes = measureDiskFree();
    boolean low = isDiskLow();
    services.values().forEach(service -> service.tidy(config.history(), config.lossAlert(), low));
  }

  private boolean isDiskLow() {
    try {
      if (!disk.isLow()) {
        health.clear("state disk");
        return false;
      }
      health.report(
          "state disk",
          "it is nearly full, with "
              + new ByteSize(disk.freeBytes())
              + " left, so sent files are not retained; free some space, or lower queue-size and retain-size");
      return true;
    } catch (IOException e) {
      health.report("state disk", DiskErrors.describe(config.state(), e));
      return false;
    }
  }

  private long measureDiskFree() {
    try {
      return disk.freeBytes();
    } catch (IOException e) {
      return 0; // The janitor reports why.
    }
  }

  /** Why the server is unhealthy, a line for each reason; empty when all is well. */
  public List<String> problems() {
    Set<String> problems = new LinkedHashSet<>(health.reasons());
    services.values().forEach(service -> service.channel.problem().ifPresent(problems::add));
    Optional.ofNullable(announcements).flatMap(Announcements::problem).ifPresent(problems::add);
    Optional.ofNullable(nacks).flatMap(UnicastSocket::problem).ifPresent(problems::add);
    // Any other problem is the likely cause of a stall, and says more.
    return List.copyOf(problems.isEmpty() ? stalls.problems() : problems);
  }

  /** What deserves a look, and is no reason to take the server out of service. */
  List<String> warnings() {
    return stalls.warnings();
  }

  /** The stations that the configuration names, each by its name or its address. */
  List<String> namedStations() {
    return config.stations().stream().map(ServerConfig.StationRule::station).toList();
  }

  /** Copies the present state. It waits briefly for the packet loop. */
  public ServerSnapshot snapshot() {
    return new ServerSnapshot(
        context.server(),
        started,
        config.link().rate(),
        problems(),
        diskFreeBytes,
        services.values().stream().map(ServedChannel::view).toList());
  }

  /** Whether all that was taken is sent, and no repair has been asked for in this long. */
  public boolean hasBeenQuietFor(Duration linger) {
    return services.values().stream().allMatch(service -> service.channel.hasBeenQuietFor(linger));
  }

  public Optional<InetSocketAddress> httpAddress() {
    return Optional.ofNullable(http).map(StatusSite::address);
  }

  public Optional<InetSocketAddress> catchUpAddress() {
    return Optional.ofNullable(catchUp).map(CatchUpServer::address);
  }

  /** Stops sending. What is queued, or partly sent, goes on at the next start. */
  @Override
  public synchronized void close() {
    closed = true;
    parts.close();
  }

  private static Consumer<@Nullable String> noteDatabase(Health health) {
    return trouble -> {
      if (trouble == null) {
        health.clear("queue");
      } else {
        health.report("queue", trouble);
      }
    };
  }
}
