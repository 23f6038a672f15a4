package org.evencast.client.daemon;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.evencast.client.access.PacketGate;
import org.evencast.client.access.StationKeys;
import org.evencast.client.status.ClientAnswers;
import org.evencast.common.metrics.Health;
import org.evencast.common.net.DatagramHandler;
import org.evencast.common.net.GroupAddress;
import org.evencast.common.net.PacketLoop;
import org.evencast.common.units.Durations;
import org.evencast.reception.via.GroupFeed;
import org.evencast.reception.via.Reception;
import org.evencast.wire.Packet;
import org.evencast.wire.WireException;

/** One group's socket: parses what arrives, and raises the alarm when nothing does. */
final class GroupSocket implements DatagramHandler {
  /** Several heartbeats or announcements, so that loss alone does not raise the alarm. */
  static final Duration SILENCE = Duration.ofSeconds(10);

  enum Condition {
    NORMAL,
    /** Nothing has arrived for so long that the alarm is raised. */
    SILENT,
    /** It carries a restricted channel to which the station is not entitled. */
    LOCKED
  }

  /** Takes what the group carries, on the packet loop. */
  interface Handler {
    void onPacket(PacketGate gate, Packet packet, InetSocketAddress from, long nowNs);

    void onBadPacket();
  }

  /** Joins groups, on the packet loop: now, or as soon as the interface allows. */
  record Joiner(
      Reception reception,
      StationKeys keys,
      PacketLoop loop,
      Health health,
      BooleanSupplier losesPacket) {
    GroupSocket joinAnnouncements(GroupAddress address, Handler handler) {
      return new GroupSocket(this, "announcements", address, true, handler);
    }

    GroupSocket joinChannel(String name, GroupAddress address, Handler handler) {
      return new GroupSocket(this, "channel " + name, address, false, handler);
    }
  }

  private final String subject;

  private final Health health;
  private final BooleanSupplier losesPacket;
  private final Handler handler;
  private final Packet packet = new Packet();
  private final PacketGate gate;
  private final GroupFeed feed;
  private long heardNs;
  private long joinedNs;
  private Condition condition = Condition.NORMAL;

  private GroupSocket(
      Joiner joiner, String subject, GroupAddress address, boolean announcements, Handler handler) {
    this.subject = subject + " on " + address;

    this.handler = handler;
    losesPacket = announcements ? () -> false : joiner.losesPacket;
    health = joiner.health;
    heardNs = joiner.loop.clock().nanos();
    joinedNs = heardNs;
    gate = new PacketGate(joiner.keys, joiner.loop, this::parse, handler::onBadPacket);
    feed = joiner.reception.join(address, announcements, this);
  }

  GroupFeed feed() {
    return feed;
  }

  PacketGate gate() {
    return gate;
  }

  Condition condition() {
    return condition;
  }

  /** When the latest packet came. */
  long heardNs() {
    return heardNs;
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
    Optional<String> missingKey = gate.missingKey(nowNs);
    boolean quiet = nowNs - heardNs > SILENCE.toNanos() && missingKey.isEmpty();
    if (missingKey.isPresent()) {
      condition = Condition.LOCKED;
    } else {
      condition = quiet && !mayRest ? Condition.SILENT : Condition.NORMAL;
    }
    Optional<String> refusal =
        gate.tick(nowNs).or(() -> missingKey.filter(advice -> !mayBeLocked.getAsBoolean()));
    Optional<String> problem = feed.problem().or(() -> refusal);
    if (problem.isPresent()) {
      health.report(subject, problem.get());
    } else if (condition == Condition.SILENT) {
      health.report(
          subject,
          "%s for over %s; check the server, the interface and the multicast route"
              .formatted(ClientAnswers.SILENCE, Durations.format(SILENCE)));
    } else {
      health.clear(subject);
    }
    if (quiet && nowNs - joinedNs > SILENCE.toNanos()) {
      joinedNs = nowNs;
      feed.rejoin();
    }
  }

  void close() {
    feed.close();
    gate.close();
    health.forget(subject);
  }
}
