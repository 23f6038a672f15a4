package org.evencast.client.daemon;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.evencast.client.access.PacketGate;
import org.evencast.client.status.ClientAnswers;
import org.evencast.common.metrics.Health;
import org.evencast.common.net.DatagramHandler;
import org.evencast.common.net.GroupAddress;
import org.evencast.common.units.Durations;
import org.evencast.reception.via.GroupFeed;
import org.evencast.wire.Packet;
import org.evencast.wire.WireException;

/** One group's socket: parses what arrives, and raises the alarm when nothing does. */
final class GroupSocket implements DatagramHandler {
  /** Several heartbeats or announcements, so that loss alone does not raise the alarm. */
  static final Duration SILENCE = Duration.ofSeconds(10);

  /** Takes what the group carries, on the packet loop. */
  interface Handler {
    void onPacket(PacketGate gate, Packet packet, InetSocketAddress from, long nowNs);

    void onBadPacket();
  }

  private final String subject;
  private final GroupAddress address;
  private final Health health;
  private final BooleanSupplier losesPacket;
  private final Handler handler;
  private final Packet packet = new Packet();
  private final PacketGate gate;
  private final GroupFeed socket;
  private long heardNs;
  private long joinedNs;
  private boolean silent;
  private boolean locked;

  /** On the packet loop. The group is joined now, or as soon as the interface allows. */
  GroupSocket(
      Station station,
      String subject,
      GroupAddress address,
      boolean announcements,
      BooleanSupplier losesPacket,
      Handler handler) {
    this.subject = subject + " on " + address;
    this.address = address;
    this.losesPacket = losesPacket;
    this.handler = handler;
    health = station.health();
    heardNs = station.loop().clock().nanos();
    joinedNs = heardNs;
    gate = new PacketGate(station.access(), station.loop(), this::parse, handler::onBadPacket);
    socket = station.reception().join(address, announcements, this);
  }

  GroupAddress address() {
    return address;
  }

  GroupFeed socket() {
    return socket;
  }

  PacketGate gate() {
    return gate;
  }

  boolean isSilent() {
    return silent;
  }

  /** Whether the group carries a restricted channel to which the station is not entitled. */
  boolean isLocked() {
    return locked;
  }

  @Override
  public void onDatagram(byte[] data, int offset, int length, InetSocketAddress from, long nowNs) {
    if (!losesPacket.getAsBoolean()) {
      gate.onDatagram(data, offset, length, from, nowNs);
    }
  }

  private void parse(byte[] data, int offset, int length, InetSocketAddress from, long nowNs) {
    try {
      packet.parse(data, offset, length);
    } catch (WireException e) {
      handler.onBadPacket();
      return;
    }
    if (packet.kind() != Packet.Kind.OTHER) {
      heardNs = nowNs;
      handler.onPacket(gate, packet, from, nowNs);
    }
  }

  /**
   * Brings the health up to date, and joins again after a silence, in case a switch has forgotten.
   *
   * @param mayRest whether the sender is one that says nothing while it is idle
   * @param mayBeLocked whether it is no fault if the channel is restricted to others
   */
  void watch(long nowNs, boolean mayRest, BooleanSupplier mayBeLocked) {
    Optional<String> lock = gate.lock(nowNs);
    locked = lock.isPresent();
    boolean quiet = nowNs - heardNs > SILENCE.toNanos() && !locked;
    silent = quiet && !mayRest;
    Optional<String> refusal =
        gate.review(nowNs).or(() -> lock.filter(advice -> !mayBeLocked.getAsBoolean()));
    Optional<String> problem = socket.problem().or(() -> refusal);
    if (problem.isPresent()) {
      health.report(subject, problem.get());
    } else if (silent) {
      health.report(
          subject,
          "%s for over %s; check the server, the interface and the multicast route"
              .formatted(ClientAnswers.SILENCE, Durations.format(SILENCE)));
    } else {
      health.clear(subject);
    }
    if (quiet && nowNs - joinedNs > SILENCE.toNanos()) {
      joinedNs = nowNs;
      socket.rejoin();
    }
  }

  void close() {
    socket.close();
    gate.close();
    health.forget(subject);
  }
}
