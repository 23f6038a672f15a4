package org.evencast.reception.amt;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.evencast.wire.WireException;

/**
 * An IGMPv3 or MLDv2 general query.
 *
 * @param intervalSeconds how often the relay wants to hear from a gateway
 * @param path the relays that a feed passes, the nearest first. It travels as additional data (RFC
 *     3376, section 4.1.10), which other gateways skip and other relays do not send.
 */
public record GeneralQuery(boolean ipv6, int intervalSeconds, List<Long> path) {
  /** The longest chain of relays. */
  public static final int MAX_PATH = 16;

  /** Longer intervals need the floating-point form, which is read here but never written. */
  public static final int MAX_INTERVAL_SECONDS = 127;

  public static final int ROBUSTNESS = 2;

  private static final int IGMP_TYPE = 0x11;
  private static final int MLD_TYPE = 130;
  private static final int DEFAULT_INTERVAL_SECONDS = 125;
  private static final int PATH_MARK = 0x45565250; // "EVRP"

  byte[] encode() {
    ByteBuffer out = ByteBuffer.allocate(32 + Long.BYTES * path.size());
    // The longest response time is 1: a tunnel has one member, who need not wait.
    if (ipv6) {
      out.putInt(MLD_TYPE << 24).putInt(1 << 16).put(new byte[16]);
    } else {
      out.putInt(IGMP_TYPE << 24 | 1 << 16).putInt(0);
    }
    out.put((byte) ROBUSTNESS).put((byte) intervalSeconds).putShort((short) 0);
    if (!path.isEmpty()) {
      out.putInt(PATH_MARK);
      path.forEach(out::putLong);
    }
    return MembershipFraming.wrap(ipv6, MembershipFraming.ALL_HOSTS, out);
  }

  static GeneralQuery decode(IpPacket packet) throws WireException {
    ByteBuffer in = MembershipFraming.unwrap(packet);
    IpPacket.require(
        (in.get() & 0xff) == (packet.ipv6 ? MLD_TYPE : IGMP_TYPE), "not a membership query");
    in.get(new byte[packet.ipv6 ? 24 : 8]);
    int code = in.get() & 0xff;
    int seconds = code < 128 ? code : ((code & 0x0f) | 0x10) << (((code >> 4) & 7) + 3);
    IpPacket.require(in.getShort() == 0, "not a general query");
    List<Long> path = new ArrayList<>();
    if (in.remaining() >= Integer.BYTES && in.getInt() == PATH_MARK) {
      while (in.remaining() >= Long.BYTES && path.size() < MAX_PATH) {
        path.add(in.getLong());
      }
    }
    return new GeneralQuery(
        packet.ipv6, seconds == 0 ? DEFAULT_INTERVAL_SECONDS : seconds, List.copyOf(path));
  }
}
