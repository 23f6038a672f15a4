package org.evencast.relay.core;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.evencast.common.metrics.Counters;
import org.evencast.common.net.Addresses;
import org.evencast.common.util.TokenBucket;
import org.evencast.reception.amt.AmtMessage;
import org.evencast.reception.amt.AmtMessage.Advertisement;
import org.evencast.reception.amt.AmtMessage.Discovery;
import org.evencast.reception.amt.AmtMessage.Query;
import org.evencast.reception.amt.AmtMessage.Request;
import org.evencast.reception.amt.AmtMessage.Teardown;
import org.evencast.reception.amt.AmtMessage.Update;
import org.evencast.reception.amt.GeneralQuery;
import org.evencast.reception.amt.GroupRecord;
import org.evencast.reception.amt.MembershipReport;
import org.evencast.reception.amt.WantedGroup;
import org.evencast.wire.WireException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers gateways (RFC 7450, section 5.3). It keeps no state for one before a valid update. */
public final class Tunnels {
  private static final Logger LOG = LoggerFactory.getLogger(Tunnels.class);

  /** Enough for the most tunnels to reconnect within seconds, and a bound on reflected replies. */
  private static final int MESSAGES_PER_SECOND = 10_000;

  private final Map<InetSocketAddress, Tunnel> tunnels = new HashMap<>();
  private final Map<InetAddress, Integer> perAddress = new HashMap<>();

  private final ForwardingTable routes;
  private final Counters<RelayCounter> counters;
  private final long id;
  private final ResponseMacs macs;
  private final TokenBucket rate;
  private final TokenBucket questions;
  private RelayPolicy policy;

  /** {@code id} names this relay in the paths by which loops are found. */
  public Tunnels(
      RelayPolicy policy, ForwardingTable routes, long id, RandomGenerator random, long nowNs) {
    this.policy = policy;
    this.routes = routes;
    this.id = id;
    counters = routes.counters;
    macs = new ResponseMacs(random, nowNs);
    double bytesPerSecond = policy.rate().bytesPerSecond();
    rate = new TokenBucket(bytesPerSecond, PacedQueue.depthFor(bytesPerSecond), nowNs);
    questions = new TokenBucket(MESSAGES_PER_SECOND, MESSAGES_PER_SECOND, nowNs);
  }

  public int count() {
    return tunnels.size();
  }

  /** Takes a new policy. A lower limit on tunnels ends none, and keeps new ones out. */
  public void follow(RelayPolicy wanted, long nowNs) {
    policy = wanted;
    double bytesPerSecond = wanted.rate().bytesPerSecond();
    rate.resize(bytesPerSecond, PacedQueue.depthFor(bytesPerSecond), nowNs);
    Map.copyOf(tunnels)
        .forEach(
            (gateway, tunnel) -> {
              tunnel.follow(wanted);
              if (!wanted.serves(gateway.getAddress()) || tunnel.isEmpty()) {
                close(gateway, "the configuration no longer allows it");
              }
            });
  }

  public void onDatagram(
      ListeningAddress listener,
      byte[] data,
      int offset,
      int length,
      InetSocketAddress from,
      long nowNs) {
    if (!policy.serves(from.getAddress()) || from.getPort() == 0) {
      refuse(RelayCounter.REFUSED_GATEWAYS, from, "its address is not in gateways");
    } else if (!tunnels.containsKey(from) && !questions.tryTake(1, nowNs)) {
      refuse(RelayCounter.REFUSED_MESSAGES, from, "too many messages are arriving");
    } else {
      try {
        onMessage(listener, AmtMessage.decode(data, offset, length), from, nowNs);
      } catch (WireException e) {
        counters.addConfined(RelayCounter.BAD_MESSAGES, 1);
      }
    }
  }

  /** Ends what has expired. Call it about once a second. */
  public void tidy(long nowNs) {
    macs.rotateIfDue(nowNs);
    Map.copyOf(tunnels)
        .forEach(
            (gateway, tunnel) -> {
              tunnel.expire(nowNs);
              if (tunnel.isEmpty()) {
                counters.addConfined(RelayCounter.TUNNELS_EXPIRED, 1);
                close(gateway, "its gateway is silent or gone");
              }
            });
  }

