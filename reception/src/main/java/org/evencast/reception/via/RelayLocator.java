package org.evencast.reception.via;

import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Optional;
import org.evencast.common.threads.Threads;
import org.jspecify.annotations.Nullable;

/** Finds a relay's address without making the packet loop wait for DNS. */
final class RelayLocator {
  /** Looks a name up, and may block. */
  interface Resolver {
    InetAddress[] resolve(String host) throws UnknownHostException;
  }

  private final Via.Amt relay;
  private final Resolver resolver;
  private final @Nullable InetAddress numeric;
  private volatile List<InetAddress> addresses = List.of();
  private volatile @Nullable String problem;
  private @Nullable Thread lookUp;
  private int turn;

  RelayLocator(Via.Amt relay, Resolver resolver) {
    this.relay = relay;
    this.resolver = resolver;
    numeric = NetUtil.createInetAddressFromIpAddressString(relay.host());
  }

  /**
   * Each known address in turn, or null. It also starts a new look-up, since a name's addresses
   * change.
   */
  @Nullable InetSocketAddress next() {
    if (numeric != null) {
      return new InetSocketAddress(numeric, relay.port());
    }
    if (lookUp == null || !lookUp.isAlive()) {
      lookUp = Threads.daemon("relay-lookup", this::resolve);
      lookUp.start();
    }
    List<InetAddress> known = addresses;
    return known.isEmpty()
        ? null
        : new InetSocketAddress(known.get(Math.floorMod(turn++, known.size())), relay.port());
  }

  Optional<String> problem() {
    return Optional.ofNullable(problem);
  }

  private void resolve() {
    try {
      addresses = List.of(resolver.resolve(relay.host()));
      problem = null;
    } catch (UnknownHostException e) {
      problem = "its name cannot be resolved"; // The last known addresses stay in use.
    }
  }
}
