package org.evencast.common.net;

import io.netty.channel.ChannelOption;
import io.netty.channel.unix.IntegerUnixChannelOption;
import io.netty.channel.unix.RawUnixChannelOption;
import java.nio.ByteBuffer;

/** Socket options that Netty's epoll transport lacks or gets wrong, by their numbers in Linux. */
final class LinuxOptions {
  private static final int SOL_IP = 0;
  private static final int SOL_SOCKET = 1;
  private static final int SOL_IPV6 = 41;

  /** Netty's option of this name sets the unicast TTL, and multicast still leaves with 1. */
  static final ChannelOption<Integer> IP_MULTICAST_TTL =
      new IntegerUnixChannelOption("evencast.IP_MULTICAST_TTL", SOL_IP, 33);

  static final ChannelOption<Integer> IPV6_MULTICAST_HOPS =
      new IntegerUnixChannelOption("evencast.IPV6_MULTICAST_HOPS", SOL_IPV6, 18);

  /** While it is on, a socket also gets its group from interfaces where only others joined it. */
  static final ChannelOption<Integer> IP_MULTICAST_ALL =
      new IntegerUnixChannelOption("evencast.IP_MULTICAST_ALL", SOL_IP, 49);

  /** Keeps an IPv6 socket to one interface, which its membership does not. */
  static final ChannelOption<Integer> SO_BINDTOIFINDEX =
      new IntegerUnixChannelOption("evencast.SO_BINDTOIFINDEX", SOL_SOCKET, 62);

  /** SO_RCVBUF without the cap of rmem_max, for a process with CAP_NET_ADMIN. */
  static final ChannelOption<Integer> SO_RCVBUFFORCE =
      new IntegerUnixChannelOption("evencast.SO_RCVBUFFORCE", SOL_SOCKET, 33);

  /** Nine counters in the host's byte order, of which the last is the number of drops. */
  static final ChannelOption<ByteBuffer> SO_MEMINFO =
      new RawUnixChannelOption("evencast.SO_MEMINFO", SOL_SOCKET, 55, 9 * Integer.BYTES);

  static final int MEMINFO_DROPS_OFFSET = 8 * Integer.BYTES;

  private LinuxOptions() {}
}
