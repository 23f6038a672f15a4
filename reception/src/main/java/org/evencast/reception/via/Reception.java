package org.evencast.reception.via;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.evencast.common.metrics.Counters;
import org.evencast.common.metrics.Metrics;
import org.evencast.common.net.Alarm;
import org.evencast.common.net.DatagramHandler;
import org.evencast.common.net.GroupAddress;
import org.evencast.common.net.PacketLoop;
import org.evencast.common.util.DuplicateDetector;
import org.evencast.reception.amt.GeneralQuery;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Joins groups on the ways that {@link Failover} keeps open, and passes each datagram on once.
 * Confined to the packet loop, except as noted.
 */
public final class Reception implements AutoCloseable {
  /** Stands in for the hop limit of a native datagram, which a plain socket is not told. */
  static final int FIRST_TTL = 2 * GeneralQuery.MAX_PATH;

  private static final Logger LOG = LoggerFactory.getLogger(Reception.class);
  private static final long TICK_NS = 100_000_000;

  /** Native multicast alone has no tunnel to tend and nothing to switch to. */
  private static final long NATIVE_TICK_NS = 1_000_000_000;

  private final PacketLoop loop;
  private final List<Via> via;
  private final List<Way> ways = new ArrayList<>();
  private final Set<GroupFeed> feeds = new LinkedHashSet<>();
  private final Failover failover;
  private final @Nullable DuplicateDetector duplicates;
  private final Alarm alarm;
  private final Counters<ReceptionCounter> counters = new Counters<>(ReceptionCounter.class);
  private final int interfaceCount;
  private int open = 1;
  private int beacons;
  private int joins;
  private int lastUsed = -1;
  private volatile int inUse = -1;

  /** {@code relayId} is that of the relay that this feeds, or 0 in a client. */
  public Reception(PacketLoop loop, List<Via> via, List<String> interfaces, long relayId) {
    this.loop = loop;
    this.via = List.copyOf(via);
    Runnable bad = () -> counters.increment(ReceptionCounter.BAD_TUNNEL_MESSAGES);
    for (Via way : via) {
      ways.add(
          way instanceof Via.Amt relay
              ? new TunnelWay(loop, ways.size(), relay, relayId, bad)
              : new NativeWay(loop, ways.size(), interfaces));
    }
    interfaceCount = interfaces.size();
    failover = new Failover(via.size(), loop.clock().nanos());
    duplicates = via.size() > 1 || interfaceCount > 1 ? new DuplicateDetector() : null;
    alarm = loop.newAlarm(this::tick);
  }

  /**
   * Joins a group.
   *
   * @param beacon whether it is never silent, like a group of announcements. While any such group
   *     is joined, only those show that a way works.
   */
  public GroupFeed join(GroupAddress address, boolean beacon, DatagramHandler handler) {
    long nowNs = loop.clock().nanos();
    if (feeds.isEmpty()) {
      failover.idle(nowNs);
      open = 1;
    }
    GroupFeed feed = new GroupFeed(this, address, beacon, handler, joins++);
    feeds.add(feed);
    beacons += beacon ? 1 : 0;
    ways.subList(0, open).forEach(way -> way.add(feed));
    alarm.wakeAt(nowNs);
    return feed;
  }

  /** What is wrong with the open ways, for a health report. */
  public List<String> problems() {
    return feeds.stream().flatMap(this::problemsOf).distinct().toList();
  }

  /** The relays that the feed may pass, the nearest first. */
  public List<Long> path() {
    return ways.stream().flatMap(way -> way.path().stream()).distinct().toList();
  }

  /** Exports its counters, and which way is in use. Any thread may call it. */
  public void export(Metrics metrics) {
    metrics.bind(counters);
    for (int i = 0; i < via.size(); i++) {
      int way = i;
      metrics
          .labelled("way", via.get(way).toString())
          .gauge(
              "via",
              "1 for the first way to receive that works, 0 for the others.",
              () -> inUse == way ? 1 : 0);
    }
  }

  /** Leaves every group, which also ends the tunnels. */
  @Override
  public void close() {
    List.copyOf(feeds).forEach(GroupFeed::close);
    alarm.cancel();
  }

  /** While one way works, the faults of the others are no trouble: the list is there for that. */
  Stream<String> problemsOf(GroupFeed feed) {
    int best = inUse;
    return best < 0
        ? ways.stream().flatMap(way -> way.problems(feed))
        : ways.get(best).problems(feed);
  }

  void leave(GroupFeed feed) {
    feeds.remove(feed);
    beacons -= feed.isBeacon() ? 1 : 0;
    ways.subList(0, open).forEach(way -> way.remove(feed));
    alarm.wakeAt(loop.clock().nanos());
  }

  void heard(GroupFeed feed, int way, long nowNs) {
    if (beacons == 0 || feed.isBeacon()) {
      failover.heard(way, nowNs);
    }
  }

  boolean isFirst(byte[] data, int offset, int length, int flow, int route, long nowNs) {
    if (duplicates == null
        || (open == 1 && interfaceCount == 1)
        || duplicates.firstRoute(data, offset, length, flow, route, nowNs) == route) {
      return true;
    }
    counters.addConfined(ReceptionCounter.DUPLICATE_PACKETS, 1);
    return false;
  }

  private void tick(long nowNs) {
    if (feeds.isEmpty()) {
      inUse = -1;
      return;
    }
    int wanted = failover.review(nowNs);
    for (; open < wanted; open++) {
      LOG.warn("Nothing arrives via {}; trying {}", via.get(open - 1), via.get(open));
      feeds.forEach(ways.get(open)::add);
    }
    for (; open > wanted; open--) {
      LOG.info("No longer using {}", via.get(open - 1));
      feeds.forEach(ways.get(open - 1)::remove);
    }
    ways.forEach(way -> way.poll(nowNs));
    observe(failover.best(nowNs));
    boolean nativeOnly = via.size() == 1 && Via.hasMulticast(via);
    alarm.wakeAt(nowNs + (nativeOnly ? NATIVE_TICK_NS : TICK_NS));
  }

  private void observe(int best) {
    inUse = best;
    if (best >= 0 && best != lastUsed) {
      counters.add(ReceptionCounter.VIA_SWITCHES, lastUsed < 0 ? 0 : 1);
      lastUsed = best;
      if (via.size() > 1 || via.get(best) instanceof Via.Amt) {
        LOG.info("Receiving via {}", via.get(best));
      }
    }
  }
}
