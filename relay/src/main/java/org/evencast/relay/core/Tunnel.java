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
import org.evencast.reception.amt.Interest;
import org.jspecify.annotations.Nullable;

/** What one gateway has joined, and until when. It has an outflow while it has joined anything. */
final class Tunnel {
  /** Keeps one gateway from filling the table of routes with sources that it makes up. */
  static final int MAX_INTERESTS = 512;

  /** The address of the relay from which its packets leave. */
  final Door door;

  private final Map<Interest, Long> expiryNs = new HashMap<>();
  private final Policy policy;
  private final ForwardingTable routes;
  private final Supplier<Outflow> opener;
  private @Nullable Outflow outflow;

  Tunnel(Door door, Policy policy, ForwardingTable routes, Supplier<Outflow> opener) {
    this.door = door;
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
  void apply(GroupRecord entry, Consumer<Interest> refused, long nowNs) {
    Interest any = new Interest(entry.group(), null);
    Set<Interest> named =
        entry.sources().stream()
            .map(source -> new Interest(entry.group(), source))
            .collect(Collectors.toSet());
    Set<Interest> joins =
        switch (entry.type()) {
          case IS_EXCLUDE, TO_EXCLUDE -> Set.of(any);
          case IS_INCLUDE, TO_INCLUDE -> named;
          case ALLOW -> expiryNs.containsKey(any) ? Set.of() : named;
          case BLOCK -> Set.of();
        };
    Predicate<Interest> leaves =
        switch (entry.type()) {
          case IS_EXCLUDE, TO_EXCLUDE, TO_INCLUDE ->
              one -> one.group().equals(entry.group()) && !joins.contains(one);
          case IS_INCLUDE -> any::equals; // A long list of sources comes in several records.
          case ALLOW -> one -> false;
          case BLOCK -> named::contains;
        };
    leave(leaves);
    for (Interest interest : joins) {
      if (expiryNs.containsKey(interest) || join(interest)) {
        expiryNs.put(interest, nowNs + policy.lifetimeNs());
      } else {
        refused.accept(interest);
      }
    }
  }

  /** Leaves what has not been renewed, or everything if the gateway is gone. */
  void expire(long nowNs) {
    boolean gone = outflow != null && outflow.outlet.isGone();
    leave(interest -> gone || expiryNs.getOrDefault(interest, nowNs) <= nowNs);
  }

  void close() {
    leave(interest -> true);
    if (outflow != null) {
      routes.dispatcher.remove(outflow);
    }
  }

  private boolean join(Interest interest) {
    List<GroupAddress> addresses = policy.addresses(interest);
    if (addresses.isEmpty() || expiryNs.size() >= MAX_INTERESTS || !routes.hasRoomFor(addresses)) {
      return false;
    }
    if (outflow == null) {
      outflow = opener.get();
    }
    routes.add(addresses, outflow);
    return true;
  }

  private void leave(Predicate<Interest> which) {
    for (Interest interest : expiryNs.keySet().stream().filter(which).toList()) {
      expiryNs.remove(interest);
      routes.remove(policy.addresses(interest), Objects.requireNonNull(outflow));
    }
  }
}
