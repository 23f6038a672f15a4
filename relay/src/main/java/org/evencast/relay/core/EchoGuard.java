package org.evencast.relay.core;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.evencast.common.util.DuplicateDetector;

/**
 * Stops packets that go round. A relay that puts a feed back on a network sends from its own
 * address, so a loop shows as the same bytes again from another source. That source is then shut
 * out for a while, which also stops the echoes that are not recognised.
 */
final class EchoGuard {
  static final long HOLD_NS = 3_000_000_000L;

  private static final int MAX_SOURCES = 256;

  private record Sender(int flow, int source) {}

  private record Echo(InetAddress source, long seenNs) {}

  private final DuplicateDetector duplicates = new DuplicateDetector();
  private final Map<Sender, Echo> echoes = new HashMap<>();

  /** Whether to drop a datagram. */
  boolean isEcho(
      int flow, InetSocketAddress from, byte[] data, int offset, int length, long nowNs) {
    int source = from.getAddress().hashCode();
    int first = duplicates.firstRoute(data, offset, length, flow, source, nowNs);
    if (first == source) {
      return !echoes.isEmpty() && echoes.containsKey(new Sender(flow, source));
    }
    if (echoes.containsKey(new Sender(flow, first))) {
      return false; // The copy that came first was dropped, so this one is needed.
    }
    Sender sender = new Sender(flow, source);
    if (echoes.size() < MAX_SOURCES || echoes.containsKey(sender)) {
      echoes.put(sender, new Echo(from.getAddress(), nowNs));
    }
    return true;
  }

  /** The sources that are echoing now. Forgets those that have stopped. */
  List<InetAddress> review(long nowNs) {
    echoes.values().removeIf(echo -> nowNs - echo.seenNs > HOLD_NS);
    return echoes.values().stream().map(Echo::source).distinct().toList();
  }
}
