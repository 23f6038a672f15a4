package org.evencast.client.daemon;

import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.evencast.client.access.PacketGate;
import org.evencast.client.core.ClientCounter;
import org.evencast.client.core.Encounter;
import org.evencast.client.core.Session;
import org.evencast.client.core.SessionPort;
import org.evencast.client.core.Stream;
import org.evencast.client.core.StreamPort;
import org.evencast.client.core.StreamView;
import org.evencast.client.ledger.StreamLedger;
import org.evencast.client.settings.ClientSettings;
import org.evencast.common.metrics.Counters;
import org.evencast.common.metrics.Metrics;
import org.evencast.common.net.GroupAddress;
import org.evencast.wire.Packet;
import org.evencast.wire.Position;
import org.evencast.wire.Statement;
import org.evencast.wire.Status;
import org.evencast.wire.StreamId;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A joined channel: its socket, its session and its streams. Confined to the packet loop. */
final class JoinedChannel implements SessionPort, GroupSocket.Handler {
  private static final Logger LOG = LoggerFactory.getLogger(JoinedChannel.class);

  private final Station station;
  private final String channel;
  private final Function<StreamId, Optional<Path>> directories;
  private final Counters<ClientCounter> counters = new Counters<>(ClientCounter.class);
  private final List<StreamDriver> streams = new ArrayList<>();
  private final List<Metrics.Registration> metrics = new ArrayList<>();
  private final long sinceNs;
  private final Session session;
  private final GroupSocket membership;
  private long kernelDrops;
  private boolean heardHeartbeat;
  private boolean heardStockSender;
  private long replayedNs;
  private volatile boolean silent;
  private volatile double loss;
  private volatile long pendingObjects;

  /**
   * Joins the group.
   *
   * @param directories where each stream's files go; empty for one that is not wanted
   * @param sinceNs files sent after this are the station's to receive
   */
  JoinedChannel(
      Station station,
      String channel,
      GroupAddress address,
      Function<StreamId, Optional<Path>> directories,
      long sinceNs) {
    this.station = station;
    this.channel = channel;
    this.directories = directories;
    this.sinceNs = sinceNs;
    replayedNs = station.loop().clock().nanos();
    boolean fromOldest = station.settings().start() == ClientSettings.Start.OLDEST;
    session = station.receiver().join(this, counters, sinceNs, fromOldest);
    membership =
        new GroupSocket(
            station, "channel " + channel, address, false, station.options().losesPacket, this);
    exportMetrics(station.metrics(), "channel", channel, "group", address.toString());
    LOG.info("Joined channel {} on {}", channel, address);
  }

  boolean hasHeardHeartbeat() {
    return heardHeartbeat;
  }

  boolean isLive() {
    return !streams.isEmpty() && !membership.isSilent() && !membership.isLocked();
  }

  List<StreamDriver> streams() {
    return List.copyOf(streams);
  }

  @Override
  public void onPacket(PacketGate gate, Packet packet, InetSocketAddress from, long nowNs) {
    if (packet.kind() != Packet.Kind.ANNOUNCEMENT) {
      if (packet.kind() == Packet.Kind.HEARTBEAT) {
        heardHeartbeat = true;
        noteOverrun(nowNs);
      }
      session.onPacket(packet, from, nowNs);
    }
  }

  @Override
  public void onBadPacket() {
    counters.addConfined(ClientCounter.BAD_PACKETS, 1);
  }

  @Override
  public @Nullable StreamPort open(
      StreamId id, Position start, Encounter encounter, Stream stream) {
    Path directory = directories.apply(id).orElse(null);
    if (directory != null && isReplayed(encounter.status())) {
      return null;
    }
    StreamLedger ledger = directory == null ? null : station.ledger().open(id, start, encounter);
    if (directory == null || ledger == null) {
      return null;
    }
    heardStockSender |= id.epoch() == 0;
    LossCauses causes =
        new LossCauses(
            stream, station.downtime(), start, encounter, sinceNs, station.loop().clock().nanos());
    StreamDriver driver =
        new StreamDriver(station, ledger, stream, causes, directory, streams::remove);
    streams.add(driver);
    membership.gate().streamOpened();
    return driver;
  }

