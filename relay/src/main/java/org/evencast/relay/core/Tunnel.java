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
  static final int MAX_INTERESTS = 512;

  /** The address of the relay from which its packets leave. */
  final ListeningAddress listener;

  private final Map<WantedGroup, Long> expiryNs = new HashMap<>();
  private final RelayPolicy policy;
  private final ForwardingTable routes;
  private final Supplier<PacedQueue> opener;
  private @Nullable PacedQueue queue;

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
    return expiryNs.isEmpty();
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
          case ALLOW -> expiryNs.containsKey(any) ? Set.of() : named;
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
      if (expiryNs.containsKey(interest) || join(interest)) {
        expiryNs.put(interest, nowNs + policy.lifetimeNs());
      } else {
        refused.accept(interest);
      }
    }
  }

  /** Leaves what has not been renewed, or everything if the gateway is gone. */
  void expire(long nowNs) {
    boolean gone = queue != null && queue.outlet.isGone();
    leave(interest -> gone || expiryNs.getOrDefault(interest, nowNs) <= nowNs);
  }

  void close() {
    leave(interest -> true);
    if (queue != null) {
      routes.scheduler.remove(queue);
    }
  }

  private boolean join(WantedGroup interest) {
    List<GroupAddress> addresses = policy.addresses(interest);
    if (addresses.isEmpty() || expiryNs.size() >= MAX_INTERESTS || !routes.hasRoomFor(addresses)) {
      return false;
    }
    if (queue == null) {
      queue = opener.get();
    }
    routes.add(addresses, queue);
    return true;
  }

  private void leave(Predicate<WantedGroup> which) {
    for (WantedGroup interest : expiryNs.keySet().stream().filter(which).toList()) {
      expiryNs.remove(interest);
      routes.remove(policy.addresses(interest), Objects.requireNonNull(queue));
    }
  }
}
