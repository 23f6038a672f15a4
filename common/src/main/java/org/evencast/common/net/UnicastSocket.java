package org.evencast.common.net;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.socket.DatagramChannel;
import io.netty.channel.socket.DatagramPacket;
import io.netty.channel.socket.SocketProtocolFamily;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Sends datagrams to any host, and receives from any: for NACKs, reports and tunnels. */
public final class UnicastSocket extends UdpSocket {
  private static final int RECEIVE_BUFFER_BYTES = 4 << 20;

  private final Function<UnicastSocket, InetSocketAddress> bindAddress;
  private final ChannelFutureListener written = this::written;
  private final AtomicLong sendErrors = new AtomicLong();
  private volatile @Nullable String lastSendError;

  private UnicastSocket(
      PacketLoop loop,
      @Nullable String interfaceName,
      @Nullable SocketProtocolFamily family,
      Function<UnicastSocket, InetSocketAddress> bindAddress,
      DatagramHandler handler) {
    super(loop, interfaceName, family, handler);
    this.bindAddress = bindAddress;
    start();
  }

  /** Opens a socket on any free port that reaches IPv4 and IPv6 hosts by the routing table. */
  public static UnicastSocket open(PacketLoop loop, DatagramHandler handler) {
    return new UnicastSocket(loop, null, null, socket -> new InetSocketAddress(0), handler);
  }

  /** Opens a socket on the given address and port. */
  public static UnicastSocket open(
      PacketLoop loop, InetSocketAddress local, DatagramHandler handler) {
    boolean ipv6 = local.getAddress() instanceof Inet6Address;
    return new UnicastSocket(loop, null, family(ipv6), socket -> local, handler);
  }

  /** Opens a socket on an interface's address, which it follows, and a port (0 for any). */
  public static UnicastSocket open(
      PacketLoop loop, String interfaceName, boolean ipv6, int port, DatagramHandler handler) {
    return new UnicastSocket(
        loop,
        interfaceName,
        family(ipv6),
        socket -> new InetSocketAddress(socket.link().address(ipv6).orElseThrow(), port),
        handler);
  }

  /** Sends a copy of a packet at once. One that cannot go is counted and dropped. */
  public void send(InetSocketAddress to, byte[] packet, int length) {
    DatagramChannel channel = channel();
    if (channel == null || !channel.isWritable()) {
      sendErrors.incrementAndGet();
      return;
    }
    ByteBuf copy = loop.buffers().directBuffer(length).writeBytes(packet, 0, length);
    channel.writeAndFlush(new DatagramPacket(copy, to)).addListener(written);
  }

  /** Packets that were passed to {@link #send} but never left the host. */
  public long sendErrors() {
    return sendErrors.get();
  }

  /**
   * Why the latest write failed, if it did. That may concern one peer only, so it is no problem.
   */
  public Optional<String> lastSendError() {
    return Optional.ofNullable(lastSendError);
  }

  private void written(ChannelFuture write) {
    if (write.cause() == null) {
      lastSendError = null;
    } else {
      sendErrors.incrementAndGet();
      lastSendError = reason(write.cause());
    }
  }

  @Override
  void setUp(DatagramChannel fresh) throws IOException {
    fresh.config().setReceiveBufferSize(RECEIVE_BUFFER_BYTES);
    bind(fresh, bindAddress.apply(this));
  }

  @Override
  public String toString() {
    return "a unicast socket";
  }
}
