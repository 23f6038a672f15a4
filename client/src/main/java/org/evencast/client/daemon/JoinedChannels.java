package org.evencast.client.daemon;

import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.evencast.client.access.PacketGate;
import org.evencast.client.ledger.StreamLedger;
import org.evencast.client.settings.Subscription;
import org.evencast.client.settings.Subscriptions;
import org.evencast.common.net.GroupAddress;
import org.evencast.wire.Announcement;
import org.evencast.wire.Packet;
import org.evencast.wire.Statement;
import org.evencast.wire.StreamId;
import org.evencast.wire.WireException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the joined groups in step with announcements and subscriptions, on the packet loop. */
final class JoinedChannels implements GroupSocket.Handler {
  /** Each takes a descriptor, and announcements must not be able to use them all up. */
  static final int MAX_JOINED = 1000;

  private static final Logger LOG = LoggerFactory.getLogger(JoinedChannels.class);
  private static final String TOO_MANY = "subscriptions";

  final AtomicLong badAnnouncements = new AtomicLong();

  private record Wanted(String channel, Subscription subscription) {}

  private final Station station;
  private final ActivityLog activity;
  private final ChannelDirectory directory;
  private final List<GroupSocket> announcements = new ArrayList<>();
  private final Map<GroupAddress, JoinedChannel> joined = new LinkedHashMap<>();
  private final Map<Subscription, Long> subscribedNs = new HashMap<>();
  private Subscriptions subscriptions = new Subscriptions(List.of());
  private List<AnnouncedChannel> offers = List.of();
  private List<StreamLedger> absent = List.of();
  private long reviewedNs;
  private boolean closed;

  JoinedChannels(Station station) {
    this.station = station;
    reviewedNs = station.loop().clock().nanos();
    activity = new ActivityLog(reviewedNs);
    directory = new ChannelDirectory(station.access().isTrusting());
  }

  /** Joins the announcement groups and those that subscriptions name. */
  void start(long sinceNs) {
    for (GroupAddress address : station.settings().announce()) {
      announcements.add(
          new GroupSocket(station, "announcements", address, true, () -> false, this));
    }
    subscribe(station.settings().subscriptions(), sinceNs);
  }

  void subscribe(Subscriptions next, long nowNs) {
    subscriptions = next;
    station.pipeline().rules().subscribe(next);
    subscribedNs.keySet().retainAll(next.all());
    next.all().forEach(subscription -> subscribedNs.putIfAbsent(subscription, nowNs));
    reconcile();
    station.leftovers().removeUnless(this::mayWant);
  }

  /** Whether the channels that there are to join have been joined, and have shown themselves. */
  boolean isSettled() {
    return announcements.isEmpty()
        || (directory.hasWholeList()
            && joined.values().stream().allMatch(JoinedChannel::hasHeardHeartbeat));
  }

  Subscriptions subscriptions() {
    return subscriptions;
  }

  List<AnnouncedChannel> offers() {
    return offers;
  }

  List<ClientSnapshot.Joined> snapshot(long nowNs) {
    return joined.values().stream().map(group -> group.snapshot(nowNs)).toList();
  }

  void tick(long nowNs) {
    directory
        .sharedName(nowNs)
        .ifPresentOrElse(
            name ->
                station
                    .health()
                    .report(
                        "servers",
                        "two are called "
                            + name
                            + ", so the channels of one are not received; give each its own name"),
            () -> station.health().clear("servers"));
    announcements.forEach(membership -> membership.watch(nowNs, false, () -> false));
    joined.forEach((address, group) -> group.tick(nowNs, () -> isTakenByChance(address)));
    activity.tick(nowNs, joined.values().stream().anyMatch(JoinedChannel::isLive));
    if (nowNs - reviewedNs > ChannelDirectory.GONE_NS) {
      reviewedNs = nowNs;
      endAbsentStreams();
    }
  }

  /** The ledger has given these objects up. */
  void forget(StreamLedger ledger, long from, long to) {
    joined.values().stream()
        .flatMap(group -> group.streams().stream())
        .filter(stream -> stream.ledger().key() == ledger.key())
        .toList()
        .forEach(stream -> stream.forget(from, to));
    station.leftovers().remove(ledger, from, to);
  }

  /** Leaves every group, and keeps what is incomplete for the next run. */
  void close() {
    closed = true;
    announcements.forEach(GroupSocket::close);
    joined.values().forEach(group -> group.leave(true));
    announcements.clear();
    joined.clear();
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
    badAnnouncements.incrementAndGet();
  }

