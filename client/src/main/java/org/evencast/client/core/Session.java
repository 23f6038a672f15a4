package org.evencast.client.core;

import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.evencast.common.metrics.Counters;
import org.evencast.wire.Heartbeat;
import org.evencast.wire.Packet;
import org.evencast.wire.Position;
import org.evencast.wire.Statement;
import org.evencast.wire.Status;
import org.evencast.wire.StreamId;
import org.evencast.wire.WireException;
import org.jspecify.annotations.Nullable;

/** One joined group: finds the streams on it and hands each its packets. */
public final class Session {
  /** Streams live side by side, so that no stray packet can displace the real one. */
  private static final int MAX_STREAMS = 32;

  /** A stream ends after this much silence while a successor is heard. */
  static final long REPLACED_NS = 10_000_000_000L;

  /** A stock sender does not say when it stops. */
  private static final long STOCK_GONE_NS = 120_000_000_000L;

  private static final int MAX_STRANGERS = 1024;

  private record Stranger(int sourceId, int instanceId, long epoch) {}

  private final List<Stream> streams = new ArrayList<>();

  /** The latest senders to have been heard once. A flood of invented ones opens no stream. */
  private final Set<Stranger> strangers = new LinkedHashSet<>();

  private final SessionPort port;
  private final ReceiverResources resources;
  private final MtuDetector mtu = new MtuDetector();
  private final Counters<ClientCounter> counters;
  private final long sinceNs;
  private final boolean fromOldest;
  private boolean closed;

  /** The sender of the last packet that had a checksum or a seal, and so was Evencast's. */
  private @Nullable InetSocketAddress checkedSender;

  private int checkedSourceId;

  Session(
      SessionPort port,
      ReceiverResources resources,
      Counters<ClientCounter> counters,
      long sinceNs,
      boolean fromOldest) {
    this.port = port;
    this.resources = resources;
    this.counters = counters;
    this.sinceNs = sinceNs;
    this.fromOldest = fromOldest;
  }

  /** Takes a parsed packet. */
  public void onPacket(Packet packet, InetSocketAddress from, long nowNs) {
    Packet.Kind kind = packet.kind();
    if (closed || kind == Packet.Kind.OTHER || kind == Packet.Kind.ANNOUNCEMENT) {
      return;
    }
    if (packet.hasChecksumOrSeal()) {
      checkedSender = from;
      checkedSourceId = packet.sourceId();
    }
    try {
      Stream stream = find(packet.sourceId(), packet.instanceId(), packet.epoch());
      if (stream != null) {
        stream.onPacket(packet, from, nowNs);
      } else if (kind == Packet.Kind.HEARTBEAT && isAcquainted(packet)) {
        meet(packet, from, nowNs);
      } else if (isStockObject(packet, from) && isAcquainted(packet)) {
        meetStock(packet, from, nowNs);
      } else {
        counters.addConfined(ClientCounter.FOREIGN_PACKETS, 1);
      }
    } catch (WireException e) {
      counters.increment(ClientCounter.BAD_PACKETS);
    }
  }

  /** The host has dropped packets of this group, for want of buffer. */
  public void onOverrun(long packets, long nowNs) {
    streams.forEach(stream -> stream.onOverrun(packets, nowNs));
  }

  public List<StreamView> streams(long nowNs) {
    return streams.stream().map(stream -> stream.view(nowNs)).toList();
  }

  long poll(long nowNs) {
    long dueNs = ReceiverCore.NEVER;
    for (int i = 0; i < streams.size(); i++) {
      dueNs = Math.min(dueNs, streams.get(i).poll(nowNs));
    }
    return dueNs;
  }

  void tidy(long nowNs) {
    for (int i = streams.size() - 1; i >= 0; i--) {
      Stream stream = streams.get(i);
      long silentNs = nowNs - stream.heardNs;
      boolean isOffAir =
          stream.sender.isStock()
              ? silentNs > STOCK_GONE_NS
              : silentNs > REPLACED_NS && hasSuccessor(stream);
      // Between its turns on the air, a stream's catch-up goes on and its timers keep running.
      if (isOffAir && !(mayReturn(stream) && stream.lacksObjects())) {
        letGo(stream);
      } else {
        stream.tellLedger(nowNs);
      }
    }
  }

  void close(boolean keep) {
    closed = true;
    streams.forEach(stream -> stream.close(keep));
    streams.clear();
  }

  /** Silence counts only while the server is heard: after a reboot, any stream may come first. */
  private boolean hasSuccessor(Stream old) {
    return streams.stream()
        .anyMatch(
            s ->
                s.sender.sourceId == old.sender.sourceId
                    && s.isEstablished()
                    && s.heardNs - old.heardNs > REPLACED_NS);
  }

  /** Whether, by all the later streams that are being followed, the server still serves it. */
  private boolean mayReturn(Stream old) {
    long epoch = old.sender.id.epoch();
    List<Status> later =
        streams.stream()
            .filter(s -> s.sender.sourceId == old.sender.sourceId && s.sender.id.epoch() > epoch)
            .flatMap(s -> Optional.ofNullable(s.status()).stream())
            .toList();
    return !later.isEmpty() && later.stream().allMatch(s -> s.lineage().mayServe(epoch));
  }

