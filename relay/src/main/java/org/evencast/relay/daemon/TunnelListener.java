package org.evencast.relay.daemon;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.evencast.common.net.DatagramHandler;
import org.evencast.common.net.NettyPacketLoop;
import org.evencast.common.net.TunnelSocket;
import org.evencast.relay.core.ListeningAddress;
import org.evencast.relay.core.RelayOutlet;
import org.evencast.relay.core.Tunnels;

/** One listening socket, and the branches of it that carry tunnels. */
final class TunnelListener implements ListeningAddress, DatagramHandler {
  final TunnelSocket socket;

  private final InetAddress advertised;
  private final Tunnels tunnels;

  TunnelListener(
      NettyPacketLoop loop, InetSocketAddress local, InetAddress advertised, Tunnels tunnels) {
    this.advertised = advertised;
    this.tunnels = tunnels;
    socket = TunnelSocket.listen(loop, local, this);
  }

  @Override
  public void onDatagram(byte[] data, int offset, int length, InetSocketAddress from, long nowNs) {
    tunnels.onDatagram(this, data, offset, length, from, nowNs);
  }

  @Override
  public InetAddress advertised() {
    return advertised;
  }

  @Override
  public void reply(InetSocketAddress gateway, byte[] message) {
    if (socket.isWritable()) { // Otherwise the gateway asks again.
      socket.send(gateway, message);
      socket.flush();
    }
  }

  @Override
  public RelayOutlet open(InetSocketAddress gateway) {
    return new Branch(socket.branch(gateway), gateway);
  }

  private record Branch(TunnelSocket socket, InetSocketAddress gateway) implements RelayOutlet {
    @Override
    public boolean isWritable() {
      return socket.isWritable();
    }

    @Override
    public void send(byte[] packet) {
      socket.send(gateway, packet);
    }

    @Override
    public void flush() {
      socket.flush();
    }

    @Override
    public long refusals() {
      return socket.refusals();
    }

    @Override
    public void close() {
      socket.close();
    }
  }
}
