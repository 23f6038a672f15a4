package org.evencast.common.net;

import io.netty.channel.ChannelException;
import io.netty.channel.ChannelFuture;
import io.netty.channel.socket.DatagramChannel;
import io.netty.channel.socket.SocketProtocolFamily;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What Netty's sockets share: each follows its interface, and tries again twice a second. */
public abstract sealed class UdpSocket implements UdpEndpoint
    permits NettyMulticastReceiver, NettyMulticastSender, TunnelSocket, NettyUnicastSocket {
  private static final Logger LOG = LoggerFactory.getLogger(UdpSocket.class);

  final NettyPacketLoop loop;
  private final @Nullable String interfaceName;
  private final @Nullable SocketProtocolFamily family;
  private final DatagramHandler handler;

  private @Nullable DatagramChannel channel;
  private @Nullable Link openedOn;
  private boolean closed;
  private volatile @Nullable InetSocketAddress localAddress;
  private volatile @Nullable String problem;
  private int lastPort;

  UdpSocket(
      NettyPacketLoop loop,
      @Nullable String interfaceName,
      @Nullable SocketProtocolFamily family,
      DatagramHandler handler) {
    this.loop = loop;
    this.interfaceName = interfaceName;
    this.family = family;
    this.handler = handler;
  }

  /** Sets a new channel's options, binds it, and joins what it should. */
  abstract void setUp(DatagramChannel fresh) throws IOException;

  /** Called when a channel has been set up and is in use. */
  void opened() {}

  /** Called before a channel is closed, for good or to be replaced. */
  void closing() {}

  /** Called twice a second while a channel is open. */
  void tick() {}

  /** Whether a failed read is one that this socket expects, and has dealt with. */
  boolean absorbs(Throwable failure) {
    return false;
  }

  @Override
  public Optional<String> problem() {
    return Optional.ofNullable(problem);
  }

  @Override
  public Optional<InetSocketAddress> localAddress() {
    return Optional.ofNullable(localAddress);
  }

  @Override
  public final void close() {
    try {
      loop.run(
          () -> {
            closed = true;
            loop.links().remove(this);
            closeChannel();
          });
    } catch (RejectedExecutionException e) {
      LOG.debug("{} was closed with its loop", this);
    }
  }

  /** Makes {@link #bind} try this port first where any would do. */
  final void prefer(int port) {
    lastPort = port;
  }

  final void start() {
    loop.run(
        () -> {
          loop.links().add(this);
          check();
        });
  }

  final @Nullable DatagramChannel channel() {
    return channel;
  }

  /** The interface as it was when the channel was opened. */
  final Link link() {
    if (openedOn == null) {
      throw new IllegalStateException(this + " has no interface");
    }
    return openedOn;
  }

  final boolean isIpv6() {
    return family == SocketProtocolFamily.INET6;
  }

  final boolean isEpoll() {
    return loop.transport() == Transport.EPOLL;
  }

  /** Brings the socket into line with the state of its interface. */
  final void check() {
    if (closed) {
      return;
    }
    Link now = interfaceName == null ? null : loop.links().link(interfaceName);
    if (channel != null) {
      if (channel.isOpen() && (now == null || now.continues(link(), isIpv6()))) {
        tick();
        return;
      }
      closeChannel();
    }
    if (now != null && now.problem().isPresent()) {
      problem = now.problem().get(); // The watcher logs this, once for all sockets.
    } else if (now != null && now.problem(isIpv6()).isPresent()) {
      fail(now.problem(isIpv6()).get());
    } else {
      openedOn = now;
      openChannel();
    }
  }

  private void openChannel() {
    DatagramChannel fresh = null;
    try {
      fresh = loop.transport().newChannel(family);
      fresh.config().setAllocator(loop.buffers());
      loop.readBuffers().configure(fresh.config());
      fresh.pipeline().addLast(new DatagramReader(this, handler));
      require(loop.eventLoop().register(fresh));
      setUp(fresh);
    } catch (IOException | ChannelException | UnsupportedOperationException e) {
      if (fresh != null) {
        discard(fresh);
      }
      fail("cannot open " + this + ": " + reason(e));
      return;
    }
    channel = fresh;
    localAddress = fresh.localAddress();
    lastPort = fresh.localAddress().getPort();
    problem = null;
    opened();
  }

  private void fail(String reason) {
    if (!reason.equals(problem)) {
      LOG.warn("Waiting: {}", reason);
    }
    problem = reason;
  }

  final void closeChannel() {
    DatagramChannel old = channel;
    if (old != null) {
      closing();
      channel = null;
      localAddress = null;
      discard(old);
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Nothing can be done about a close that fails.
  private static void discard(DatagramChannel channel) {
    if (channel.isRegistered()) {
      channel.close();
    } else {
      channel.unsafe().closeForcibly();
    }
  }

  /**
   * Binds. For port 0 it tries the port that it had before, where peers will send their replies.
   */
  final void bind(DatagramChannel fresh, InetSocketAddress address) throws IOException {
    boolean again =
        address.getPort() == 0
            && lastPort != 0
            && fresh.bind(new InetSocketAddress(address.getAddress(), lastPort)).isSuccess();
    if (!again) {
      require(fresh.bind(address));
    }
  }

  /** Checks an operation that, begun on the loop, is over by the time that it returns. */
  static void require(ChannelFuture operation) throws IOException {
    if (operation.cause() != null) {
      throw new IOException(operation.cause());
    }
  }

  /** The kernel's own words, without Netty's wrapping. */
  static String reason(Throwable failure) {
    Throwable root = failure;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    String message = root.getMessage();
    return message == null
        ? root.toString()
        : message.replaceFirst("^\\w+\\(\\.*\\) failed.*?: ", "");
  }

  static SocketProtocolFamily family(boolean ipv6) {
    return ipv6 ? SocketProtocolFamily.INET6 : SocketProtocolFamily.INET;
  }
}
