package org.evencast.probe.live;

import com.sun.jna.LastErrorException;
import com.sun.jna.Native;
import com.sun.jna.Platform;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.OptionalLong;
import org.evencast.common.files.Linux;
import org.evencast.probe.report.ProbeReport;

/**
 * A Linux socket with the kernel's receive timestamps, which neither Netty nor the JDK can give.
 * They are the ones that tcpdump shows, and no pause of this process disturbs them.
 */
@SuppressWarnings("ByteBufferBackingArray") // Those buffers are allocated here, on the heap.
final class KernelTimedSocket implements TimedSocket {
  private static final int AF_INET = 2;
  private static final int AF_INET6 = 10;
  private static final int SOCK_DGRAM_NONBLOCK_CLOEXEC = 2 | 0x800 | 0x80000;
  static final int SOL_IP = 0;
  private static final int SOL_SOCKET = 1;
  private static final int SOL_IPV6 = 41;
  private static final int SO_REUSEADDR = 2;
  private static final int SO_RCVBUF = 8;
  private static final int SO_RCVBUFFORCE = 33;
  private static final int SO_MEMINFO = 55;
  private static final int SO_BINDTOIFINDEX = 62;
  static final int IP_MULTICAST_ALL = 49;
  private static final int MCAST_JOIN_GROUP = 42;
  private static final int MCAST_JOIN_SOURCE_GROUP = 46;
  private static final int MSG_TRUNC = 0x20;
  private static final long SIOCGSTAMPNS = 0x8907;
  private static final int SOCKADDR_STORAGE = 128;

  private final int fd;
  private final ByteBuffer start = ByteBuffer.allocateDirect(TestPacket.BYTES);
  private final ByteBuffer stamp = ByteBuffer.allocateDirect(16).order(ByteOrder.nativeOrder());
  private long openedNs;

  private KernelTimedSocket(int fd) {
    this.fd = fd;
  }

  static KernelTimedSocket open(FlowEndpoint endpoint) throws IOException {
    int device = endpoint.link().map(link -> link.device().getIndex()).orElse(0);
    KernelTimedSocket socket = null;
    try {
      socket =
          new KernelTimedSocket(
              Libc.socket(endpoint.isIpv6() ? AF_INET6 : AF_INET, SOCK_DGRAM_NONBLOCK_CLOEXEC, 0));
      socket.listen(endpoint, device);
      return socket;
    } catch (LastErrorException e) {
      if (socket != null) {
        socket.close();
      }
      throw new IOException(Libc.strerror(e.getErrorCode()), e);
    }
  }

  private void listen(FlowEndpoint endpoint, int device) {
    try {
      set(SOL_SOCKET, SO_RCVBUFFORCE, BUFFER_BYTES);
    } catch (LastErrorException unprivileged) {
      set(SOL_SOCKET, SO_RCVBUF, BUFFER_BYTES);
    }
    if (endpoint.isGroup()) {
      set(SOL_SOCKET, SO_REUSEADDR, 1); // A group is shared with a running client.
      keepToInterface(endpoint, device);
    }
    Libc.ioctl(fd, SIOCGSTAMPNS, stamp); // The first call has no stamp to give, but turns them on.
    byte[] local = sockaddr(endpoint.address().getAddress(), endpoint.address().getPort(), device);
    Libc.bind(fd, local, local.length);
    // struct group_req or group_source_req: an interface index, padding, and the addresses.
    ByteBuffer request = nativeBytes(8 + 2 * SOCKADDR_STORAGE).putInt(device).putInt(0).put(local);
    InetAddress source = endpoint.source();
    if (source != null) {
      request.put(sockaddr(source, 0, 0));
    }
    openedNs = TestPacket.wallClockNs();
    if (endpoint.isGroup()) {
      int join = source == null ? MCAST_JOIN_GROUP : MCAST_JOIN_SOURCE_GROUP;
      Libc.setsockopt(
          fd, endpoint.isIpv6() ? SOL_IPV6 : SOL_IP, join, request.array(), request.position());
    }
  }

