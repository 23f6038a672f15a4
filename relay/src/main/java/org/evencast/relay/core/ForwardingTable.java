package org.evencast.relay.core;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.evencast.common.metrics.Counters;
import org.evencast.common.net.GroupAddress;
import org.evencast.reception.amt.WantedGroup;

/** The forwarding table. A group is joined upstream for just as long as something wants it. */
public final class ForwardingTable {
  /** Each is a socket. That is as many channels, or 45 that share a range of 45 ports. */
  public static final int MAX_ROUTES = 2048;

  final Counters<RelayCounter> counters;
  final QueueScheduler scheduler = new QueueScheduler();
  final EchoGuard echoes = new EchoGuard();

  private final Map<GroupAddress, ForwardedGroup> routes = new HashMap<>();
  private final Upstream upstream;
  private int opened;

  public ForwardingTable(Upstream upstream, Counters<RelayCounter> counters) {
    this.upstream = upstream;
    this.counters = counters;
  }

  /** Sends a group's bare datagrams to an outlet from now on. */
  public ForwardedGroup republish(GroupAddress address, RelayOutlet outlet, long nowNs) {
    ForwardedGroup route = open(address);
    int overhead = overheadBytes(address.group().getAddress());
    route.republished = new PacedQueue(outlet, overhead, Double.MAX_VALUE, null, counters, nowNs);
    return route;
  }

  /** Sends what is due. Returns when to call again, or {@link Long#MAX_VALUE}. */
  public long drain(long nowNs) {
    return scheduler.drain(nowNs);
  }

  /** The sources that are sending back what has already passed. Call it regularly. */
  public List<InetAddress> reviewEchoes(long nowNs) {
    return echoes.review(nowNs);
  }

  /** How many groups are joined, whatever their ports. */
  public long groups() {
    return routes.keySet().stream().map(WantedGroup::of).distinct().count();
  }

  /** The headers of Ethernet, IP and UDP. */
  static int overheadBytes(InetAddress destination) {
    return 14 + (destination instanceof Inet6Address ? 40 : 20) + 8;
  }

  List<Long> path() {
    return upstream.path();
  }

  boolean hasRoomFor(List<GroupAddress> addresses) {
    long more = addresses.stream().filter(address -> !routes.containsKey(address)).count();
    return routes.size() + more <= MAX_ROUTES;
  }

  void add(List<GroupAddress> addresses, PacedQueue tunnel) {
    addresses.forEach(address -> open(address).tunnels.add(tunnel));
  }

  void remove(List<GroupAddress> addresses, PacedQueue tunnel) {
    for (GroupAddress address : addresses) {
      ForwardedGroup route = Objects.requireNonNull(routes.get(address));
      route.tunnels.remove(tunnel);
      if (route.tunnels.isEmpty() && route.republished == null) {
        routes.remove(address);
        upstream.leave(route);
      }
    }
  }

  private ForwardedGroup open(GroupAddress address) {
    ForwardedGroup route = routes.get(address);
    if (route == null) {
      route = new ForwardedGroup(this, address, opened++);
      routes.put(address, route);
      upstream.join(route);
    }
    return route;
  }
}
