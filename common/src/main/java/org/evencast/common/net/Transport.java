package org.evencast.common.net;

import io.netty.channel.IoHandlerFactory;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollDatagramChannel;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.DatagramChannel;
import io.netty.channel.socket.SocketProtocolFamily;
import io.netty.channel.socket.nio.NioDatagramChannel;
import org.jspecify.annotations.Nullable;

/** How sockets are driven. */
public enum Transport {
  /** Linux's own, with segmentation offload, batched reads and the kernel's drop counts. */
  EPOLL,
  /** The JDK's, which works everywhere. */
  NIO;

  /** Epoll where it loads, unless {@code -Devencast.transport=nio} asks for the other. */
  public static Transport preferred() {
    boolean nio = "nio".equalsIgnoreCase(System.getProperty("evencast.transport"));
    return !nio && Epoll.isAvailable() ? EPOLL : NIO;
  }

  IoHandlerFactory ioHandlers() {
    return this == EPOLL ? EpollIoHandler.newFactory() : NioIoHandler.newFactory();
  }

  /** A socket of one family, or with null of both where the host has both. */
  DatagramChannel newChannel(@Nullable SocketProtocolFamily family) {
    return this == EPOLL ? new EpollDatagramChannel(family) : new NioDatagramChannel(family);
  }
}