  /** Otherwise Linux also delivers the group from each interface where a client has joined it. */
  private void keepToInterface(FlowEndpoint endpoint, int device) {
    if (!endpoint.isIpv6()) {
      set(SOL_IP, IP_MULTICAST_ALL, 0);
      return;
    }
    try {
      set(SOL_SOCKET, SO_BINDTOIFINDEX, device);
    } catch (LastErrorException oldKernel) {
      // Before Linux 5.7 this takes a privilege. One path is still measured rightly without it.
    }
  }

  private void set(int level, int option, int value) {
    Libc.setsockopt(fd, level, option, nativeBytes(4).putInt(value).array(), 4);
  }

  /** Reads an option of as many ints as {@code values} holds. Returns false if it is unknown. */
  boolean get(int level, int option, int[] values) {
    return Libc.getsockopt(fd, level, option, values, new int[] {4 * values.length}) == 0;
  }

  private static byte[] sockaddr(InetAddress host, int port, int device) {
    byte[] bytes = host.getAddress();
    ByteBuffer out = nativeBytes(SOCKADDR_STORAGE);
    out.putShort((short) (bytes.length == 4 ? AF_INET : AF_INET6))
        .put((byte) (port >> 8))
        .put((byte) port);
    return (bytes.length == 4 ? out.put(bytes) : out.putInt(0).put(bytes).putInt(device)).array();
  }

  private static ByteBuffer nativeBytes(int count) {
    return ByteBuffer.allocate(count).order(ByteOrder.nativeOrder());
  }

  @Override
  public long openedNs() {
    return openedNs;
  }

  @Override
  public int drain(Sink sink) throws IOException {
    for (int count = 0; count < PACKETS_PER_DRAIN; count++) {
      // MSG_TRUNC returns the whole length, though only the start is copied.
      int length = (int) Libc.recv(fd, start.clear(), start.capacity(), MSG_TRUNC);
      if (length < 0 || Libc.ioctl(fd, SIOCGSTAMPNS, stamp) < 0) {
        int error = Native.getLastError();
        if (error == Linux.EAGAIN || error == Linux.EINTR) {
          return count;
        }
        throw new IOException("cannot receive: " + Libc.strerror(error));
      }
      long timeNs = stamp.getLong(0) * 1_000_000_000 + stamp.getLong(8);
      sink.accept(timeNs, length, start.limit(Math.min(length, start.capacity())));
    }
    return PACKETS_PER_DRAIN;
  }

  @Override
  public long restNs() {
    return 1_000_000;
  }

  @Override
  public OptionalLong drops() {
    int[] counters = new int[9];
    return get(SOL_SOCKET, SO_MEMINFO, counters)
        ? OptionalLong.of(Integer.toUnsignedLong(counters[8]))
        : OptionalLong.empty();
  }

  @Override
  public void describe(ProbeReport report) {
    report.add("timestamps", "kernel", "Timestamps", "the kernel's, as tcpdump's are");
    report.time("timestamp_unit", "  in units of", 1);
    report.note(
        "Packets are stamped as the driver hands them over. Those that shared an interrupt (see ethtool -c) look closer together than they were.");
  }

  @Override
  public void close() {
    Linux.close(fd);
  }

  private static final class Libc {
    static {
      Native.register(Libc.class, Platform.C_LIBRARY_NAME);
    }

    static native int socket(int family, int type, int protocol) throws LastErrorException;

    static native int bind(int fd, byte[] address, int length) throws LastErrorException;

    static native int setsockopt(int fd, int level, int name, byte[] value, int length)
        throws LastErrorException;

    static native int getsockopt(int fd, int level, int name, int[] value, int[] length);

    static native long recv(int fd, ByteBuffer buffer, long length, int flags);

    static native int ioctl(int fd, long request, ByteBuffer argument);

    static native String strerror(int error);
  }
}
