package org.evencast.relay.daemon;

import java.net.InetSocketAddress;
import java.util.Arrays;
import org.evencast.common.metrics.Counters;
import org.evencast.common.net.DatagramHandler;
import org.evencast.common.net.GroupAddress;
import org.evencast.common.net.MulticastSender;
import org.evencast.common.net.NettyPacketLoop;
import org.evencast.common.net.SenderOptions;
import org.evencast.common.net.UnicastSocket;
import org.evencast.common.util.TokenBucket;
import org.evencast.relay.core.ForwardedGroup;
import org.evencast.relay.core.ForwardingTable;
import org.evencast.relay.core.RelayCounter;
import org.evencast.relay.core.RelayOutlet;
import org.evencast.wire.Nack;

/**
 * Puts one group on the local network. Its packets come from this host there, so that is where
 * stations send their NACKs, and it passes them on to the server.
 */
final class Republisher implements RelayOutlet, DatagramHandler {
  private static final int NACKS_PER_SECOND = 2000;

  final MulticastSender socket;

  private final ForwardedGroup route;
  private final UnicastSocket toServer;
  private final Counters<RelayCounter> counters;
  private final TokenBucket budget;

  Republisher(
      NettyPacketLoop loop,
      GroupAddress group,
      SenderOptions options,
      ForwardingTable routes,
      UnicastSocket toServer,
      Counters<RelayCounter> counters) {
    this.toServer = toServer;
    this.counters = counters;
    budget = new TokenBucket(NACKS_PER_SECOND, NACKS_PER_SECOND, System.nanoTime());
    socket = loop.openSender(group, options, this);
    route = routes.republish(group, this, System.nanoTime());
  }

  @Override
  public void onDatagram(byte[] data, int offset, int length, InetSocketAddress from, long nowNs) {
    InetSocketAddress server = route.latestSource();
    if (server != null && Nack.isNack(data, offset, length) && budget.tryTake(1, nowNs)) {
      toServer.send(server, Arrays.copyOfRange(data, offset, offset + length), length);
      counters.addConfined(RelayCounter.NACKS_FORWARDED, 1);
    }
  }

  @Override
  public boolean isWritable() {
    return socket.isWritable();
  }

  @Override
  public void send(byte[] packet) {
    socket.send(packet, packet.length);
  }

  @Override
  public void flush() {
    socket.flush();
  }

  @Override
  public long refusals() {
    return 0;
  }

  @Override
  public void close() {
    socket.close();
  }
}
