package org.evencast.relay.core;

import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.Set;
import org.evencast.common.net.GroupAddress;
import org.evencast.reception.amt.MulticastData;
import org.jspecify.annotations.Nullable;

/** One group and port that is joined upstream, and all that wants its packets. */
public final class ForwardedGroup {
  final Set<PacedQueue> tunnels = new LinkedHashSet<>();
  @Nullable PacedQueue republished;

  private final ForwardingTable table;
  private final GroupAddress address;
  private final int flow;
  private @Nullable InetSocketAddress latestSource;

  ForwardedGroup(ForwardingTable table, GroupAddress address, int flow) {
    this.table = table;
    this.address = address;
    this.flow = flow;
  }

  public GroupAddress address() {
    return address;
  }

  /** Who last sent to the group. */
  public @Nullable InetSocketAddress latestSource() {
    return latestSource;
  }

  /** Queues a datagram for all that want it. {@link ForwardingTable#drain} sends it. */
  public void forward(
      byte[] data, int offset, int length, InetSocketAddress from, int ttl, long nowNs) {
    table.counters.addConfined(RelayCounter.PACKETS_RECEIVED, 1);
    if (ttl <= 1 || table.echoes.isEcho(flow, from, data, offset, length, nowNs)) {
      table.counters.addConfined(RelayCounter.PACKETS_LOOPED, 1);
      return;
    }
    latestSource = from;
    if (republished != null && length > 0) {
      table.scheduler.offer(republished, Arrays.copyOfRange(data, offset, offset + length), nowNs);
    }
    if (length > MulticastData.MAX_PAYLOAD) {
      table.counters.addConfined(RelayCounter.PACKETS_OVERSIZED, 1);
    } else if (!tunnels.isEmpty()) {
      byte[] message = MulticastData.encode(from, address.group(), ttl - 1, data, offset, length);
      for (PacedQueue tunnel : tunnels) {
        table.scheduler.offer(tunnel, message, nowNs);
      }
    }
  }
}
