package org.evencast.common.net;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.DatagramPacket;
import java.io.IOException;
import org.evencast.common.threads.Supervisor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Passes one channel's datagrams from Netty to a {@link DatagramHandler}. */
final class DatagramReader extends ChannelInboundHandlerAdapter {
  private static final Logger LOG = LoggerFactory.getLogger(DatagramReader.class);

  private final UdpSocket socket;
  private final DatagramHandler handler;
  private final ReadBuffers buffers;
  private boolean inBurst;
  private long burstNs;
  private long failures;

  DatagramReader(UdpSocket socket, DatagramHandler handler) {
    this.socket = socket;
    this.handler = handler;
    buffers = socket.loop.readBuffers();
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    DatagramPacket packet = (DatagramPacket) message;
    int length = packet.content().readableBytes();
    byte[] data = buffers.copy(packet.content());
    packet.release();
    if (!context.channel().isOpen()) {
      return; // The handler closed the socket earlier in this burst.
    }
    if (!inBurst) {
      inBurst = true;
      burstNs = System.nanoTime();
    }
    handler.onDatagram(data, 0, length, packet.sender(), burstNs);
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext context) {
    if (inBurst) {
      inBurst = false;
      handler.onReadComplete();
    }
  }

  /**
   * Anybody can send a datagram, so one that trips the handler must not stop the daemon. But the
   * handler may have been halfway through a change, so the daemon no longer counts as healthy.
   */
  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    if (cause instanceof Error) {
      Supervisor.raise(cause);
    } else if (!(cause instanceof IOException)) {
      Supervisor.current().distrust("while handling a datagram on " + socket, cause);
    } else if (!socket.absorbs(cause) && Long.bitCount(++failures) == 1) { // The 1st, 2nd, 4th...
      LOG.warn("Cannot read from {}: {} ({} so far)", socket, UdpSocket.reason(cause), failures);
    }
  }
}
