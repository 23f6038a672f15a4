package org.evencast.relay.core;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.evencast.common.net.GroupAddress;
import org.evencast.reception.amt.GroupRecord;
import org.evencast.reception.amt.WantedGroup;
import org.jspecify.annotations.Nullable;

/** What one gateway has joined, and until when. It has a queue while it has joined anything. */
final class Tunnel {
  /** Keeps one gateway from filling the table of routes with sources that it makes up. */
  static final int MAX_INTERESTS = 1024;

  /** One ICMP error may be forged or stray. So many with no update between them end a tunnel. */
  private static final int REFUSALS_TO_END = 3;

  /** A group that the gateway has joined, with the ports at which the policy serves it. */
  private record Membership(List<GroupAddress> addresses, long expiryNs) {}

  /** The address of the relay from which its packets leave. */
  final ListeningAddress listener;

  private final Map<WantedGroup, Membership> memberships = new HashMap<>();
  private final ForwardingTable routes;
  private final Supplier<PacedQueue> opener;
  private @Nullable PacedQueue queue;
  private RelayPolicy policy;
  private long refusalsAtUpdate;

  Tunnel(
      ListeningAddress listener,
      RelayPolicy policy,
      ForwardingTable routes,
      Supplier<PacedQueue> opener) {
    this.listener = listener;
    this.policy = policy;
    this.routes = routes;
    this.opener = opener;
  }

  boolean isEmpty() {
    return memberships.isEmpty();
  }

  /**
   * Follows a record, and passes each join that it refuses to {@code refused}. A tunnel has one
   * member, so a leave takes effect at once. Lists of excluded sources are the gateway's to apply
   * (RFC 7450, section 5.3.3.4).
   */
  void apply(GroupRecord entry, Consumer<WantedGroup> refused, long nowNs) {
    WantedGroup any = new WantedGroup(entry.group(), null);
    Set<WantedGroup> named =
        entry.sources().stream()
            .map(source -> new WantedGroup(entry.group(), source))
            .collect(Collectors.toSet());
    Set<WantedGroup> joins =
        switch (entry.type()) {
          case IS_EXCLUDE, TO_EXCLUDE -> Set.of(any);
          case IS_INCLUDE, TO_INCLUDE -> named;
          case ALLOW -> memberships.containsKey(any) ? Set.of() : named;
          case BLOCK -> Set.of();
        };
    Predicate<WantedGroup> leaves =
        switch (entry.type()) {
          case IS_EXCLUDE, TO_EXCLUDE, TO_INCLUDE ->
              one -> one.group().equals(entry.group()) && !joins.contains(one);
          case IS_INCLUDE -> any::equals; // A long list of sources comes in several records.
          case ALLOW -> one -> false;
          case BLOCK -> named::contains;
        };
    leave(leaves);
    for (WantedGroup interest : joins) {
      if (!join(interest, nowNs + policy.lifetimeNs())) {
        refused.accept(interest);
      }
    }
    refusalsAtUpdate = refusals();
  }

  /** Takes a new policy. What it still allows goes on without a gap. */
  void follow(RelayPolicy wanted) {
    policy = wanted;
    if (queue != null) {
      queue.setCap(wanted.tunnelRate().bytesPerSecond());
    }
    Map.copyOf(memberships)
        .forEach(
            (interest, held) -> {
              if (!join(interest, held.expiryNs)) {
                leave(interest::equals);
              }
            });
  }

  /** Leaves what has not been renewed, or everything if the gateway is gone. */
  void expire(long nowNs) {
    boolean gone = refusals() - refusalsAtUpdate >= REFUSALS_TO_END;
    leave(interest -> gone || Objects.requireNonNull(memberships.get(interest)).expiryNs <= nowNs);
  }

  void close() {
    leave(interest -> true);
    if (queue != null) {
      routes.scheduler.remove(queue);
    }
  }

  private long refusals() {
    return queue == null ? 0 : queue.outlet.refusals();
  }

  /** Begins or renews a membership, if the policy and the limits allow it. */
  private boolean join(WantedGroup interest, long expiryNs) {
    List<GroupAddress> addresses = policy.addresses(interest);
    boolean full = memberships.size() >= MAX_INTERESTS && !memberships.containsKey(interest);
    if (addresses.isEmpty() || full || !routes.hasRoomFor(addresses)) {
      return false;
    }
    if (queue == null) {
      queue = opener.get();
    }
    routes.add(addresses, queue);
    Membership earlier = memberships.put(interest, new Membership(addresses, expiryNs));
    if (earlier != null && !earlier.addresses.equals(addresses)) {
      routes.remove(
          earlier.addresses.stream().filter(one -> !addresses.contains(one)).toList(), queue);
    }
    return true;
  }

  private void leave(Predicate<WantedGroup> which) {
    for (WantedGroup interest : memberships.keySet().stream().filter(which).toList()) {
      Membership ended = Objects.requireNonNull(memberships.remove(interest));
      routes.remove(ended.addresses, Objects.requireNonNull(queue));
    }
  }
}
