package org.evencast.client.daemon;

import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.evencast.client.access.PacketGate;
import org.evencast.common.metrics.Health;
import org.evencast.common.metrics.Metrics;
import org.evencast.common.net.GroupAddress;
import org.evencast.wire.Announcement;
import org.evencast.wire.Packet;
import org.evencast.wire.Statement;
import org.evencast.wire.StreamId;
import org.evencast.wire.WireException;

/**
 * Listens on the announcement groups, and knows which channels are on offer. On the packet loop.
 */
final class AnnouncementListener implements GroupSocket.Handler {
  private static final String SERVERS = "servers";

  private final GroupSocket.Joiner joiner;
  private final ChannelDirectory directory;
  private final ActivityLog activity;
  private final Health health;
  private final List<GroupSocket> sockets = new ArrayList<>();
  private final AtomicLong badDatagrams = new AtomicLong();
  private List<AnnouncedChannel> offers = List.of();
  private Runnable onChange = () -> {};

  AnnouncementListener(
      GroupSocket.Joiner joiner,
      ChannelDirectory directory,
      ActivityLog activity,
      Health health,
      Metrics metrics) {
    this.joiner = joiner;
    this.directory = directory;
    this.activity = activity;
    this.health = health;
    metrics.counter(
        "bad_announcements",
        "Datagrams on an announcement group that were malformed or past a limit.",
        badDatagrams::get);
  }

  /** Joins the groups. {@code onChange} follows each change of the offers. */
  void start(List<GroupAddress> groups, Runnable onChange) {
    this.onChange = onChange;
    groups.forEach(group -> sockets.add(joiner.joinAnnouncements(group, this)));
  }

  List<AnnouncedChannel> offers() {
    return offers;
  }

  boolean isListening() {
    return !sockets.isEmpty();
  }

  /** Whether some server's list has come whole. */
  boolean hasWholeList() {
    return directory.hasWholeList();
  }

  boolean isWithdrawn(StreamId stream) {
    return directory.isWithdrawn(stream);
  }

  boolean isOffered(GroupAddress group, StreamId id) {
    return offers.stream()
        .anyMatch(
            offer ->
                offer.address().equals(group)
                    && offer.server().equals(id.server())
                    && offer.channel().equals(id.channel()));
  }

  /** About once a second. */
  void tick(long nowNs) {
    Optional<String> shared = directory.sharedName(nowNs);
    if (shared.isPresent()) {
      health.report(
          SERVERS,
          "two are called "
              + shared.get()
              + ", so the channels of one are not received; give each its own name");
    } else {
      health.clear(SERVERS);
    }
    sockets.forEach(socket -> socket.watch(nowNs, false, () -> false));
  }

  void close() {
    sockets.forEach(GroupSocket::close);
  }

  @Override
  public void onPacket(PacketGate gate, Packet packet, InetSocketAddress from, long nowNs) {
    if (packet.kind() != Packet.Kind.ANNOUNCEMENT) {
      return;
    }
    try {
      byte[] statement = packet.content();
      Announcement page = Announcement.decode(statement);
      gate.authenticate(Statement.ANNOUNCEMENT, statement, () -> accept(page, nowNs));
    } catch (WireException e) {
      onBadPacket();
    }
  }

  @Override
  public void onBadPacket() {
    badDatagrams.incrementAndGet();
  }

  private void accept(Announcement page, long nowNs) {
    activity.announced(nowNs);
    try {
      if (directory.accept(page, nowNs)) {
        offers = directory.offers();
        onChange.run();
      }
    } catch (WireException e) {
      onBadPacket();
    }
  }
}
