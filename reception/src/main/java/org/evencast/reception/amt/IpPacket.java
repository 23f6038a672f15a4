package org.evencast.reception.amt;

import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.evencast.wire.Norm;
import org.evencast.wire.WireException;

/** A view of one IP packet, checked once by {@link #parse}. It is reused. */
final class IpPacket {
  boolean ipv6;
  int protocol;
  int ttl;
  int payload;
  int end;

  private byte[] bytes = new byte[0];
  private int start;

  /** Points this view at a packet, which may end before {@code limit}. */
  void parse(byte[] data, int offset, int limit) throws WireException {
    require(limit - offset >= Ip.V4_HEADER, "the inner packet is too short");
    bytes = data;
    start = offset;
    int version = field(0, 1) >> 4;
    require(version == 4 || version == 6, "the inner packet is not IP");
    ipv6 = version == 6;
    payload = start + (ipv6 ? Ip.V6_HEADER : 4 * (field(0, 1) & 0x0f));
    end = ipv6 ? payload + field(4, 2) : start + field(2, 2);
    require(
        end <= limit && payload <= end && payload >= start + Ip.V4_HEADER,
        "the inner packet's length is wrong");
    protocol = field(ipv6 ? 6 : 9, 1);
    ttl = field(ipv6 ? 7 : 8, 1);
    if (!ipv6) {
      require((field(6, 2) & 0x3fff) == 0, "the inner packet is a fragment");
      require(Ip.checksum(Ip.sum(0, data, start, payload - start)) == 0, "a checksum is wrong");
    } else if (protocol == Ip.HOP_BY_HOP) {
      require(end - payload >= 8, "the inner packet is too short");
      protocol = data[payload] & 0xff;
      payload += 8 * (1 + (data[payload + 1] & 0xff));
      require(payload <= end, "the inner packet's length is wrong");
    }
  }

  /** Whether the payload's own checksum is right. */
  boolean isIntact() {
    return protocol == Ip.IGMP
        ? Ip.checksum(Ip.sum(0, bytes, payload, end - payload)) == 0
        : Ip.checksum(bytes, start, protocol, payload, end - payload) == 0;
  }

  InetAddress source() {
    return address(ipv6 ? 8 : 12);
  }

  InetAddress destination() {
    return address(ipv6 ? 24 : 16);
  }

  ByteBuffer content() {
    return ByteBuffer.wrap(bytes, payload, end - payload).slice();
  }

  private InetAddress address(int at) {
    return Ip.address(Arrays.copyOfRange(bytes, start + at, start + at + (ipv6 ? 16 : 4)));
  }

  private int field(int at, int width) {
    return (int) Norm.get(bytes, start + at, width);
  }

  static void require(boolean condition, String otherwise) throws WireException {
    if (!condition) {
      throw new WireException(otherwise);
    }
  }
}
