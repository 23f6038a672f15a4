package org.evencast.client.daemon;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.evencast.client.access.StationKeys;
import org.evencast.client.catchup.CatchUp;
import org.evencast.client.core.ReceiverCore;
import org.evencast.client.core.ReceiverSettings;
import org.evencast.client.handoff.Handoff;
import org.evencast.client.ledger.Ledger;
import org.evencast.client.order.OrderKeeper;
import org.evencast.client.pipeline.Pipeline;
import org.evencast.client.receipts.ReceiptKeeper;
import org.evencast.client.settings.ClientSettings;
import org.evencast.client.settings.Limits;
import org.evencast.client.settings.Subscriptions;
import org.evencast.common.files.OpenResources;
import org.evencast.common.files.StateDirectory;
import org.evencast.common.host.Host;
import org.evencast.common.host.HostClock;
import org.evencast.common.host.Worker;
import org.evencast.common.http.HttpSettings;
import org.evencast.common.metrics.ArrivalWatch;
import org.evencast.common.metrics.Health;
import org.evencast.common.metrics.Metrics;
import org.evencast.common.net.Addresses;
import org.evencast.common.net.Alarm;
import org.evencast.common.net.PacketLoop;
import org.evencast.common.status.DiskReads;
import org.evencast.common.status.StatusSite;
import org.evencast.common.threads.Supervisor;
import org.evencast.common.util.BufferPool;
import org.evencast.fec.code.ReedSolomon;
import org.evencast.reception.via.Reception;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A running station: builds its parts, starts them and stops them. Any thread may use it.
 *
 * <pre>
 * {@link AnnouncementListener} -> {@link JoinedChannels} -> a {@link JoinedChannel} for each group
 * {@link GroupSocket} -> the core -> {@link StreamDriver} -> {@link Pipeline} -> destination
 *                  |-> {@link ReturnPath}   |-> {@link Ledger} -> {@link CatchUp}
 * </pre>
 */
