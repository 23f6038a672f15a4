package org.evencast.server.daemon;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.evencast.common.config.ConfigException;
import org.evencast.common.files.OpenResources;
import org.evencast.common.host.Host;
import org.evencast.common.host.Worker;
import org.evencast.common.keys.OwnKey;
import org.evencast.common.keys.Signatures;
import org.evencast.common.metrics.ArrivalWatch;
import org.evencast.common.metrics.Counters;
import org.evencast.common.metrics.Health;
import org.evencast.common.metrics.Metrics;
import org.evencast.common.net.Addresses;
import org.evencast.common.net.UnicastSocket;
import org.evencast.common.status.StatusSite;
import org.evencast.common.status.Wording;
import org.evencast.common.threads.Supervisor;
import org.evencast.fec.code.ReedSolomon;
import org.evencast.server.access.Pairings;
import org.evencast.server.catchup.CatchUpServer;
import org.evencast.server.core.ServerCounter;
import org.evencast.server.inbox.InboxWatcher;
import org.evencast.server.inbox.WatchSettings;
import org.evencast.server.orders.OrderRunner;
import org.evencast.server.orders.QueueOrder;
import org.evencast.server.queue.Signer;
import org.evencast.server.settings.ChannelConfig;
import org.evencast.server.settings.ClusterConfig;
import org.evencast.server.settings.ServerConfig;
import org.evencast.server.store.Catalogue;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The sending daemon. Any thread may call.
 *
 * <pre>
 * inbox -> Intake -> QueueWriter -> LaneFeeder -> core -> LinkSockets
 *            |                                    ^  ^         |
 *            +--> store -----> BlockReader -------+  +- NACKs -+
 *                   +--> catch-up over HTTP
 * </pre>
 *
 * The intake and the store belong to its {@link Backing}.
 */
