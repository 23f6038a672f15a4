package org.evencast.common.net;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.socket.DatagramChannel;
import io.netty.channel.socket.DatagramPacket;
import io.netty.channel.socket.SocketProtocolFamily;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Writes each datagram at once, and never queues one. */
final class NettyUnicastSocket extends UdpSocket implements UnicastSocket {
  private static final int RECEIVE_BUFFER_BYTES = 4 << 20;

  private final Function<UdpSocket, InetSocketAddress> bindAddress;
  private final ChannelFutureListener written = this::written;
  private final AtomicLong sendErrors = new AtomicLong();
  private volatile @Nullable String lastSendError;

  NettyUnicastSocket(
      NettyPacketLoop loop,
      @Nullable String interfaceName,
      @Nullable SocketProtocolFamily family,
      Function<UdpSocket, InetSocketAddress> bindAddress,
      int preferredPort,
      DatagramHandler handler) {
    super(loop, interfaceName, family, handler);
    this.bindAddress = bindAddress;
    prefer(preferredPort);
    start();
  }

  @Override
  public void send(InetSocketAddress to, byte[] packet, int length) {
    DatagramChannel channel = channel();
    if (channel == null || !channel.isWritable()) {
      sendErrors.incrementAndGet();
      return;
    }
    ByteBuf copy = loop.buffers().directBuffer(length).writeBytes(packet, 0, length);
    channel.writeAndFlush(new DatagramPacket(copy, to)).addListener(written);
  }

  @Override
  public long sendErrors() {
    return sendErrors.get();
  }

  @Override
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
