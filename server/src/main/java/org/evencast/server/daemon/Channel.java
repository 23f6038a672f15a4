package org.evencast.server.daemon;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.evencast.common.metrics.Counters;
import org.evencast.common.net.GroupAddress;
import org.evencast.common.threads.Supervisor;
import org.evencast.common.units.Rate;
import org.evencast.server.access.Restriction;
import org.evencast.server.core.BlockRead;
import org.evencast.server.core.ChannelPort;
import org.evencast.server.core.ChannelSender;
import org.evencast.server.core.Outgoing;
import org.evencast.server.core.Pass;
import org.evencast.server.core.ServerCounter;
import org.evencast.server.core.StationView;
import org.evencast.server.intake.Intake;
import org.evencast.server.queue.QueueCounter;
import org.evencast.server.queue.QueueState;
import org.evencast.server.queue.SealedObject;
import org.evencast.server.queue.SendQueue;
import org.evencast.server.queue.Signer;
import org.evencast.server.settings.ChannelConfig;
import org.evencast.server.status.StalledChannels;
import org.evencast.server.store.ChannelStore;
import org.evencast.server.store.FailedRead;
import org.evencast.wire.Announcement;
import org.evencast.wire.Statement;
import org.jspecify.annotations.Nullable;

/** A running channel: its socket, its part of the core and its queue. Any thread may call. */
public final class Channel implements Intake.Sink {
  public final ChannelStore store;
  public final Counters<ServerCounter> packets = new Counters<>(ServerCounter.class);
  public final Counters<QueueCounter> files;

  /** That of the current stream. Confined to the packet loop, as are the next two. */
  final ChannelSender sender;

  final LaneFeeder feeder;
  final ChannelFeedback feedback;

  /** Null for an open channel. */
  final @Nullable Restriction restriction;

  private final SendingRuntime runtime;
  private final UnreadableReporter unreadables;
  private final StreamSenders senders;
  private final LinkSockets.Socket socket;

  private final boolean warm;
  private volatile ChannelConfig config;
  private volatile @Nullable InetSocketAddress nackAddress;
  private volatile Runnable onCommit = () -> {};

  /** Runs on the packet loop, so that no poll comes before the resumed passes. */
  private Channel(
      SendingRuntime runtime,
      ChannelStore store,
      ChannelConfig config,
      SendQueue loaded,
      @Nullable Restriction restriction,
      Counters<QueueCounter> files,
      boolean warm) {
    this.files = files;
    this.warm = warm;
    this.runtime = runtime;
    this.restriction = restriction;
    this.store = store;
    this.config = config;
    socket = runtime.sockets.open(runtime.link(), config.destination(), packets);
    nackAddress = runtime.nackAddress(socket);
    StreamSenders onAir =
        new StreamSenders(
            runtime.clock,
            runtime.sockets.transmitter,
            store.history(),
            loaded.state(),
            runtime.settings(config, nackAddress, warm),
            Port::new,
            packets);
    senders = onAir;
    sender = onAir.current;
    unreadables =
        new UnreadableReporter(
            runtime.clock, store, files, list -> runtime.loop.execute(() -> onAir.list(list)));
    if (restriction != null) {
      restriction.attach(sender, runtime.clock.nanos());
    }
    feedback =
        new ChannelFeedback(runtime, store.stream(), this::config, onAir, restriction, packets);
    feeder =
        new LaneFeeder(runtime, store, senders, loaded, files, this::config, () -> onCommit.run());
    feeder.offerRoom();
  }

  /** For a channel that is open to all, and has no server around it. */
  public static Channel open(SendingRuntime runtime, ChannelStore store, ChannelConfig config) {
    SendQueue loaded = store.loadQueue(runtime.signer);
    return open(runtime, store, config, loaded, null, new Counters<>(QueueCounter.class), false);
  }

  static Channel open(
      SendingRuntime runtime,
      ChannelStore store,
      ChannelConfig config,
      SendQueue loaded,
      @Nullable Restriction restriction,
      Counters<QueueCounter> files,
      boolean warm) {
    return runtime.loop.call(
        () -> new Channel(runtime, store, config, loaded, restriction, files, warm));
  }

  @Override
  public ChannelConfig config() {
    return config;
  }

  @Override
  public Rate linkRate() {
    return runtime.link().rate();
  }

  @Override
  public long queuedBytes() {
    return queueState().queued().footprint();
  }

  @Override
  public void enqueue(List<SealedObject> objects) {
    Supervisor.follow(feeder.queue.enqueue(objects));
  }

  @Override
  public Counters<QueueCounter> counters() {
    return files;
  }

  /** Names what to run on the packet loop after each change to the queue. */
  void onCommit(Runnable action) {
    onCommit = action;
  }

  void configure(ChannelConfig wanted) {
    config = wanted;
    runtime.loop.run(
        () -> {
          reconfigure();
          feeder.offerRoom();
        });
  }

  private void reconfigure() {
    nackAddress = runtime.nackAddress(socket);
    senders.configure(runtime.settings(config, nackAddress, warm));
  }

  void confirmUnreadable(FailedRead read) {
    runtime.reader.confirm(store, read, unreadables::report);
  }

  /** About once a second. */
  void tick() {
    runtime.loop.execute(() -> senders.tick(runtime.signer != Signer.NONE));
    // The signed address for NACKs changes when the socket opens late or the host gets another.
    if (!Objects.equals(nackAddress, runtime.nackAddress(socket))) {
      runtime.loop.execute(this::reconfigure);
    }
  }