  private void accept(Announcement page, long nowNs) {
    activity.announced(nowNs);
    try {
      if (directory.accept(page, nowNs)) {
        offers = directory.offers();
        reconcile();
      }
    } catch (WireException e) {
      onBadPacket();
    }
  }

  /** Files of a channel that has been withdrawn or unsubscribed must not stay pending for ever. */
  private void endAbsentStreams() {
    List<StreamLedger> before = absent;
    absent =
        station.ledger().streams().stream()
            .filter(stream -> !stream.isOpen())
            .filter(stream -> !mayWant(stream.id()) || directory.isWithdrawn(stream.id()))
            .toList();
    absent.stream().filter(before::contains).forEach(StreamLedger::ended);
  }

  private void reconcile() {
    if (closed) {
      return;
    }
    Map<GroupAddress, Wanted> wanted = wanted();
    for (Map.Entry<GroupAddress, JoinedChannel> entry : List.copyOf(joined.entrySet())) {
      GroupAddress address = entry.getKey();
      JoinedChannel group = entry.getValue();
      // A group that has lost one of its streams is joined afresh for the others.
      if (!group.redirect() || !wanted.containsKey(address)) {
        group.leave(group.streams().stream().anyMatch(stream -> mayWant(stream.ledger().id())));
        joined.remove(address);
        LOG.info("Left {}", address);
      }
    }
    wanted.forEach(this::join);
    if (wanted.size() > MAX_JOINED) {
      station.health().report(TOO_MANY, "only " + MAX_JOINED + " matching channels are joined");
    } else {
      station.health().clear(TOO_MANY);
    }
  }

  private Map<GroupAddress, Wanted> wanted() {
    Map<GroupAddress, Wanted> wanted = new LinkedHashMap<>();
    for (Subscription subscription : subscriptions.all()) {
      if (subscription.address() != null) {
        wanted.putIfAbsent(
            subscription.address(), new Wanted(subscription.channel(), subscription));
      }
    }
    for (AnnouncedChannel offer : offers) {
      subscriptions
          .announced(offer.channel())
          .ifPresent(
              match -> wanted.putIfAbsent(offer.address(), new Wanted(offer.channel(), match)));
    }
    return wanted;
  }

  private void join(GroupAddress address, Wanted wanted) {
    if (!joined.containsKey(address) && joined.size() < MAX_JOINED) {
      long sinceNs = subscribedNs.getOrDefault(wanted.subscription, station.loop().clock().nanos());
      joined.put(
          address,
          new JoinedChannel(station, wanted.channel, address, id -> place(address, id), sinceNs));
    }
  }

  /** On a group that no subscription names, only what is announced for it is taken. */
  private Optional<Path> place(GroupAddress group, StreamId id) {
    Optional<Subscription> found =
        subscriptions
            .direct(group, id.channel())
            .or(
                () ->
                    isOffered(group, id)
                        ? subscriptions.announced(id.channel())
                        : Optional.empty());
    found.ifPresent(subscription -> station.pipeline().rules().bind(id, subscription));
    return found.map(subscription -> subscription.directory(id));
  }

  /** Whether only a pattern has the station on this group, for channels that it has never had. */
  private boolean isTakenByChance(GroupAddress group) {
    return !subscriptions.directGroups().contains(group)
        && offers.stream()
            .filter(offer -> offer.address().equals(group))
            .noneMatch(
                offer ->
                    subscriptions.names(offer.channel())
                        || station
                            .ledger()
                            .hasChannelOf(new StreamId(offer.server(), offer.channel(), 0)));
  }

  private boolean isOffered(GroupAddress group, StreamId id) {
    return offers.stream()
        .anyMatch(
            offer ->
                offer.address().equals(group)
                    && offer.server().equals(id.server())
                    && offer.channel().equals(id.channel()));
  }

  /** Whether the stream would be received if it were heard, on whatever group. */
  private boolean mayWant(StreamId id) {
    return subscriptions.announced(id.channel()).isPresent()
        || subscriptions.all().stream().anyMatch(subscription -> takesDirectly(subscription, id));
  }

  /** Which channel a named group carries is known only once the group has been heard. */
  private boolean takesDirectly(Subscription subscription, StreamId id) {
    JoinedChannel group =
        subscription.address() == null ? null : joined.get(subscription.address());
    return subscription.address() != null
        && (group == null
            || group.streams().isEmpty()
            || group.streams().stream().anyMatch(stream -> stream.ledger().id().equals(id)));
  }
}
