package org.evencast.client.daemon;

import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.evencast.client.access.PacketGate;
import org.evencast.client.core.ClientCounter;
import org.evencast.client.core.Encounter;
import org.evencast.client.core.ReceiverCore;
import org.evencast.client.core.Session;
import org.evencast.client.core.SessionPort;
import org.evencast.client.core.Stream;
import org.evencast.client.core.StreamPort;
import org.evencast.client.core.StreamView;
import org.evencast.client.daemon.GroupSocket.Condition;
import org.evencast.client.settings.ClientSettings;
import org.evencast.common.metrics.Counters;
import org.evencast.common.metrics.Health;
import org.evencast.common.metrics.Metrics;
import org.evencast.common.net.GroupAddress;
import org.evencast.wire.Packet;
import org.evencast.wire.Position;
import org.evencast.wire.Statement;
import org.evencast.wire.StreamId;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A joined channel: its socket, its session and its streams. Confined to the packet loop. */
final class JoinedChannel implements SessionPort, GroupSocket.Handler {
  private static final Logger LOG = LoggerFactory.getLogger(JoinedChannel.class);

  /**
   * A channel that is to be joined.
   *
   * @param subscribedNs files sent after this are the station's to receive
   * @param directories where each stream's files go; empty for one that is not wanted
   */
  record Wanted(
      String name,
      GroupAddress address,
      long subscribedNs,
      Function<StreamId, Optional<Path>> directories) {}

  private enum SenderKind {
    UNKNOWN,
    /** Only a stock NORM sender has been heard. It says nothing while it is idle. */
    STOCK,
    EVENCAST
  }

  private final Wanted wanted;
  private final ReceiverCore receiver;
  private final StreamOpener opener;
  private final ReturnPath returnPath;
  private final Health health;
  private final Counters<ClientCounter> counters = new Counters<>(ClientCounter.class);
  private final List<StreamDriver> streams = new ArrayList<>();
  private final Metrics metrics;

  private final Session session;
  private final GroupSocket socket;
  private long kernelDrops;
  private SenderKind sender = SenderKind.UNKNOWN;
  private long replayedNs;

  // Copies for the metrics, which other threads read.
  private volatile boolean silent;
  private volatile boolean paused;
  private volatile double loss;
  private volatile long pendingObjects;

  /** Joins the group. */
  JoinedChannel(
      Wanted wanted,
      ClientSettings.Start start,
      GroupSocket.Joiner joiner,
      ReceiverCore receiver,
      StreamOpener opener,
      ReturnPath returnPath,
      Health health,
      Metrics registry) {
    this.wanted = wanted;
    this.receiver = receiver;
    this.opener = opener;
    this.returnPath = returnPath;
    this.health = health;
    session =
        receiver.join(this, counters, wanted.subscribedNs, start == ClientSettings.Start.OLDEST);
    socket = joiner.joinChannel(wanted.name, wanted.address, this);
    replayedNs = socket.heardNs();
    metrics = registry.labelled("channel", wanted.name, "group", wanted.address.toString());
    exportMetrics();
    LOG.info("Joined channel {} on {}", wanted.name, wanted.address);
  }

  boolean hasHeardHeartbeat() {
    return sender == SenderKind.EVENCAST;
  }

  boolean isLive() {
    return !streams.isEmpty() && socket.condition() == Condition.NORMAL;
  }

  List<StreamDriver> streams() {
    return List.copyOf(streams);
  }