  /** The roster's names for these stations' keys; none on an open channel. */
  List<String> listedNames(List<StationView> stations) {
    return restriction == null
        ? List.of()
        : runtime.loop.call(
            () ->
                stations.stream()
                    .flatMap(station -> restriction.listedName(station.id()).stream())
                    .toList());
  }

  public List<StationView> stations() {
    return runtime.loop.call(
        () -> {
          List<StationView> heard = sender.stations(runtime.clock.nanos());
          return restriction == null ? heard : restriction.markRemoved(heard);
        });
  }

  /** Those of a restricted channel's roster that have not reported. */
  List<String> unheardStations() {
    return restriction == null
        ? List.of()
        : restriction.stationsWithout(runtime.loop.call(restriction::heardKeys));
  }

  public boolean hasBeenQuietFor(Duration linger) {
    return store.unrecorded().count() == 0
        && queueState().queued().objects() == 0
        && Duration.ofNanos(runtime.loop.call(senders::quietNs)).compareTo(linger) >= 0;
  }

  public QueueState queueState() {
    return feeder.queue.state();
  }

  /** How long the oldest file has waited for its first pass. */
  Duration queueAge() {
    return queueState().age(runtime.clock.micros());
  }

  /** Asks something of the current stream's sender, and waits for the answer. */
  public <T> T ask(Function<ChannelSender, T> question) {
    return runtime.loop.call(() -> question.apply(sender));
  }

  /** Tells the current stream's sender something, and waits until it has heard. */
  public void tell(Consumer<ChannelSender> order) {
    runtime.loop.run(() -> order.accept(sender));
  }

  /** Declares that the stream has ended, and that nothing can be repaired any more. */
  public void withdraw() {
    runtime.loop.run(
        () -> {
          feeder.withdraw();
          sender.finish();
        });
  }

  /** How far it has come, and whether it has reason to come further. */
  StalledChannels.Progress progress(Duration settle) {
    QueueState queue = queueState();
    boolean hasWork =
        queue.oldestUs() != QueueState.NONE
            || (queue.queued().objects() > 0 && queue.restingSinceUs() == QueueState.NONE);
    boolean held = queue.paused() || (restriction != null && restriction.isHolding());
    long bitsPerSecond =
        Math.min(
            runtime.allowedRate().bitsPerSecond(),
            config.maxRate() == null ? Long.MAX_VALUE : config.maxRate().bitsPerSecond());
    Duration packetTime = Duration.ofMillis(8_000L * config.coding().segmentSize() / bitsPerSecond);
    return new StalledChannels.Progress(
        config.name(),
        hasWork && !held && problem().isEmpty(),
        packets.get(ServerCounter.SOURCE_PACKETS)
            + packets.get(ServerCounter.PARITY_PACKETS)
            + packets.get(ServerCounter.REPAIR_PACKETS),
        // Headers and heartbeats take their share of a thin channel, too.
        packetTime.multipliedBy(8).plus(settle).plusNanos(config.coding().protection().spreadNs()));
  }

  long sendErrors() {
    return socket.sender.sendErrors();
  }

  /** Why no interface takes its packets. */
  Optional<String> outageOfLink() {
    return socket.sender.outage();
  }

  /** Why the channel cannot send, hear NACKs or follow its stations. */
  Optional<String> problem() {
    return socket
        .sender
        .problem()
        .or(feedback::problem)
        .or(
            () ->
                Optional.ofNullable(restriction)
                    .flatMap(Restriction::problem)
                    .map(reason -> "channel " + config.name() + ": " + reason));
  }

  /** The channel as announced. A source that is not known yet is left out until it is. */
  Announcement.Channel announced() {
    GroupAddress address = config.destination().address();
    InetAddress source =
        address.source() != null
            ? address.source()
            : socket.sender.localAddress().map(InetSocketAddress::getAddress).orElse(null);
    return new Announcement.Channel(
        config.name(),
        store.stream().epoch(),
        address.group(),
        config.destination().sourceSpecific() ? source : null,
        restriction != null);
  }

  public void close() {
    runtime.loop.run(
        () -> {
          feeder.queue.close();
          feedback.close();
          senders.close();
        });
    store.witness().close();
    socket.sender.close();
  }

  private final class Port implements ChannelPort {
    private final Consumer<List<Outgoing>> recalled;

    Port(Consumer<List<Outgoing>> recalled) {
      this.recalled = recalled;
    }

    @Override
    public boolean isWritable() {
      return socket.isWritable();
    }

    @Override
    public void send(byte[] packet, int length) {
      if (restriction == null) {
        socket.send(packet, length);
      } else {
        restriction.send(packet, length, socket);
      }
    }

    @Override
    public void read(BlockRead read) {
      runtime.reader.read(store, read, feeder.onAir(read.object().stored()), unreadables::report);
    }

    @Override
    public void roomMade() {
      feeder.offerRoom();
    }

    @Override
    public void progressed(Pass pass, int blocks) {
      feeder.progressed(pass, blocks);
    }

    @Override
    public void passed(Pass pass, boolean whole) {
      feeder.passed(pass, whole);
    }

    @Override
    public void recall(long from, long to) {
      runtime.reader.recall(store, from, to, recalled);
    }

    @Override
    public void sign(Statement kind, byte[] statement, Consumer<byte[]> then) {
      runtime.sign(kind, statement, then);
    }
  }
}
