package org.evencast.reception.amt;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.evencast.wire.WireException;
import org.jspecify.annotations.Nullable;

/** The control messages of RFC 7450, section 5.1. {@link MulticastData} is the remaining one. */
@SuppressWarnings("ByteBufferBackingArray") // Each buffer here starts at its array's start.
public sealed interface AmtMessage {
  int PORT = 2268;

  /** A port and an address, in a query or a teardown. */
  int ENDPOINT_BYTES = 18;

  byte[] encode();

  /** Asks an address, which may be an anycast one, for a relay. */
  record Discovery(int nonce) implements AmtMessage {
    @Override
    public byte[] encode() {
      return ByteBuffer.allocate(8).putInt(1 << 24).putInt(nonce).array();
    }
  }

  /** Answers a {@link Discovery}. */
  record Advertisement(int nonce, InetAddress relay) implements AmtMessage {
    @Override
    public byte[] encode() {
      byte[] address = relay.getAddress();
      ByteBuffer out = ByteBuffer.allocate(8 + address.length);
      return out.putInt(2 << 24).putInt(nonce).put(address).array();
    }
  }

  /**
   * Asks for a {@link Query}, of MLD or of IGMP.
   *
   * @param padded whether it has a ninth byte, by which VLC's gateway is known
   */
  record Request(int nonce, boolean ipv6, boolean padded) implements AmtMessage {
    @Override
    public byte[] encode() {
      return ByteBuffer.allocate(padded ? 9 : 8)
          .putInt(3 << 24 | (ipv6 ? 1 << 16 : 0))
          .putInt(nonce)
          .array();
    }
  }

  /**
   * Gives a gateway the 48-bit MAC that its updates must carry.
   *
   * @param full whether the relay takes no new tunnel
   * @param gateway the gateway as the relay sees it; null if the relay knows no {@link Teardown}
   */
  record Query(
      long mac, int nonce, boolean full, GeneralQuery query, @Nullable InetSocketAddress gateway)
      implements AmtMessage {
    @Override
    public byte[] encode() {
      int flags = (full ? 2 : 0) | (gateway == null ? 0 : 1);
      byte[] endpoint = gateway == null ? new byte[0] : encodeEndpoint(gateway);
      return authenticated(4 << 8 | flags, mac, nonce, query.encode(), endpoint);
    }
  }

  /** Joins and leaves groups. */
  record Update(long mac, int nonce, MembershipReport report) implements AmtMessage {
    @Override
    public byte[] encode() {
      return authenticated(5 << 8, mac, nonce, report.encode(), new byte[0]);
    }
  }

  /** Ends a tunnel, perhaps from another address than the one that it led to. */
  record Teardown(long mac, int nonce, InetSocketAddress gateway) implements AmtMessage {
    @Override
    public byte[] encode() {
      return authenticated(7 << 8, mac, nonce, new byte[0], encodeEndpoint(gateway));
    }
  }

  static AmtMessage decode(byte[] datagram, int offset, int length) throws WireException {
    ByteBuffer in = ByteBuffer.wrap(datagram, offset, length);
    try {
      int type = in.get() & 0xff; // With the version, which is 0.
      int flags = in.get();
      long mac = in.getShort() & 0xffffL;
      if (type >= 4) {
        mac = mac << 32 | Integer.toUnsignedLong(in.getInt());
      }
      int nonce = in.getInt();
      return switch (type) {
        case 1 -> new Discovery(nonce);
        case 2 -> new Advertisement(nonce, Ip.getAddress(in, in.remaining() >= 16));
        case 3 -> new Request(nonce, (flags & 1) != 0, in.remaining() == 1);
        case 4 -> {
          GeneralQuery query = GeneralQuery.decode(inner(in));
          yield new Query(
              mac,
              nonce,
              (flags & 2) != 0,
              query,
              (flags & 1) == 0 ? null : decodeEndpoint(skipPadding(in)));
        }
        case 5 -> new Update(mac, nonce, MembershipReport.decode(inner(in)));
        case 7 -> new Teardown(mac, nonce, decodeEndpoint(in));
        default -> throw new WireException("not an AMT control message");
      };
    } catch (BufferUnderflowException e) {
      throw new WireException("an AMT message is cut short");
    }
  }

  /** A port and 16 bytes of address; an IPv4 address follows twelve zeros. */
  static byte[] encodeEndpoint(InetSocketAddress endpoint) {
    byte[] address = endpoint.getAddress().getAddress();
    ByteBuffer out = ByteBuffer.allocate(ENDPOINT_BYTES).putShort((short) endpoint.getPort());
    return out.put(ENDPOINT_BYTES - address.length, address).array();
  }

  private static InetSocketAddress decodeEndpoint(ByteBuffer in) {
    int port = in.getShort() & 0xffff;
    byte[] address = new byte[16];
    in.get(address);
    // No IPv4 host begins with 0, which tells ::1 apart.
    boolean ipv4 = Arrays.mismatch(address, new byte[16]) == 12;
    return new InetSocketAddress(Ip.address(Arrays.copyOfRange(address, ipv4 ? 12 : 0, 16)), port);
  }

  /** The gateway's address is at the very end of a query (RFC 7450, section 5.1.4.8). */
  private static ByteBuffer skipPadding(ByteBuffer in) {
    return in.position(Math.max(in.position(), in.limit() - ENDPOINT_BYTES));
  }

  private static IpPacket inner(ByteBuffer in) throws WireException {
    IpPacket packet = new IpPacket();
    packet.parse(in.array(), in.position(), in.limit());
    in.position(packet.end);
    return packet;
  }

  private static byte[] authenticated(int head, long mac, int nonce, byte[] inner, byte[] tail) {
    ByteBuffer out = ByteBuffer.allocate(12 + inner.length + tail.length);
    return out.putLong((long) head << 48 | mac).putInt(nonce).put(inner).put(tail).array();
  }
}
