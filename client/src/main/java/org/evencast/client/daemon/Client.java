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
import java.util.concurrent.RejectedExecutionException;
import java.util.stream.Stream;
import org.evencast.client.access.StationKeys;
import org.evencast.client.catchup.CatchUp;
import org.evencast.client.core.ReceiverCore;
import org.evencast.client.core.ReceiverSettings;
import org.evencast.client.handoff.Handoff;
import org.evencast.client.ledger.Ledger;
import org.evencast.client.pipeline.Pipeline;
import org.evencast.client.settings.ClientSettings;
import org.evencast.client.settings.Limits;
import org.evencast.client.settings.Subscriptions;
import org.evencast.common.files.Parts;
import org.evencast.common.files.StateDirectory;
import org.evencast.common.host.Host;
import org.evencast.common.host.HostClock;
import org.evencast.common.host.Worker;
import org.evencast.common.http.HttpSettings;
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
 * A running station. Any thread may use it.
 *
 * <pre>
 * announcements -> {@link JoinedChannels} -> a socket and a session for each channel
 * session -> blocks -> {@link Pipeline}: stage, verify, publish -> destination
 *    |-> NACKs                  |-> {@link Ledger}
 * </pre>
 */
public final class Client implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Client.class);

  /** A station whose server is down is ready all the same. */
  private static final long LONGEST_START_NS = Duration.ofSeconds(2).toNanos();

  private static final long STARTING_TICK_NS = Duration.ofMillis(10).toNanos();
  private static final long TICK_NS = Duration.ofSeconds(1).toNanos();
  private static final long MOST_IDLE_BUFFER_BYTES = 16 << 20;
  private static final Duration PIPELINE_PATIENCE = Duration.ofSeconds(30);
  private static final Duration HANDOFF_PATIENCE = Duration.ofSeconds(5);

  /** A stop lets downloads record their progress, and does not wait for a silent service. */
  private static final Duration CATCH_UP_PATIENCE = Duration.ofSeconds(1);

  private final Host host;
  private final HostClock clock;
  private final long startedNs;
  private final Supervisor supervisor = Supervisor.current();
  private final Parts parts;
  private final Metrics metrics = new Metrics("evencast_client_");
  private final Latencies latencies;
  private final FileEvents listeners;
  private final Station station;
  private final JoinedChannels groups;
  private final Handoff handoff;
  private final Alarm poll;
  private final Alarm tick;
  private final CompletableFuture<Client> ready = new CompletableFuture<>();
  private long joinedNs;
  private @Nullable StatusSite http;
  private volatile @Nullable ClientSnapshot last;

  /**
   * Starts a station. An interface or a destination that is not there yet is no error: the station
   * is unhealthy until it comes.
   *
   * @throws IOException with a message for the operator
   */
  public static Client start(Host host, ClientSettings settings, ClientOptions options)
      throws IOException {
    Parts parts = new Parts();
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

  private Client(
      Host host, ClientSettings settings, ClientOptions options, Parts parts, Health health)
      throws IOException {
    this.host = host;
    this.parts = parts;
    clock = host.clock();
    startedNs = clock.nanos();
    latencies = new Latencies(metrics, clock);
    StationKeys access =
        parts.own(new StationKeys(host, settings.keys().trust(), settings.keys().loadKey()));
    handoff = new Handoff(host, settings.state(), health);
    listeners =
        new FileEvents(
            Stream.concat(Stream.of(latencies, handoff), options.listeners.stream()).toList());
    StateDirectory state = parts.own(StateDirectory.open(settings.state()));
    Limits limits = settings.limits();
    Ledger ledger =
        parts.own(
            Ledger.open(host, state.path(), limits.database().bytes(), settings.durable(), health));
    PacketLoop loop = parts.own(host.newLoop("packets"));
    loop.gatherReads();
    Pipeline pipeline =
        parts.own(new Pipeline(host, state, ledger, health, listeners, limits, settings.durable()));
    parts.onClose(() -> host.await(pipeline.stop(), PIPELINE_PATIENCE));
    Alarm pollAlarm = loop.newAlarm(this::poll);
    ReceiverCore receiver =
        new ReceiverCore(
            receiverSettings(settings, access, ledger),
            new BufferPool(Math.min(MOST_IDLE_BUFFER_BYTES, limits.memory().bytes() / 4)),
            new SplittableRandom(host.random().nextLong()),
            () -> pollAlarm.wakeAt(startedNs));
    poll = pollAlarm;
    tick = loop.newAlarm(this::tick);
    station =
        new Station(
            settings,
            options,
            loop,
            new Reception(loop, settings.via(), settings.interfaces(), 0),
            receiver,
            ledger,
            pipeline,
            new PausedObjects(receiver, pipeline, clock),
            new Downtime(state.path(), clock, startedNs),
            parts.own(new CatchUp(host, settings, access.isTrusting(), ledger, health)),
            new ReturnPath(loop, settings),
            access,
            listeners,
            health,
            metrics);
    parts.onClose(() -> host.await(station.catchUp().stop(), CATCH_UP_PATIENCE));
    groups = new JoinedChannels(station);
  }

  /** Completes once the station has logged that it is ready. */
  public CompletableFuture<Client> ready() {
    return ready;
  }

  /** Where the ledger's feed stood before this run. */
  public long firstCursor() {
    return station.ledger().firstCursor();
  }

  /** Replaces the subscriptions. Channels that stay subscribed are not disturbed. */
  public void subscribe(Subscriptions subscriptions) throws IOException {
    supervisor.extend(
        () ->
            handoff.prepare(
                subscriptions.all(), station.pipeline().rules(), station.pipeline().mounts()));
    station.loop().run(() -> groups.subscribe(subscriptions, clock.nanos()));
  }

  /**
   * Applies new settings.
   *
   * @return the keys that differ and need a restart; if there are any, nothing has changed
   */
  public List<String> apply(ClientSettings wanted) throws IOException {
    List<String> fixed = station.settings().keysNeedingRestart(wanted);
    if (fixed.isEmpty()) {
      subscribe(wanted.subscriptions());
    }
    return fixed;
  }

  /** The station now, or as it was when it was closed. */
  public ClientSnapshot snapshot() {
    try {
      return last != null ? last : station.loop().call(this::takeSnapshot);
    } catch (RejectedExecutionException e) {
      return Optional.ofNullable(last).orElseThrow(() -> e);
    }
  }

  /**
   * Why it is unhealthy, a line for each reason. It answers even while the packet loop is stuck.
   */
  public List<String> problems() {
    ClientSnapshot closed = last;
    return closed != null ? closed.problems() : station.health().reasons();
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

  private void begin() throws IOException {
    try (Worker warmUp = host.newWorker("warm-up", 1)) {
      warmUp.execute(Client::warmUpCoding);
    }
    station.reception().export(station.metrics());
    station.access().warmUp();
    DiskReads disk = new DiskReads();
    StationMetrics.export(station, listeners, groups, disk);
    HttpSettings port = station.settings().http();
    if (port != null) {
      Path state = station.settings().state().toRealPath();
      http =
          parts.own(
              new StatusSite(
                  port,
                  state,
                  metrics,
                  new ClientPage(this::snapshot, station, latencies, state, disk)));
    }
    station.metrics().bind(handoff.counters);
    Subscriptions subscriptions = station.settings().subscriptions();
    station.pipeline().rules().subscribe(subscriptions);
    parts.own(handoff);
    parts.onClose(() -> host.await(handoff.stop(), HANDOFF_PATIENCE));
    handoff.prepare(subscriptions.all(), station.pipeline().rules(), station.pipeline().mounts());
    PacketLoop loop = station.loop();
    List<Runnable> leftovers = new ArrayList<>();
    station
        .pipeline()
        .start((stream, partial) -> leftovers.add(() -> station.leftovers().keep(stream, partial)));
    station
        .ledger()
        .onAbandoned((stream, from, to) -> loop.execute(() -> groups.forget(stream, from, to)));
    parts.onClose(() -> loop.run(this::stopReceiving));
    loop.run(
        () -> {
          leftovers.forEach(Runnable::run);
          groups.start(startedNs);
          joinedNs = clock.nanos();
          tick(joinedNs);
        });
    station.catchUp().start();
  }

  private void poll(long nowNs) {
    poll.wakeNoLaterThan(station.receiver().poll(nowNs));
  }

  private void tick(long nowNs) {
    groups.tick(nowNs);
    latencies.follow(groups.snapshot(nowNs), groups.subscriptions());
    station.leftovers().expire(nowNs);
    station.pipeline().probe();
    station.downtime().renew(station.pipeline().chores());
    if (!ready.isDone() && (groups.isSettled() || nowNs - joinedNs > LONGEST_START_NS)) {
      LOG.info(
          "Station {} is ready; channels joined: {}{}",
          station.settings().name(),
          groups.snapshot(nowNs).size(),
          httpAddress().map(at -> "; status at http://" + Addresses.format(at)).orElse(""));
      ready.complete(this);
    }
    tick.wakeAt(nowNs + (ready.isDone() ? TICK_NS : STARTING_TICK_NS));
  }

  private void stopReceiving() {
    last = takeSnapshot();
    tick.cancel();
    groups.close();
  }

  private ClientSnapshot takeSnapshot() {
    ReceiverCore receiver = station.receiver();
    return new ClientSnapshot(
        groups.offers(),
        groups.snapshot(clock.nanos()),
        station.health().reasons(),
        listeners.deliveredFiles.get(),
        listeners.deliveredBytes.get(),
        receiver.incomplete(),
        receiver.stagingBytes(),
        receiver.memoryBytes(),
        station.settings().limits());
  }

  private static ReceiverSettings receiverSettings(
      ClientSettings settings, StationKeys access, Ledger ledger) {
    Limits limits = settings.limits();
    return new ReceiverSettings(
        1 + (int) (ledger.stationId() % (Integer.MAX_VALUE - 1)),
        settings.name(),
        settings.nack(),
        access.isTrusting(),
        limits.incompleteFiles(),
        limits.staging().bytes(),
        limits.memory().bytes());
  }

  private static void warmUpCoding() {
    LOG.info("FEC kernel: {}", ReedSolomon.kernelName());
    ReedSolomon.warmUp();
  }
}