public final class Server implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Server.class);

  /** Each read of a bucket mostly waits, and those of many small objects must overlap. */
  private static final int BUCKET_READERS = 12;

  private final Instant started;
  private final Metrics metrics = new Metrics("evencast_server_");
  private final Supervisor supervisor = Supervisor.current();
  private final Health health;
  private final OpenResources parts;
  private final String name;
  private final SendingRuntime runtime;
  private final Backing backing;
  private final Catalogue catalogue;
  private final InboxWatcher watcher;
  private final ChannelSet channels;
  private final @Nullable UnicastSocket nacks;
  private final @Nullable Announcements announcements;
  private final @Nullable CatchUpServer catchUp;
  private @Nullable StatusSite http;

  private Server(Host host, ServerConfig config, Signer signer, OpenResources parts, Health health)
      throws IOException {
    started = host.clock().instant();

    this.health = health;

    this.parts = parts;
    ClusterConfig cluster = config.cluster();
    backing =
        parts.own(
            cluster == null
                ? new LoneBacking(host, config, health)
                : new ClusterBacking(host, config, cluster, health));
    name = backing.serverName();
    catalogue = parts.own(backing.openCatalogue());
    int readers = cluster == null ? SendingRuntime.diskReaders(host) : BUCKET_READERS;
    runtime =
        parts.own(
            new SendingRuntime(
                host,
                backing.clock(),
                backing.openCatalogue(),
                readers,
                config.link(),
                signer,
                config.settle()));
    InboxWatcher inboxes = new InboxWatcher(host, WatchSettings.DEFAULT);
    parts.onClose(() -> host.await(inboxes.ended(), Duration.ofSeconds(5)));
    watcher = parts.own(inboxes);
    ServedChannel.Context context =
        new ServedChannel.Context(
            runtime,
            backing,
            catalogue,
            metrics,
            health,
            new Pairings(),
            new ArrivalWatch(backing.directory(), host.clock(), health, metrics));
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
            : new Announcements(runtime, backing.ids(), name, config.announce(), strays);
    catchUp =
        config.catchUp() == null
            ? null
            : parts.own(
                new CatchUpServer(
                    host, config.catchUp(), parts.own(backing.openCatalogue()), metrics));
    channels = new ChannelSet(context, config, announcements, catchUp);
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
    OpenResources parts = new OpenResources();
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
    ServerConfig config = channels.config();
    LOG.info("FEC kernel: {}", ReedSolomon.kernelName());
    try (Worker once = runtime.host.newWorker("warm-up", 1)) {
      once.execute(ReedSolomon::warmUp);
    }
    metrics.gauge(
        "rate_bytes_per_second",
        "The set rate of the link.",
        () -> channels.config().link().rate().bytesPerSecond());
    metrics.gauge(
        "allowed_bytes_per_second",
        "What the link may send now: the set rate, or less if it adapts.",
        () -> runtime.allowedRate().bytesPerSecond());
    metrics.gauge(
        "disk_free_bytes", "The space left on the state disk.", backing.disk()::freeBytes);
    metrics.gauge(
        "healthy", "1 while /health has nothing to report.", () -> problems().isEmpty() ? 1 : 0);
    if (config.http() != null) {
      Path state = backing.directory();
      http =
          parts.own(
              new StatusSite(
                  config.http(),
                  state,
                  metrics,
                  new ServerPage(runtime.host.clock(), this, channels, backing)));
    }
    parts.onClose(channels::close);
    parts.onClose(backing::stop);
    backing.start(new Backing.Parts(runtime, watcher, channels, catchUp, metrics), config);
    runtime.workers.timer.every(
        Duration.ofMillis(250),
        () -> channels.byName().values().forEach(ServedChannel::checkDeadlines));
    runtime.workers.timer.every(Duration.ofSeconds(1), channels::tick);
    NodeStanding standing = backing.standing();
    LOG.info(
        "Server {} is ready: {}{} at {} on {}{}{}",
        name,
        standing == null ? "" : "node " + standing.node() + ", ",
        Wording.count(config.channels().size(), "channel"),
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
    List<String> fixed = channels.config().keysNeedingRestart(wanted);
    if (fixed.isEmpty()) {
      wanted.channels().forEach(wanted.link()::checkMtu);
      supervisor.extend(() -> backing.reload(wanted));
    }
    return fixed;
  }

  /**
   * Carries out an operator's order, at any node of a cluster.
   *
   * @return fails with an {@link IOException} that says how far it came. Cancelling it stops the
   *     order
   * @throws ConfigException if there is no such channel
   */
  public CompletableFuture<QueueOrder.Outcome> order(QueueOrder order) throws IOException {
    ChannelConfig channel = channels.config().channel(order.channel());
    return OrderRunner.start(
        order, channel, backing.queueOf(channel.name()), catalogue, runtime.workers.orders);
  }

  /** Why the server is unhealthy, a line for each reason; empty when all is well. */
  public List<String> problems() {
    Set<String> problems = new LinkedHashSet<>(health.reasons());
    channels.byName().values().forEach(served -> served.channel.problem().ifPresent(problems::add));
    Optional.ofNullable(announcements).flatMap(Announcements::problem).ifPresent(problems::add);
    Optional.ofNullable(nacks).flatMap(UnicastSocket::problem).ifPresent(problems::add);
    // Any other problem is the likely cause of a stall, and says more.
    return List.copyOf(problems.isEmpty() ? channels.stalls().problems() : problems);
  }

  /** What deserves a look, and is no reason to take the server out of service. */
  List<String> warnings() {
    NodeStanding standing = backing.standing();
    return Stream.concat(
            channels.stalls().warnings().stream(),
            standing == null ? Stream.empty() : standing.cluster().warnings().stream())
        .toList();
  }

  /** The stations that the configuration names, each by its name or its address. */
  List<String> namedStations() {
    return channels.config().stations().stream().map(ServerConfig.StationRule::station).toList();
  }

  /** Copies the present state. It waits briefly for the packet loop. */
  public ServerSnapshot snapshot() {
    return new ServerSnapshot(
        name,
        started,
        runtime.allowedRate(),
        problems(),
        backing.disk().freeBytes(),
        channels.byName().values().stream().map(ServedChannel::view).toList());
  }

  /** Whether all that was taken is sent, and no repair has been asked for in this long. */
  public boolean hasBeenQuietFor(Duration linger) {
    NodeStanding standing = backing.standing();
    return (standing == null || standing.queuesEmpty())
        && channels.byName().values().stream()
            .allMatch(served -> served.channel.hasBeenQuietFor(linger));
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

    parts.close();
  }
}
