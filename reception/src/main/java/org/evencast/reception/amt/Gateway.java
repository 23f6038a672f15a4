package org.evencast.reception.amt;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.evencast.reception.amt.AmtMessage.Advertisement;
import org.evencast.reception.amt.AmtMessage.Query;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one tunnel to one relay, for groups of both families (RFC 7450, section 5.2). The driver
 * gives it messages and calls {@link #poll} several times a second, and after each change.
 */
public final class Gateway {
  private static final long SECOND_NS = 1_000_000_000;

  /** A relay that restarted has forgotten the tunnel, so silence brings the refresh forward. */
  private static final long QUIET_NS = 2 * SECOND_NS;

  /** Low, so that a relay that returns is soon in use again. */
  private static final long LONGEST_RETRY_NS = 8 * SECOND_NS;

  /** After this many unanswered messages the relay is looked up and discovered afresh. */
  private static final int TRIES = 3;

  /** Keeps an update of IPv6 sources within the smallest MTU. */
  private static final int RECORDS_PER_UPDATE = 30;

  /** The most leaves that are repeated. A relay ends by itself what is not renewed. */
  private static final int MOST_LEAVES = 512;

  /** How things stand with the relay. */
  public enum State {
    CONNECTING,
    CONNECTED,
    UNANSWERED,
    FULL,
    /** The relay is fed by the one that this gateway belongs to, or by too long a chain. */
    LOOP
  }

  /** What the gateway needs of its driver. */
  public interface Port {
    /** Where to discover the relay; null while that is not known. */
    @Nullable InetSocketAddress locate();

    void send(InetSocketAddress to, byte[] message);
  }

  private final Port port;

  private final long ownId;
  private final RandomGenerator random;
  private final Set<WantedGroup> wanted = new LinkedHashSet<>();
  private final Set<WantedGroup> joined = new LinkedHashSet<>();
  private final Set<WantedGroup> left = new LinkedHashSet<>();

  private State state = State.CONNECTING;
  private @Nullable InetSocketAddress discoveryAddress;
  private @Nullable InetSocketAddress relay;
  private @Nullable Query grant;
  private int nonce;
  private int unanswered;
  private long retryNs;
  private long answeredNs;
  private long dataNs;
  private boolean changed;

  /** Nothing acknowledges an update, so a change is told this many more times. */
  private int repeats;

  /** {@code ownId} is that of the relay that this gateway feeds, or 0. */
  public Gateway(Port port, long ownId, RandomGenerator random, long nowNs) {
    this.port = port;

    this.ownId = ownId;
    this.random = random;
    answeredNs = nowNs - QUIET_NS;
    dataNs = answeredNs;
  }

  /** Sets what to receive. A relay that takes only some groups is offered them in this order. */
  public void want(Collection<WantedGroup> interests) {
    Set<WantedGroup> next = new LinkedHashSet<>(interests);
    next.removeIf(one -> one.source() != null && interests.contains(one.anySource()));
    if (next.equals(wanted)) {
      return;
    }
    if (grant != null) {
      left.addAll(wanted);
      next.stream().filter(one -> !wanted.contains(one)).forEach(joined::add);
      joined.retainAll(next);
    }
    left.removeAll(next);
    while (left.size() > MOST_LEAVES) {
      left.remove(left.iterator().next());
    }
    wanted.clear();
    wanted.addAll(next);
    changed = true;
    repeats = GeneralQuery.ROBUSTNESS;
  }

  public State state() {
    return state;
  }

  /** The relays that the feed passes, as far as they say. */
  public List<Long> path() {
    return grant == null ? List.of() : grant.query().path();
  }

  /** Whether data from this address belongs to the tunnel. */
  public boolean acceptData(InetSocketAddress from, long nowNs) {
    boolean ours = state != State.LOOP && from.equals(relay);
    dataNs = ours ? nowNs : dataNs;
    return ours;
  }

  public void onMessage(AmtMessage message, InetSocketAddress from, long nowNs) {
    if (unanswered == 0) {
      return;
    }
    if (message instanceof Advertisement offer
        && relay == null
        && offer.nonce() == nonce
        && from.equals(discoveryAddress)
        && !offer.relay().isMulticastAddress()
        && !offer.relay().isAnyLocalAddress()) {
      relay = new InetSocketAddress(offer.relay(), from.getPort());
      unanswered = 0;
      ask(nowNs);
    } else if (message instanceof Query query && query.nonce() == nonce && from.equals(relay)) {
      unanswered = 0;
      answeredNs = nowNs;
      onQuery(query, nowNs);
    }
  }

  public void poll(long nowNs) {
    if (changed && grant != null) {
      report(grant, joined, GroupRecord.Type.TO_EXCLUDE, GroupRecord.Type.ALLOW);
    }
    changed = false;
    if (unanswered > 0 ? nowNs >= retryNs : nowNs - answeredNs >= refreshNs(nowNs)) {
      ask(nowNs);
    }
  }

  /** Leaves every group and ends the tunnel. */
  public void close() {
    if (grant != null) {
      left.addAll(wanted);
      report(grant, Set.of(), GroupRecord.Type.TO_EXCLUDE, GroupRecord.Type.ALLOW);
      tearDown(grant);
    }
    left.clear();
    grant = null;
  }

  private long refreshNs(long nowNs) {
    if (grant == null) {
      return QUIET_NS;
    }
    long intervalNs = grant.query().intervalSeconds() * SECOND_NS;
    return repeats > 0 ? SECOND_NS : Math.min(intervalNs, isQuiet(nowNs) ? QUIET_NS : intervalNs);
  }

  private boolean isQuiet(long nowNs) {
    return nowNs - dataNs >= QUIET_NS;
  }

  private void forgetRelay() {
    relay = null;
    grant = null;
  }

  private void ask(long nowNs) {
    if (unanswered >= TRIES) {
      state = State.UNANSWERED;
      if (isQuiet(nowNs)) { // A feed that still flows outlives a broken way back.
        forgetRelay();
      }
    }
    if (unanswered == 0) {
      nonce = random.nextInt() | 1; // Never 0.
    }
    if (relay == null) {
      discover();
    } else {
      // Linux's relay remembers one nonce for each gateway, so the families share it.
      byFamily(wanted.stream(), WantedGroup::group)
          .keySet()
          .forEach(ipv6 -> tell(new AmtMessage.Request(nonce, ipv6, false)));
    }
    long longestNs = Math.min(LONGEST_RETRY_NS, SECOND_NS << unanswered);
    retryNs = nowNs + random.nextLong(SECOND_NS, longestNs + 1);
    unanswered = Math.min(TRIES, unanswered + 1);
  }

  private void discover() {
    discoveryAddress = port.locate();
    if (discoveryAddress != null) {
      port.send(discoveryAddress, new AmtMessage.Discovery(nonce).encode());
    }
  }

  private void onQuery(Query query, long nowNs) {
    List<Long> path = query.query().path();
    if (ownId != 0 && (path.contains(ownId) || path.size() >= GeneralQuery.MAX_PATH)) {
      close();
      state = State.LOOP;
      return;
    }
    if (grant != null && !Objects.equals(grant.gateway(), query.gateway())) {
      tearDown(grant); // A NAT has moved this end, and the old tunnel leads nowhere.
    }
    // A relay that is full still serves the tunnels that it has, so the update goes anyway.
    state = State.CONNECTED;
    grant = query;
    report(query, wanted, GroupRecord.Type.IS_EXCLUDE, GroupRecord.Type.IS_INCLUDE);
    if (repeats > 0 && --repeats == 0) {
      left.clear();
    }
    if (query.full() && isQuiet(nowNs)) {
      // Its address may stand for other relays too (RFC 7450, section 5.2.3.5.4).
      state = State.FULL;
      forgetRelay();
    }
  }

  private void report(
      Query query, Set<WantedGroup> interests, GroupRecord.Type whole, GroupRecord.Type single) {
    List<GroupRecord> records = new ArrayList<>();
    for (WantedGroup gone : left) {
      // Leaving "any source" must name the single sources that stay.
      List<InetAddress> staying =
          wanted.stream()
              .filter(one -> one.group().equals(gone.group()) && !left.contains(one))
              .flatMap(one -> Stream.ofNullable(one.source()))
              .toList();
      records.add(
          gone.source() == null
              ? new GroupRecord(GroupRecord.Type.TO_INCLUDE, gone.group(), staying)
              : GroupRecord.of(gone, GroupRecord.Type.TO_INCLUDE, GroupRecord.Type.BLOCK));
    }
    interests.forEach(one -> records.add(GroupRecord.of(one, whole, single)));
    joined.clear();
    byFamily(records.stream(), GroupRecord::group)
        .forEach((ipv6, same) -> update(query, ipv6, same));
  }

  private static <T> Map<Boolean, List<T>> byFamily(
      Stream<T> items, Function<T, InetAddress> group) {
    return items.collect(Collectors.groupingBy(item -> group.apply(item) instanceof Inet6Address));
  }

  private void update(Query query, boolean ipv6, List<GroupRecord> records) {
    for (int i = 0; i < records.size(); i += RECORDS_PER_UPDATE) {
      List<GroupRecord> part = records.subList(i, Math.min(records.size(), i + RECORDS_PER_UPDATE));
      tell(new AmtMessage.Update(query.mac(), query.nonce(), new MembershipReport(ipv6, part)));
    }
  }

  private void tearDown(Query old) {
    if (old.gateway() != null) {
      tell(new AmtMessage.Teardown(old.mac(), old.nonce(), old.gateway()));
    }
  }

  private void tell(AmtMessage message) {
    if (relay != null) {
      port.send(relay, message.encode());
    }
  }
}