  private void letGo(Stream stream) {
    streams.remove(stream);
    if (mayReturn(stream)) {
      stream.suspend();
    } else {
      stream.end();
    }
  }

  /**
   * An earlier stream waits until the station is done with another. A current one takes the place
   * of one that is silent or earlier.
   */
  private boolean makeRoom(boolean forEarlier, long nowNs) {
    if (streams.size() == MAX_STREAMS && !forEarlier) {
      streams.stream()
          .filter(s -> nowNs - s.heardNs >= REPLACED_NS || s.isReplaced())
          .min(Comparator.comparingLong(s -> s.heardNs))
          .ifPresent(this::letGo);
    }
    return streams.size() < MAX_STREAMS;
  }

  private @Nullable Stream find(int sourceId, int instanceId, long epoch) {
    for (int i = 0; i < streams.size(); i++) {
      Stream stream = streams.get(i);
      if (stream.sender.sourceId == sourceId
          && stream.sender.instanceId == instanceId
          && stream.sender.id.epoch() == epoch) {
        return stream;
      }
    }
    return null;
  }

  /** One of Evencast's packets looks like a stock sender's if damage has hidden its extensions. */
  private boolean isStockObject(Packet packet, InetSocketAddress from) {
    return packet.epoch() == 0
        && packet.hasLayout()
        && !resources.settings().trusting()
        && (checkedSender == null
            || (packet.sourceId() != checkedSourceId && !from.equals(checkedSender)));
  }

  /** The first sender is welcome at once; any other must be heard twice. */
  private boolean isAcquainted(Packet packet) {
    boolean known =
        !strangers.add(new Stranger(packet.sourceId(), packet.instanceId(), packet.epoch()));
    if (strangers.size() > MAX_STRANGERS) {
      strangers.remove(strangers.iterator().next());
    }
    return known || streams.isEmpty();
  }

  private void meet(Packet packet, InetSocketAddress from, long nowNs) throws WireException {
    Heartbeat heartbeat = Heartbeat.decode(packet.reader());
    Status status = Status.decode(heartbeat.status());
    StreamId id = status.stream();
    if (id.sourceId() != packet.sourceId()
        || id.epoch() != packet.epoch()
        || (id.epoch() & 0xffff) != packet.instanceId()) {
      throw new WireException("a status does not belong to its packet");
    }
    long sinceMs = heartbeat.clockUs() / 1000 - (nowNs - sinceNs) / 1_000_000;
    Position start = fromOldest ? status.retained() : status.positionAt(sinceMs);
    Stream stream = newStream(id, packet, from, status.next().object(), nowNs);
    Encounter encounter =
        new Encounter(status, heartbeat.horizon(), isWitnessed(status, heartbeat, nowNs));
    long roundTripNs = packet.grttNs();
    port.authenticate(
        Statement.STATUS,
        heartbeat.status(),
        () -> {
          try {
            if (adopt(stream, start, encounter, nowNs)) {
              stream.onHeartbeat(heartbeat, roundTripNs, from, nowNs);
            }
          } catch (WireException e) {
            throw new IllegalStateException("a status that was decoded once failed twice", e);
          }
        });
  }

  /**
   * See {@link Encounter#witnessed}. A status's oldest mark is from the start of the server's run.
   */
  private boolean isWitnessed(Status status, Heartbeat heartbeat, long nowNs) {
    if (status.marks().isEmpty()) {
      return false;
    }
    long runningMs = heartbeat.clockUs() / 1000 - status.marks().get(0).clockMs();
    return runningMs < REPLACED_NS / 1_000_000
        && streams.stream()
            .anyMatch(
                old ->
                    old.sender.sourceId == status.stream().sourceId()
                        && (nowNs - old.openedNs) / 1_000_000 > runningMs);
  }

  private void meetStock(Packet packet, InetSocketAddress from, long nowNs) throws WireException {
    String name = String.format("norm-%08x-%04x", packet.sourceId(), packet.instanceId());
    Stream stream = newStream(new StreamId(name, "", 0), packet, from, packet.object() + 1, nowNs);
    // A sender that has only just begun is followed from its first object.
    long first = packet.sequence() < 256 && packet.object() < 256 ? 0 : packet.object();
    if (adopt(stream, new Position(first, first), Encounter.WITHOUT_STATUS, nowNs)) {
      stream.onPacket(packet, from, nowNs);
    }
  }

  private Stream newStream(
      StreamId id, Packet packet, InetSocketAddress from, long next, long nowNs) {
    SenderState sender = new SenderState(id, packet, from, next, resources.settings(), nowNs);
    return new Stream(sender, packet, port, resources, counters, mtu, nowNs);
  }

  /** Offers a stream to the driver, and starts it if that wants it. */
  private boolean adopt(Stream stream, Position start, Encounter encounter, long nowNs) {
    if (closed
        || find(stream.sender.sourceId, stream.sender.instanceId, stream.sender.id.epoch())
            != null) {
      return false;
    }
    Status status = encounter.status();
    if (!makeRoom(status != null && status.lineage().replaced(), nowNs)) {
      return false;
    }
    StreamPort accepted = port.open(stream.sender.id, start, encounter, stream);
    if (accepted == null) {
      counters.addConfined(ClientCounter.FOREIGN_PACKETS, 1);
      return false;
    }
    stream.start(accepted, nowNs);
    streams.add(stream);
    return true;
  }
}
