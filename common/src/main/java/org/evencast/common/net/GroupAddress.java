package org.evencast.common.net;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** A multicast group and port, and for source-specific multicast the one host that sends to it. */
public record GroupAddress(InetSocketAddress group, @Nullable InetAddress source) {
  private static final String EXAMPLES =
      "\"239.255.77.1:4700\", \"[ff15::77:2]:4701\" or \"198.51.100.10@232.1.1.1:4700\"";

  public GroupAddress {
    if (!group.getAddress().isMulticastAddress()) {
      throw new IllegalArgumentException(
          Addresses.format(group.getAddress())
              + " is not a multicast group: those run from 224.0.0.0 to 239.255.255.255,"
              + " and in IPv6 begin with ff");
    }
    if (group.getPort() == 0) {
      throw new IllegalArgumentException("a group needs a port from 1 to 65535");
    }
    if (source != null && (source.isMulticastAddress() || source.isAnyLocalAddress())) {
      throw new IllegalArgumentException(
          "the source " + Addresses.format(source) + " must be the address of the sending host");
    }
    if (source != null
        && (source instanceof Inet6Address) != (group.getAddress() instanceof Inet6Address)) {
      throw new IllegalArgumentException("source and group must both be IPv4, or both IPv6");
    }
  }

  /**
   * Reads "239.1.1.1:4700", "[ff15::77:2]:4701" or "198.51.100.10@232.1.1.1:4700".
   *
   * @throws IllegalArgumentException with the right form
   */
  public static GroupAddress parse(String text) {
    // Media players write a group as udp://@239.1.1.1:4700, and people copy that.
    String bare = text.strip().replaceFirst("(?i)^udp://", "");
    int at = bare.indexOf('@');
    InetSocketAddress group = Addresses.parse(bare.substring(at + 1), EXAMPLES);
    return new GroupAddress(group, at > 0 ? Addresses.parseHost(bare.substring(0, at)) : null);
  }

  public boolean isIpv6() {
    return group.getAddress() instanceof Inet6Address;
  }

  /**
   * Whether the group is in 232/8 or ff3x::/32, where routers forward only for a named source (RFC
   * 4607).
   */
  public boolean isSourceSpecific() {
    byte[] bytes = group.getAddress().getAddress();
    return isIpv6()
        ? (bytes[1] & 0xf0) == 0x30 && bytes[2] == 0 && bytes[3] == 0
        : (bytes[0] & 0xff) == 232;
  }

  /** The form that {@link #parse} reads. */
  @Override
  public String toString() {
    return (source == null ? "" : Addresses.format(source) + "@") + Addresses.format(group);
  }
}
