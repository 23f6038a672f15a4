package org.evencast.reception.amt;

import java.nio.ByteBuffer;
import org.evencast.wire.Norm;
import org.evencast.wire.WireException;

/** Puts IGMP and MLD messages into whole IP packets, and takes them out. */
@SuppressWarnings("ByteBufferBackingArray") // Each buffer here starts at its array's start.
final class MembershipFraming {
  /** The last byte of 224.0.0.1 and ff02::1. */
  static final int ALL_HOSTS = 1;

  /** The last byte of 224.0.0.22 and ff02::16. */
  static final int ALL_ROUTERS = 22;

  private static final byte[] ROUTER_ALERT_V4 = {(byte) 0x94, 4, 0, 0};
  private static final byte[] ROUTER_ALERT_V6 = {Ip.ICMPV6, 0, 5, 2, 0, 0, 1, 0};

  private MembershipFraming() {}

  /** Wraps what has been written to {@code message}, and fills in its checksum. */
  static byte[] wrap(boolean ipv6, int audience, ByteBuffer message) {
    int length = message.position();
    byte[] from = new byte[ipv6 ? 16 : 4];
    byte[] to = from.clone();
    Norm.put(to, 0, 2, ipv6 ? 0xff02 : 0xe000);
    to[to.length - 1] = (byte) audience;
    if (ipv6) { // MLD wants a link-local source; IGMP takes 0.0.0.0.
      Norm.put(from, 0, 2, 0xfe80);
      from[15] = (byte) (audience == ALL_HOSTS ? 2 : 3);
    }
    byte[] alert = ipv6 ? ROUTER_ALERT_V6 : ROUTER_ALERT_V4;
    int start = (ipv6 ? Ip.V6_HEADER : Ip.V4_HEADER) + alert.length;
    ByteBuffer out = ByteBuffer.allocate(start + length);
    Ip.putHeader(out, from, to, ipv6 ? Ip.ICMPV6 : Ip.IGMP, 1, alert, length);
    byte[] packet = out.put(message.array(), 0, length).array();
    int checksum =
        ipv6
            ? Ip.checksum(packet, 0, Ip.ICMPV6, start, length)
            : Ip.checksum(Ip.sum(0, packet, start, length));
    Norm.put(packet, start + 2, 2, checksum);
    return packet;
  }

  static ByteBuffer unwrap(IpPacket packet) throws WireException {
    IpPacket.require(
        packet.protocol == (packet.ipv6 ? Ip.ICMPV6 : Ip.IGMP), "neither IGMP nor MLD");
    IpPacket.require(packet.isIntact(), "a checksum is wrong");
    return packet.content();
  }
}