  private boolean isReplayed(@Nullable Status status) {
    if (!station.access().isTrusting() || status == null || !station.ledger().isReplayed(status)) {
      return false;
    }
    replayedNs = station.loop().clock().nanos();
    station
        .health()
        .report(
            replaySubject(),
            "it is older than one that this station has received, and is refused: either a recording is being played, or the server's clock is behind that of one which has stood in for it");
    return true;
  }

  private String pathSubject() {
    return "the path of channel " + channel + " on " + membership.address();
  }

  private String replaySubject() {
    return "a stream on " + membership.address();
  }

  @Override
  public void authenticate(Statement kind, byte[] statement, Runnable then) {
    membership.gate().authenticate(kind, statement, then);
  }

  @Override
  public void sendNack(StreamId id, InetSocketAddress to, byte[] nack) {
    station.returnPath().send(to, membership.gate().sealNack(id, nack));
  }

  /** Follows a change of subscriptions. Returns false if one of its streams is not wanted here. */
  boolean redirect() {
    boolean allWanted = true;
    for (StreamDriver stream : streams) {
      Optional<Path> directory = directories.apply(stream.ledger().id());
      directory.ifPresent(stream::redirect);
      allWanted &= directory.isPresent();
    }
    return allWanted;
  }

  /** About once a second. {@code mayBeLocked} is as for {@link GroupSocket#watch}. */
  void tick(long nowNs, BooleanSupplier mayBeLocked) {
    membership.watch(nowNs, heardStockSender && !heardHeartbeat, mayBeLocked);
    if (nowNs - replayedNs > GroupSocket.SILENCE.toNanos()) {
      station.health().clear(replaySubject());
    }
    if (!membership.isSilent() && streams.stream().anyMatch(StreamDriver::losesLongPackets)) {
      station
          .health()
          .report(
              pathSubject(),
              "heartbeats arrive, and no packet of full size does; raise the path's MTU, or lower the channel's segment-size at the server");
    } else {
      station.health().clear(pathSubject());
    }
    silent = membership.isSilent();
    streams.forEach(stream -> stream.checkpoint(nowNs));
    streams.forEach(StreamDriver::writeOffUnheardStreams);
    List<StreamView> views = session.streams(nowNs);
    loss = views.stream().mapToDouble(StreamView::loss).max().orElse(0);
    pendingObjects = views.stream().mapToLong(StreamView::pendingObjects).sum();
  }

  ClientSnapshot.Joined snapshot(long nowNs) {
    Map<ClientCounter, Long> counts = new EnumMap<>(ClientCounter.class);
    counters.kinds().forEach(kind -> counts.put(kind, counters.get(kind)));
    return new ClientSnapshot.Joined(
        channel,
        membership.address(),
        membership.isSilent(),
        !membership.isLocked(),
        membership.socket().kernelDrops(),
        membership.socket().bufferBytes(),
        counts,
        session.streams(nowNs));
  }

  /**
   * Leaves the group.
   *
   * @param keep whether incomplete objects stay in staging, to be resumed
   */
  void leave(boolean keep) {
    membership.close();
    station.health().forget(pathSubject());
    station.health().clear(replaySubject());
    station.receiver().leave(session, keep);
    streams().forEach(keep ? StreamDriver::suspend : StreamDriver::ended);
    metrics.forEach(Metrics.Registration::close);
  }

  private void noteOverrun(long nowNs) {
    long drops = membership.socket().kernelDrops();
    if (drops > kernelDrops) {
      session.onOverrun(drops - kernelDrops, nowNs);
      kernelDrops = drops;
    }
  }

  private void exportMetrics(Metrics into, String... tags) {
    for (ClientCounter kind : counters.kinds()) {
      String name = kind.name().toLowerCase(Locale.ROOT);
      metrics.add(into.counter(name, kind.help(), () -> counters.get(kind), tags));
    }
    metrics.add(
        into.counter(
            "kernel_drops",
            "Times that the kernel dropped what had arrived, for want of buffer.",
            membership.socket()::kernelDrops,
            tags));
    metrics.add(
        into.gauge("silent", "1 while not even heartbeats arrive.", () -> silent ? 1 : 0, tags));
    metrics.add(into.gauge("loss_ratio", "Recent packet loss, from 0 to 1.", () -> loss, tags));
    metrics.add(
        into.gauge(
            "pending_objects",
            "Objects that the server has begun and the station still waits for.",
            () -> (double) pendingObjects,
            tags));
  }
}
