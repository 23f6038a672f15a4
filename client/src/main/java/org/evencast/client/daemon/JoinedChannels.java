package org.evencast.client.daemon;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.evencast.client.daemon.JoinedChannel.Wanted;
import org.evencast.client.ledger.Ledger;
import org.evencast.client.ledger.StreamLedger;
import org.evencast.client.publish.StreamSubscriptions;
import org.evencast.client.settings.Subscription;
import org.evencast.client.settings.Subscriptions;
import org.evencast.common.metrics.Health;
import org.evencast.common.net.GroupAddress;
import org.evencast.wire.StreamId;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the joined groups in step with announcements and subscriptions, on the packet loop. */
final class JoinedChannels {
  /** Each takes a descriptor, and announcements must not be able to use them all up. */
  static final int MAX_JOINED = 1000;

  private static final Logger LOG = LoggerFactory.getLogger(JoinedChannels.class);
  private static final String TOO_MANY = "subscriptions";

  private final Function<Wanted, JoinedChannel> joiner;
  private final AnnouncementListener announcements;
  private final ActivityLog activity;
  private final Ledger ledger;
  private final StreamSubscriptions bindings;
  private final PausedObjects paused;
  private final Health health;
  private final Map<GroupAddress, JoinedChannel> joined = new LinkedHashMap<>();
  private final Map<Subscription, Long> subscribedNs = new HashMap<>();
  private Subscriptions subscriptions = new Subscriptions(List.of());

  /** The closed streams that were neither wanted nor announced at the last review. */
  private List<StreamLedger> absent = List.of();

  private long reviewedNs;
  private boolean closed;

  JoinedChannels(
      Function<Wanted, JoinedChannel> joiner,
      AnnouncementListener announcements,
      ActivityLog activity,
      Ledger ledger,
      StreamSubscriptions bindings,
      PausedObjects paused,
      Health health) {
    this.joiner = joiner;
    this.announcements = announcements;
    this.activity = activity;
    this.ledger = ledger;
    this.bindings = bindings;
    this.paused = paused;
    this.health = health;
  }

  /** Joins the announcement groups and those that subscriptions name. */
  void start(List<GroupAddress> announce, Subscriptions first, long startedNs) {
    reviewedNs = startedNs;
    announcements.start(announce, this::reconcile);
    subscribe(first, startedNs);
  }

  void subscribe(Subscriptions next, long nowNs) {
    subscriptions = next;
    bindings.subscribe(next);
    subscribedNs.keySet().retainAll(next.all());
    next.all().forEach(subscription -> subscribedNs.putIfAbsent(subscription, nowNs));
    reconcile();
    paused.removeUnless(this::mayWant);
  }

  /** Whether a whole list of channels has come, and a heartbeat on each that is joined. */
  boolean isSettled() {
    return !announcements.isListening()
        || (announcements.hasWholeList()
            && joined.values().stream().allMatch(JoinedChannel::hasHeardHeartbeat));
  }

  Subscriptions subscriptions() {
    return subscriptions;
  }

  List<AnnouncedChannel> offers() {
    return announcements.offers();
  }

  List<ClientSnapshot.Joined> snapshot(long nowNs) {
    return joined.values().stream().map(group -> group.snapshot(nowNs)).toList();
  }

  void tick(long nowNs) {
    announcements.tick(nowNs);
    joined.forEach((address, group) -> group.tick(nowNs, () -> isOnlyMatchedByPattern(address)));
    activity.tick(nowNs, joined.values().stream().anyMatch(JoinedChannel::isLive));
    if (nowNs - reviewedNs > ChannelDirectory.GONE_NS) {
      reviewedNs = nowNs;
      endAbsentStreams();
    }
  }

  /** The ledger has given these objects up. */
  void forget(StreamLedger abandoned, long from, long to) {
    joined.values().stream()
        .flatMap(group -> group.streams().stream())
        .filter(stream -> stream.ledger().key() == abandoned.key())
        .toList()
        .forEach(driver -> driver.stream().forget(from, to));
    paused.remove(abandoned, from, to);
  }

  /** Leaves every group, and keeps what is incomplete for the next run. */
  void close() {
    closed = true;
    announcements.close();
    joined.values().forEach(group -> group.leave(true));

    joined.clear();
  }

  /** Files of a channel that has been withdrawn or unsubscribed must not stay pending for ever. */
  private void endAbsentStreams() {
    List<StreamLedger> before = absent;
    absent =
        ledger.streams().stream()
            .filter(stream -> !stream.isOpen())
            .filter(stream -> !mayWant(stream.id()) || announcements.isWithdrawn(stream.id()))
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
    for (Wanted channel : wanted.values()) {
      if (!joined.containsKey(channel.address()) && joined.size() < MAX_JOINED) {
        joined.put(channel.address(), joiner.apply(channel));
      }
    }
    if (wanted.size() > MAX_JOINED) {
      health.report(TOO_MANY, "only " + MAX_JOINED + " matching channels are joined");
    } else {
      health.clear(TOO_MANY);
    }
  }

  private Map<GroupAddress, Wanted> wanted() {
    Map<GroupAddress, Wanted> wanted = new LinkedHashMap<>();
    for (Subscription subscription : subscriptions.all()) {
      if (subscription.address() != null) {
        wanted.putIfAbsent(
            subscription.address(),
            toJoin(subscription.channel(), subscription.address(), subscription));
      }
    }
    for (AnnouncedChannel offer : offers()) {
      subscriptions
          .announced(offer.channel())
          .ifPresent(
              match ->
                  wanted.putIfAbsent(
                      offer.address(), toJoin(offer.channel(), offer.address(), match)));
    }
    return wanted;
  }

  private Wanted toJoin(String name, GroupAddress address, Subscription subscription) {
    long sinceNs = Objects.requireNonNull(subscribedNs.get(subscription));
    return new Wanted(name, address, sinceNs, id -> directoryFor(address, id));
  }

  /** On a group that no subscription names, only what is announced for it is taken. */
  private Optional<Path> directoryFor(GroupAddress group, StreamId id) {
    Optional<Subscription> found =
        subscriptions
            .direct(group, id.channel())
            .or(
                () ->
                    announcements.isOffered(group, id)
                        ? subscriptions.announced(id.channel())
                        : Optional.empty());
    found.ifPresent(subscription -> bindings.bind(id, subscription));
    return found.map(subscription -> subscription.directory(id));
  }

  /**
   * Whether the group is joined only because a pattern matches, and has never brought a stream. It
   * is then no fault if its channel is restricted to other stations.
   */
  private boolean isOnlyMatchedByPattern(GroupAddress group) {
    return !subscriptions.directGroups().contains(group)
        && offers().stream()
            .filter(offer -> offer.address().equals(group))
            .noneMatch(
                offer ->
                    subscriptions.names(offer.channel())
                        || ledger.hasChannelOf(new StreamId(offer.server(), offer.channel(), 0)));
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
