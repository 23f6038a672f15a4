package org.evencast.reception.via;

import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;
import org.evencast.common.net.DatagramHandler;
import org.evencast.common.net.GroupAddress;
import org.evencast.common.net.MulticastReceiver;

/** One joined group, by whichever ways are open. Confined to the packet loop, except as noted. */
public final class GroupFeed implements AutoCloseable {
  private final Reception reception;
  private final GroupAddress address;
  private final boolean beacon;
  private final DatagramHandler handler;
  private final int flow;
  private volatile List<MulticastReceiver> sockets = List.of();
  private volatile long pastDrops;
  private int ttl;
  private boolean closed;

  GroupFeed(
      Reception reception,
      GroupAddress address,
      boolean beacon,
      DatagramHandler handler,
      int flow) {
    this.reception = reception;
    this.address = address;
    this.beacon = beacon;
    this.handler = handler;
    this.flow = flow;
  }

  public GroupAddress address() {
    return address;
  }

  /** The hops left to the datagram that the handler has been called with. */
  public int ttl() {
    return ttl;
  }

  /** Reminds the switches of a native membership. A tunnel refreshes itself. */
  public void rejoin() {
    sockets.forEach(MulticastReceiver::rejoin);
  }

  /** What the kernel dropped at this group's native sockets. Any thread may ask. */
  public long kernelDrops() {
    return pastDrops + sockets.stream().mapToLong(MulticastReceiver::kernelDrops).sum();
  }

  /** Why the group may not arrive, in words for a health report. */
  public Optional<String> problem() {
    return reception.problemsOf(this).reduce((a, b) -> a + "; " + b);
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      reception.leave(this);
    }
  }

  boolean isBeacon() {
    return beacon;
  }

  void setSockets(List<MulticastReceiver> sockets) {
    long drops = kernelDrops();
    this.sockets = sockets;
    pastDrops = drops;
  }

  /** Notes that a way works, and says whether the datagram is the first of its copies. */
  boolean admit(
      int way, int leg, byte[] data, int offset, int length, InetSocketAddress from, long nowNs) {
    reception.heard(this, way, nowNs);
    int route = (from.hashCode() * Via.MAX_WAYS + way) * 31 + leg;
    return !closed && reception.isFirst(data, offset, length, flow, route, nowNs);
  }

  void deliver(byte[] data, int offset, int length, InetSocketAddress from, int ttl, long nowNs) {
    this.ttl = ttl;
    handler.onDatagram(data, offset, length, from, nowNs);
  }

  void readComplete() {
    if (!closed) {
      handler.onReadComplete();
    }
  }
}
