package org.evencast.reception.amt;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;

/** The little of IPv4 and IPv6 that it takes to build and check the packets inside a tunnel. */
@SuppressWarnings("ByteBufferBackingArray") // Each buffer here starts at its array's start.
final class Ip {
  static final int V4_HEADER = 20;
  static final int V6_HEADER = 40;
  static final int HOP_BY_HOP = 0;
  static final int IGMP = 2;
  static final int UDP = 17;
  static final int ICMPV6 = 58;

  private Ip() {}

  /** Adds bytes to an Internet checksum (RFC 1071). */
  static long sum(long sum, byte[] bytes, int offset, int length) {
    int end = offset + length;
    for (int i = offset; i < end - 1; i += 2) {
      sum += (bytes[i] & 0xff) << 8 | (bytes[i + 1] & 0xff);
    }
    return length % 2 == 0 ? sum : sum + ((bytes[end - 1] & 0xff) << 8);
  }

  /** The checksum for a sum: 0 if the sum already included a correct one. */
  static int checksum(long sum) {
    while (sum > 0xffff) {
      sum = (sum & 0xffff) + (sum >>> 16);
    }
    return (int) ~sum & 0xffff;
  }

  /** The checksum of a payload and the pseudo-header of the IP packet at {@code header}. */
  static int checksum(byte[] bytes, int header, int protocol, int payload, int length) {
    boolean ipv6 = (bytes[header] & 0xf0) == 0x60;
    long pseudo = sum(protocol + (long) length, bytes, header + (ipv6 ? 8 : 12), ipv6 ? 32 : 8);
    return checksum(sum(pseudo, bytes, payload, length));
  }

  /**
   * Writes a header of the destination's family.
   *
   * @param options IPv4's options, or IPv6's whole hop-by-hop header
   */
  static void putHeader(
      ByteBuffer out, byte[] from, byte[] to, int protocol, int ttl, byte[] options, int payload) {
    int start = out.position();
    if (to.length == 16) {
      out.putInt(0x6000_0000).putShort((short) (options.length + payload));
      out.put((byte) (options.length == 0 ? protocol : HOP_BY_HOP)).put((byte) ttl);
      out.put(from).put(to).put(options);
    } else {
      int header = V4_HEADER + options.length;
      out.put((byte) (0x40 | header / 4)).put((byte) 0).putShort((short) (header + payload));
      out.putInt(0x4000); // Not to be fragmented, so it needs no identifier (RFC 6864).
      out.put((byte) ttl).put((byte) protocol).putShort((short) 0).put(from).put(to).put(options);
      out.putShort(start + 10, (short) checksum(sum(0, out.array(), start, header)));
    }
  }

  static InetAddress address(byte[] bytes) {
    try {
      return InetAddress.getByAddress(bytes);
    } catch (UnknownHostException e) {
      throw new IllegalArgumentException("an address has 4 or 16 bytes", e);
    }
  }

  static InetAddress getAddress(ByteBuffer in, boolean ipv6) {
    byte[] bytes = new byte[ipv6 ? 16 : 4];
    in.get(bytes);
    return address(bytes);
  }
}