  private void onMessage(
      ListeningAddress listener, AmtMessage message, InetSocketAddress from, long nowNs)
      throws WireException {
    if (message instanceof Discovery discovery) {
      listener.reply(from, new Advertisement(discovery.nonce(), listener.advertised()).encode());
    } else if (message instanceof Request request) {
      listener.reply(from, answer(request, from).encode());
    } else if (message instanceof Update update
        && macs.isValid(update.mac(), from, update.nonce())) {
      update(listener, update.report(), from, nowNs);
    } else if (message instanceof Teardown end
        && macs.isValid(end.mac(), end.gateway(), end.nonce())) {
      close(end.gateway(), "its gateway ended it");
    } else {
      throw new WireException("not authentic, or not meant for a relay");
    }
  }

  private Query answer(Request request, InetSocketAddress from) {
    // VLC takes only a query of the shortest form, with no path and no address.
    boolean bare = request.padded();
    List<Long> path =
        bare
            ? List.of()
            : Stream.concat(Stream.of(id), routes.path().stream())
                .limit(GeneralQuery.MAX_PATH)
                .toList();
    GeneralQuery query = new GeneralQuery(request.ipv6(), policy.refreshSeconds(), path);
    long mac = macs.issue(from, request.nonce());
    return new Query(mac, request.nonce(), !admits(from), query, bare ? null : from);
  }

  private boolean admits(InetSocketAddress gateway) {
    return tunnels.containsKey(gateway)
        || (tunnels.size() < policy.maxTunnels()
            && perAddress.getOrDefault(gateway.getAddress(), 0) < policy.maxTunnelsPerAddress());
  }

  private void update(
      ListeningAddress listener, MembershipReport report, InetSocketAddress from, long nowNs) {
    if (!admits(from)) {
      refuse(RelayCounter.REFUSED_TUNNELS, from, "max-tunnels or tunnels-per-address is reached");
      return;
    }
    Tunnel tunnel = tunnels.get(from);
    if (tunnel == null || !tunnel.listener.equals(listener)) {
      // Data must leave from the address that the update reached (RFC 7450, section 5.3.3.6.3).
      close(from, "its gateway turned to another address of this relay");
      tunnel = new Tunnel(listener, policy, routes, () -> openQueue(listener, from, nowNs));
    }
    for (GroupRecord entry : report.records()) {
      tunnel.apply(entry, interest -> refuseGroup(from, interest), nowNs);
    }
    if (tunnel.isEmpty()) {
      if (!close(from, "its gateway left every group")) {
        tunnel.close();
      }
    } else if (tunnels.put(from, tunnel) == null) {
      perAddress.merge(from.getAddress(), 1, Integer::sum);
      counters.addConfined(RelayCounter.TUNNELS_OPENED, 1);
      LOG.info("Opened a tunnel to {}", Addresses.format(from));
    }
  }

  private PacedQueue openQueue(ListeningAddress listener, InetSocketAddress gateway, long nowNs) {
    int overhead = ForwardingTable.overheadBytes(gateway.getAddress());
    double cap = policy.tunnelRate().bytesPerSecond();
    return new PacedQueue(listener.open(gateway), overhead, cap, rate, counters, nowNs);
  }

  /** Returns whether there was such a tunnel. */
  private boolean close(InetSocketAddress gateway, String why) {
    Tunnel tunnel = tunnels.remove(gateway);
    if (tunnel != null) {
      tunnel.close();
      perAddress.computeIfPresent(gateway.getAddress(), (address, n) -> n == 1 ? null : n - 1);
      LOG.info("Closed the tunnel to {}: {}", Addresses.format(gateway), why);
    }
    return tunnel != null;
  }

  private void refuseGroup(InetSocketAddress gateway, WantedGroup interest) {
    String why = policy.addresses(interest).isEmpty() ? " is not in groups" : " is one too many";
    refuse(RelayCounter.REFUSED_GROUPS, gateway, interest + why);
  }

  private void refuse(RelayCounter kind, InetSocketAddress gateway, String why) {
    counters.addConfined(kind, 1);
    if (Long.bitCount(counters.get(kind)) == 1) { // The 1st, 2nd, 4th and so on.
      LOG.warn("Refused {}: {} ({} so far)", Addresses.format(gateway), why, counters.get(kind));
    }
  }
}
