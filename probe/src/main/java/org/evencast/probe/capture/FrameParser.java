package org.evencast.probe.capture;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Finds the UDP datagram in a captured frame. */
final class FrameParser {
  private static final int ETHERNET_HEADER = 14;
  private static final int IPV4 = 0x0800;
  private static final int IPV6 = 0x86DD;
  private static final int UDP = 17;

  private FrameParser() {}

  /** Null for anything else, also for later IP fragments and for IPv6 with extension headers. */
  static @Nullable Datagram decode(int linkType, long timeNs, ByteBuffer frame) throws IOException {
    int start = ipOffset(linkType, frame);
    if (start < 0 || frame.limit() < start + 28) {
      return null;
    }
    ByteBuffer ip = frame.slice(start, frame.limit() - start);
    int version = u8(ip, 0) >> 4;
    boolean v4 = version == 4 && u8(ip, 9) == UDP && (u16(ip, 6) & 0x1FFF) == 0;
    int udp = v4 ? (u8(ip, 0) & 15) * 4 : 40;
    if (!(v4 || (version == 6 && u8(ip, 6) == UDP)) || udp < 20 || ip.limit() < udp + 8) {
      return null;
    }
    int ipBytes = v4 ? u16(ip, 2) : 40 + u16(ip, 4);
    return new Datagram(
        timeNs,
        ETHERNET_HEADER + ipBytes,
        address(ip, v4 ? 12 : 8, v4 ? 4 : 16, udp),
        address(ip, v4 ? 16 : 24, v4 ? 4 : 16, udp + 2),
        u8(ip, v4 ? 8 : 7),
        v4 ? u8(ip, 1) >> 2 : (u16(ip, 0) >> 6) & 63,
        ip.slice(udp + 8, Math.max(0, Math.min(ipBytes, ip.limit()) - udp - 8)));
  }

  private static int ipOffset(int linkType, ByteBuffer frame) throws IOException {
    return switch (linkType) {
      case 0, 108 -> 4; // BSD loopback
      case 1 -> afterType(frame, 12, ETHERNET_HEADER);
      case 12, 101, 228, 229 -> 0; // Raw IP
      case 113 -> afterType(frame, 14, 16); // Linux's "any" interface
      case 276 -> afterType(frame, 0, 20); // The same, second version
      default ->
          throw new IOException("link type " + linkType + " is not Ethernet, loopback or raw IP");
    };
  }

  /** Steps over VLAN tags. Negative if no IP packet follows. */
  private static int afterType(ByteBuffer frame, int typeAt, int payloadAt) {
    while (payloadAt <= frame.limit()) {
      int type = u16(frame, typeAt);
      if (type != 0x8100 && type != 0x88A8) {
        return type == IPV4 || type == IPV6 ? payloadAt : -1;
      }
      typeAt = payloadAt + 2;
      payloadAt += 4;
    }
    return -1;
  }

  private static InetSocketAddress address(ByteBuffer ip, int at, int length, int portAt)
      throws IOException {
    byte[] bytes = new byte[length];
    ip.get(at, bytes);
    return new InetSocketAddress(InetAddress.getByAddress(bytes), u16(ip, portAt));
  }

  private static int u8(ByteBuffer bytes, int at) {
    return Byte.toUnsignedInt(bytes.get(at));
  }

  private static int u16(ByteBuffer bytes, int at) {
    return bytes.getChar(at);
  }
}
