package org.evencast.reception.amt;

import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import org.evencast.wire.Norm;
import org.evencast.wire.WireException;

/**
 * The message that carries one UDP datagram (RFC 7450, section 5.1.6), and a reusable view of it.
 */
public final class MulticastData {
  private static final int TYPE = 6;
  private static final int HEADER = 2;
  private static final int UDP_HEADER = 8;
  private static final byte[] NO_OPTIONS = {};

  /** The largest payload that fits a message, whatever the families inside and outside. */
  public static final int MAX_PAYLOAD = 65_507 - HEADER - Ip.V6_HEADER - UDP_HEADER;

  private final IpPacket ip = new IpPacket();
  private int sourcePort;
  private int groupPort;

  public static boolean isOne(byte[] datagram, int offset, int length) {
    return length > 0 && datagram[offset] == TYPE;
  }

  /** Wraps a payload in the IP and UDP headers that it had, and in AMT's. */
  public static byte[] encode(
      InetSocketAddress source,
      InetSocketAddress group,
      int ttl,
      byte[] data,
      int offset,
      int length) {
    byte[] to = group.getAddress().getAddress();
    boolean ipv6 = to.length == 16;
    int udp = HEADER + (ipv6 ? Ip.V6_HEADER : Ip.V4_HEADER);
    int udpLength = UDP_HEADER + length;
    ByteBuffer out = ByteBuffer.allocate(udp + udpLength).put((byte) TYPE).put((byte) 0);
    Ip.putHeader(out, source.getAddress().getAddress(), to, Ip.UDP, ttl, NO_OPTIONS, udpLength);
    out.putShort((short) source.getPort()).putShort((short) group.getPort());
    out.putShort((short) udpLength).putShort((short) 0).put(data, offset, length);
    if (ipv6) { // IPv4 may go without, and the outer checksum covers the same bytes.
      int checksum = Ip.checksum(out.array(), HEADER, Ip.UDP, udp, udpLength);
      out.putShort(udp + 6, (short) (checksum == 0 ? 0xffff : checksum));
    }
    return out.array();
  }

  /** Points this view at a message. */
  public void parse(byte[] datagram, int offset, int length) throws WireException {
    ip.parse(datagram, offset + HEADER, offset + length);
    int udpLength = ip.end - ip.payload;
    IpPacket.require(
        ip.protocol == Ip.UDP
            && udpLength >= UDP_HEADER
            && Norm.get(datagram, ip.payload + 4, 2) == udpLength,
        "the inner packet is not a whole UDP datagram");
    // Other relays may leave the outer checksum out, which makes this the only one.
    IpPacket.require(
        Norm.get(datagram, ip.payload + 6, 2) == 0 || ip.isIntact(), "a checksum is wrong");
    sourcePort = (int) Norm.get(datagram, ip.payload, 2);
    groupPort = (int) Norm.get(datagram, ip.payload + 2, 2);
  }

  public InetSocketAddress source() {
    return new InetSocketAddress(ip.source(), sourcePort);
  }

  public InetSocketAddress group() {
    return new InetSocketAddress(ip.destination(), groupPort);
  }

  public int ttl() {
    return ip.ttl;
  }

  public int payloadOffset() {
    return ip.payload + UDP_HEADER;
  }

  public int payloadLength() {
    return ip.end - payloadOffset();
  }
}