  @Override
  public void onPacket(PacketGate gate, Packet packet, InetSocketAddress from, long nowNs) {
    if (packet.kind() != Packet.Kind.ANNOUNCEMENT) {
      if (packet.kind() == Packet.Kind.HEARTBEAT) {
        sender = SenderKind.EVENCAST;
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
    Path directory = wanted.directories.apply(id).orElse(null);
    if (directory == null) {
      return null;
    }
    if (opener.isReplayed(encounter.status())) {
      replayedNs = socket.heardNs();
      health.report(
          replaySubject(),
          "it is older than one that this station has received, and is refused: either a recording is being played, or the server's clock is behind that of one which has stood in for it");
      return null;
    }
    StreamDriver driver =
        opener.open(
            new StreamOpener.Heard(id, stream, start, encounter, directory, wanted.subscribedNs),
            streams::remove);
    if (driver != null) {
      if (id.epoch() == 0 && sender == SenderKind.UNKNOWN) {
        sender = SenderKind.STOCK;
      }
      streams.add(driver);
      socket.gate().streamOpened();
    }
    return driver;
  }

  private String pathSubject() {
    return "the path of channel " + wanted.name + " on " + wanted.address;
  }

  private String replaySubject() {
    return "a stream on " + wanted.address;
  }

  @Override
  public void authenticate(Statement kind, byte[] statement, Runnable then) {
    socket.gate().authenticate(kind, statement, then);
  }

  @Override
  public void sendNack(StreamId id, InetSocketAddress to, byte[] nack) {
    returnPath.send(to, socket.gate().sealNack(id, nack));
  }

  /** Follows a change of subscriptions. Returns false if one of its streams is not wanted here. */
  boolean redirect() {
    boolean allWanted = true;
    for (StreamDriver stream : streams) {
      Optional<Path> directory = wanted.directories.apply(stream.ledger().id());
      directory.ifPresent(stream.staging()::redirect);
      allWanted &= directory.isPresent();
    }
    return allWanted;
  }

  /** About once a second. {@code mayBeLocked} is as for {@link GroupSocket#watch}. */
  void tick(long nowNs, BooleanSupplier mayBeLocked) {
    socket.watch(nowNs, sender == SenderKind.STOCK, mayBeLocked);
    if (nowNs - replayedNs > GroupSocket.SILENCE.toNanos()) {
      health.clear(replaySubject());
    }
    silent = socket.condition() == Condition.SILENT;
    if (!silent && streams.stream().anyMatch(driver -> driver.stream().losesLongPackets())) {
      health.report(
          pathSubject(),
          "heartbeats arrive, and no packet of full size does; raise the path's MTU, or lower the channel's segment-size at the server");
    } else {
      health.clear(pathSubject());
    }

    streams.forEach(stream -> stream.staging().checkpoint(nowNs));
    List<StreamView> views = session.streams(nowNs);
    if (paused != views.stream().anyMatch(StreamView::isPaused)) {
      paused = !paused;
      LOG.info(
          "Channel {} is {} at the server", wanted.name, paused ? "paused" : "no longer paused");
    }
    loss = views.stream().mapToDouble(StreamView::loss).max().orElse(0);
    pendingObjects = views.stream().mapToLong(StreamView::pendingObjects).sum();
  }

  ClientSnapshot.Joined snapshot(long nowNs) {
    return new ClientSnapshot.Joined(
        wanted.name,
        wanted.address,
        socket.condition() == Condition.SILENT,
        socket.condition() != Condition.LOCKED,
        socket.feed().kernelDrops(),
        counters.snapshot(),
        session.streams(nowNs));
  }

  /**
   * Leaves the group.
   *
   * @param keep whether incomplete objects stay in staging, to be resumed
   */
  void leave(boolean keep) {
    socket.close();
    health.forget(pathSubject());
    health.clear(replaySubject());
    if (keep) {
      streams.forEach(stream -> stream.staging().order.leave());
    }
    receiver.leave(session, keep);
    streams().forEach(keep ? StreamDriver::suspended : StreamDriver::ended);
    metrics.withdraw();
  }

  private void noteOverrun(long nowNs) {
    long drops = socket.feed().kernelDrops();
    if (drops > kernelDrops) {
      session.onOverrun(drops - kernelDrops, nowNs);
      kernelDrops = drops;
    }
  }

  private void exportMetrics() {
    metrics.bind(counters);
    metrics.counter(
        "kernel_drops",
        "Times that the kernel dropped what had arrived, for want of buffer.",
        socket.feed()::kernelDrops);
    metrics.gauge("silent", "1 while not even heartbeats arrive.", () -> silent ? 1 : 0);
    metrics.gauge(
        "paused", "1 while the server's operator has paused the channel.", () -> paused ? 1 : 0);
    metrics.gauge("loss_ratio", "Recent packet loss, from 0 to 1.", () -> loss);
    metrics.gauge(
        "pending_objects",
        "Objects that the server has begun and the station still waits for.",
        () -> pendingObjects);
  }
}