public final class Client implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Client.class);

  private static final long MOST_IDLE_BUFFER_BYTES = 16 << 20;
  private static final Duration PIPELINE_STOP_WAIT = Duration.ofSeconds(30);
  private static final Duration RECEIPTS_STOP_WAIT = Duration.ofSeconds(2);
  private static final Duration HANDOFF_STOP_WAIT = Duration.ofSeconds(5);

  /** A stop lets downloads record their progress, and does not wait for a silent service. */
  private static final Duration CATCH_UP_STOP_WAIT = Duration.ofSeconds(1);

  private final Supervisor supervisor = Supervisor.current();
  private final Metrics metrics = new Metrics("evencast_client_");
  private final CompletableFuture<Client> ready = new CompletableFuture<>();
  private final ClientSettings settings;
  private final OpenResources parts;
  private final long startedNs;
  private final Handoff handoff;
  private final Ledger ledger;
  private final PacketLoop loop;
  private final Pipeline pipeline;
  private final Alarm corePoll;
  private final ReceiverCore receiver;
  private final PausedObjects paused;
  private final ReceiptKeeper receipts;
  private final CatchUp catchUp;
  private final JoinedChannels channels;
  private final Housekeeping housekeeping;
  private final ClientSnapshots snapshots;
  private final @Nullable StatusSite http;

  /**
   * Starts a station. An interface or a destination that is not there yet is no error: the station
   * is unhealthy until it comes.
   *
   * @throws IOException with a message for the operator
   */
  public static Client start(Host host, ClientSettings settings, ClientOptions options)
      throws IOException {
    OpenResources parts = new OpenResources();
    try {
      Health health = new Health();
      Supervisor supervisor = new Supervisor(health);
      return supervisor.adopt(
          () -> {
            Client client = new Client(host, settings, options, parts, health);
            client.begin();
            return client;
          });
    } catch (IOException | RuntimeException e) {
      parts.close();
      throw e;
    }
  }

  /** Parts are closed in the reverse of the order in which {@code parts} is given them. */
  private Client(
      Host host, ClientSettings settings, ClientOptions options, OpenResources parts, Health health)
      throws IOException {
    this.settings = settings;
    this.parts = parts;
    HostClock clock = host.clock();
    Limits limits = settings.limits();
    startedNs = clock.nanos();
    StationKeys keys =
        parts.own(new StationKeys(host, settings.keys().trust(), settings.keys().loadKey()));

    // The disk side.
    Latencies latencies = new Latencies(metrics, clock);
    ExpectedProducts expected =
        new ExpectedProducts(new ArrivalWatch(settings.state(), clock, health, metrics));
    handoff = new Handoff(host, settings.state(), health, metrics);
    FileListeners listeners =
        new FileListeners(
            Stream.concat(Stream.of(latencies, expected, handoff), options.listeners.stream())
                .toList());
    StateDirectory state = parts.own(StateDirectory.open(settings.state()));
    ledger =
        parts.own(
            Ledger.open(
                host,
                state.path(),
                limits.database().bytes(),
                settings.durable(),
                health,
                handoff.copiedCursor()));
    // The outbox outlasts the pipeline, which may have to wait for it.
    parts.own(handoff);
    parts.onClose(() -> host.await(handoff.stop(), HANDOFF_STOP_WAIT));
    loop = parts.own(host.newLoop("packets")); // It outlasts the pipeline, which answers on it.
    corePoll = loop.newAlarm(this::pollCore);
    receiver = newCore(host, settings, keys, ledger, () -> corePoll.wakeAt(startedNs));
    Downtime downtime = new Downtime(state.path(), clock, startedNs);
    receipts =
        parts.own(
            new ReceiptKeeper(
                host,
                state.path(),
                ledger,
                settings.durable(),
                downtime.aliveMs,
                loop,
                receiver.receipts(),
                health));
    parts.onClose(() -> host.await(receipts.stop(), RECEIPTS_STOP_WAIT));
    pipeline =
        parts.own(new Pipeline(host, state, ledger, health, listeners, limits, settings.durable()));
    parts.onClose(() -> host.await(pipeline.stop(), PIPELINE_STOP_WAIT));
    catchUp = parts.own(new CatchUp(host, settings, keys.isTrusting(), ledger, health));
    parts.onClose(() -> host.await(catchUp.stop(), CATCH_UP_STOP_WAIT));

    // What runs on the packet loop.
    loop.gatherReads();

    paused = new PausedObjects(receiver, pipeline, clock);

    ReturnPath returnPath = new ReturnPath(loop, settings);
    Reception reception = new Reception(loop, settings.via(), settings.interfaces(), 0);
    channels =
        newChannels(
            new GroupSocket.Joiner(reception, keys, loop, health, options.losesPacket),
            new StreamOpener(
                ledger,
                pipeline,
                paused,
                receiver,
                catchUp,
                keys,
                downtime,
                listeners,
                new OrderKeeper(loop, limits, metrics),
                loop),
            new ChannelDirectory(keys.isTrusting()),
            returnPath,
            health);
    ChannelTotals totals = new ChannelTotals(ledger, clock, metrics);
    housekeeping =
        new Housekeeping(
            loop,
            channels,
            latencies,
            paused,
            pipeline,
            downtime,
            ledger.oneCopy(),
            () -> {
              totals.tick();
              expected.tick(pipeline.subscriptions(), ledger, pipeline.chores());
            });
    warmUp(host, keys);

    // What an operator sees.
    DiskReads disk = new DiskReads();
    snapshots = new ClientSnapshots(loop, channels, receiver, listeners, health, limits);
    reception.export(metrics);

    metrics.bind(ledger.oneCopyCounters());
    StationMetrics.exportTotals(metrics, ledger, listeners, catchUp, returnPath, health);
    StationMetrics.exportLimits(metrics, settings, loop, receiver, disk);
    http = serveStatus(latencies, disk);
  }

  /** Completes once the station has logged that it is ready. */
  public CompletableFuture<Client> ready() {
    return ready;
  }

  /** Where the ledger's feed stood before this run. */
  public long firstCursor() {
    return ledger.firstCursor();
  }

  /** Replaces the subscriptions. Channels that stay subscribed are not disturbed. */
  public void subscribe(Subscriptions subscriptions) throws IOException {
    supervisor.extend(() -> prepareHandoff(subscriptions));
    loop.run(() -> channels.subscribe(subscriptions, loop.clock().nanos()));
    prepareRoutes(subscriptions);
  }

  /**
   * Applies new settings.
   *
   * @return the keys that differ and need a restart; if there are any, nothing has changed
   */
  public List<String> apply(ClientSettings wanted) throws IOException {
    List<String> fixed = settings.keysNeedingRestart(wanted);
    if (fixed.isEmpty()) {
      subscribe(wanted.subscriptions());
    }
    return fixed;
  }

  /** The station now, or as it was when it was closed. */
  public ClientSnapshot snapshot() {
    return snapshots.take();
  }

  /**
   * Why it is unhealthy, a line for each reason. It answers even while the packet loop is stuck.
   */
  public List<String> problems() {
    return snapshots.problems();
  }

  /** For threads that work for this station and are made after its start. */
  public Supervisor supervisor() {
    return supervisor;
  }

  public Optional<InetSocketAddress> httpAddress() {
    return Optional.ofNullable(http).map(StatusSite::address);
  }

  /** Publishes what is complete, and keeps the rest for the next start. */
  @Override
  public synchronized void close() {
    parts.close();
  }

  private JoinedChannels newChannels(
      GroupSocket.Joiner joiner,
      StreamOpener opener,
      ChannelDirectory directory,
      ReturnPath returnPath,
      Health health) {
    ActivityLog activity = new ActivityLog(startedNs);
    return new JoinedChannels(
        wanted ->
            new JoinedChannel(
                wanted, settings.start(), joiner, receiver, opener, returnPath, health, metrics),
        new AnnouncementListener(joiner, directory, activity, health, metrics),
        activity,
        ledger,
        pipeline.subscriptions(),
        paused,
        health);
  }

  private @Nullable StatusSite serveStatus(Latencies latencies, DiskReads disk) throws IOException {
    HttpSettings port = settings.http();
    if (port == null) {
      return null;
    }
    Path state = settings.state().toRealPath();
    ClientPage page =
        new ClientPage(
            settings.name(),
            snapshots,
            ledger,
            pipeline::waitingFiles,
            handoff::targets,
            latencies,
            state,
            disk,
            loop.clock());
    return parts.own(new StatusSite(port, state, metrics, page));
  }

  /** Takes up what the last run left, and only then joins the groups. */
  private void begin() throws IOException {
    Subscriptions subscriptions = settings.subscriptions();
    pipeline.subscriptions().subscribe(subscriptions);
    prepareHandoff(subscriptions);
    List<Runnable> pauses = new ArrayList<>();
    pipeline.start((stream, partial) -> pauses.add(() -> paused.keep(stream, partial)));
    ledger.onAbandoned((stream, from, to) -> loop.execute(() -> channels.forget(stream, from, to)));
    parts.onClose(() -> loop.run(this::stopReceiving));
    loop.run(
        () -> {
          pauses.forEach(Runnable::run);
          channels.start(settings.announce(), subscriptions, startedNs);
          housekeeping.start(this::becomeReady, loop.clock().nanos());
        });
    prepareRoutes(subscriptions);
    receipts.start();
    catchUp.start();
  }

  /** So that trouble shows early, and a route's disk is known before it is ever unmounted. */
  private void prepareRoutes(Subscriptions subscriptions) {
    subscriptions.routeBases().forEach(pipeline::prepare);
  }

  private void prepareHandoff(Subscriptions subscriptions) throws IOException {
    handoff.prepare(
        subscriptions.all(),
        new Handoff.Station(ledger.feedHold(), pipeline.subscriptions(), pipeline.mounts()));
  }

  private void becomeReady() {
    LOG.info(
        "Station {} is ready; channels joined: {}{}",
        settings.name(),
        channels.snapshot(loop.clock().nanos()).size(),
        httpAddress().map(at -> "; status at http://" + Addresses.format(at)).orElse(""));
    ready.complete(this);
  }

  private void pollCore(long nowNs) {
    corePoll.wakeNoLaterThan(receiver.poll(nowNs));
  }

  private void stopReceiving() {
    snapshots.keepLast();
    housekeeping.stop();
    channels.close();
  }

  private static ReceiverCore newCore(
      Host host, ClientSettings settings, StationKeys keys, Ledger ledger, Runnable wake) {
    Limits limits = settings.limits();
    return new ReceiverCore(
        new ReceiverSettings(
            1 + (int) (ledger.stationId() % (Integer.MAX_VALUE - 1)),
            settings.name(),
            settings.nack(),
            keys.isTrusting(),
            limits.incompleteFiles(),
            limits.staging().bytes(),
            limits.memory().bytes()),
        new BufferPool(Math.min(MOST_IDLE_BUFFER_BYTES, limits.memory().bytes() / 4)),
        new SplittableRandom(host.random().nextLong()),
        wake);
  }

  /** Has the JIT compile decoding and cryptography before the first packet needs them. */
  private static void warmUp(Host host, StationKeys keys) {
    try (Worker worker = host.newWorker("warm-up", 1)) {
      worker.execute(
          () -> {
            LOG.info("FEC kernel: {}", ReedSolomon.kernelName());
            ReedSolomon.warmUp();
          });
    }
    keys.warmUp();
  }
}
