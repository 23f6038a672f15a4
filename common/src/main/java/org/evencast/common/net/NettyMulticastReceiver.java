package org.evencast.common.net;

import io.netty.channel.ChannelException;
import io.netty.channel.ChannelOption;
import io.netty.channel.epoll.EpollChannelOption;
import io.netty.channel.socket.DatagramChannel;
import io.netty.channel.socket.DatagramChannelConfig;
import io.netty.util.internal.PlatformDependent;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteOrder;
import java.util.concurrent.atomic.AtomicBoolean;
import org.evencast.common.units.ByteSize;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Receives one group on one interface. Each group has its own socket, bound to the group's address:
 * Linux allows a socket only 20 groups, and would mix groups that share a port.
 */
final class NettyMulticastReceiver extends UdpSocket implements MulticastReceiver {

  private static final Logger LOG = LoggerFactory.getLogger(NettyMulticastReceiver.class);

  /** The cap is the host's, so one warning serves for every socket. */
  private static final AtomicBoolean WARNED_OF_CLAMP = new AtomicBoolean();

  private final GroupAddress address;
  private final int wantedBufferBytes;
  private volatile int bufferBytes;
  private volatile long kernelDrops;
  private int dropsOfChannel;

  /** Joins the group now, or as soon as the interface allows. */
  NettyMulticastReceiver(
      NettyPacketLoop loop,
      GroupAddress address,
      String interfaceName,
      int bufferBytes,
      DatagramHandler handler) {
    super(loop, interfaceName, family(address.isIpv6()), handler);
    this.address = address;
    wantedBufferBytes = bufferBytes;
    start();
  }

  @Override
  public void rejoin() {
    DatagramChannel channel = channel();
    if (channel == null) {
      return;
    }
    try {
      require(channel.leaveGroup(address.group().getAddress(), link().device(), address.source()));
      join(channel);
    } catch (IOException | ChannelException e) {
      closeChannel();
      check();
    }
  }

  @Override
  public long kernelDrops() {
    return kernelDrops;
  }

  /** The receive buffer that the kernel granted; 0 until the socket first opens. */
  int bufferBytes() {
    return bufferBytes;
  }

  @Override
  void setUp(DatagramChannel fresh) throws IOException {
    fresh.config().setReuseAddress(true);
    sizeBuffer(fresh.config());
    if (isEpoll()) {
      trySet(fresh.config(), EpollChannelOption.UDP_GRO, true);
      if (isIpv6()) {
        trySet(fresh.config(), LinuxOptions.SO_BINDTOIFINDEX, link().device().getIndex());
      } else {
        trySet(fresh.config(), LinuxOptions.IP_MULTICAST_ALL, 0);
      }
    }
    dropsOfChannel = 0;
    require(fresh.bind(bindAddress()));
    join(fresh);
  }

  private InetSocketAddress bindAddress() throws IOException {
    InetAddress group = address.group().getAddress();
    if (PlatformDependent.isWindows()) {
      return new InetSocketAddress(address.group().getPort()); // It cannot bind to a group.
    }
    if (isIpv6()) {
      // A group of link scope means nothing without its interface.
      group = Inet6Address.getByAddress(null, group.getAddress(), link().device().getIndex());
    }
    return new InetSocketAddress(group, address.group().getPort());
  }

  private void join(DatagramChannel channel) throws IOException {
    require(channel.joinGroup(address.group().getAddress(), link().device(), address.source()));
  }

  private void sizeBuffer(DatagramChannelConfig config) {
    if (!(isEpoll() && trySet(config, LinuxOptions.SO_RCVBUFFORCE, wantedBufferBytes))) {
      trySet(config, ChannelOption.SO_RCVBUF, wantedBufferBytes);
    }
    // Linux reports twice what it granted. The JDK corrects for that; Netty's transport does not.
    bufferBytes = config.getReceiveBufferSize() / (isEpoll() ? 2 : 1);
    if (bufferBytes < wantedBufferBytes && !WARNED_OF_CLAMP.getAndSet(true)) {
      LOG.warn(
          "The kernel limits the receive buffer to {} instead of {}, so a pause may drop packets."
              + " To raise it: sysctl -w net.core.rmem_max={}",
          new ByteSize(bufferBytes),
          new ByteSize(wantedBufferBytes),
          wantedBufferBytes);
    }
  }

  /** Sets an option that the socket can do without. */
  private static <T> boolean trySet(
      DatagramChannelConfig config, ChannelOption<T> option, T value) {
    try {
      return config.setOption(option, value);
    } catch (ChannelException e) {
      LOG.debug("Doing without {}: {}", option, reason(e));
      return false;
    }
  }

  @Override
  void tick() {
    DatagramChannel channel = channel();
    if (channel == null || !isEpoll()) {
      return;
    }
    try {
      int drops =
          channel
              .config()
              .getOption(LinuxOptions.SO_MEMINFO)
              .order(ByteOrder.nativeOrder())
              .clear()
              .getInt(LinuxOptions.MEMINFO_DROPS_OFFSET);
      long total = kernelDrops + Integer.toUnsignedLong(drops - dropsOfChannel); // It wraps.
      kernelDrops = total;
      dropsOfChannel = drops;
    } catch (ChannelException e) {
      LOG.trace("This kernel does not report drops", e);
    }
  }

  @Override
  void closing() {
    tick();
  }

  @Override
  public String toString() {
    return "the socket for group " + address;
  }
}
