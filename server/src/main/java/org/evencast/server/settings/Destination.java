package org.evencast.server.settings;

import org.evencast.common.net.GroupAddress;

/**
 * A group, and how packets are sent to it.
 *
 * @param sourceSpecific whether stations are told to join it for this server's address alone
 */
public record Destination(GroupAddress address, int ttl, int dscp, boolean sourceSpecific) {
  public static final int DEFAULT_TTL = 16;

  /** Whether the address names a source, or lies in the ranges of RFC 4607. */
  public static boolean isSourceSpecific(GroupAddress address) {
    byte[] group = address.group().getAddress().getAddress();
    boolean reserved =
        address.isIpv6()
            ? (group[1] & 0xf0) == 0x30 && group[2] == 0 && group[3] == 0
            : (group[0] & 0xff) == 232;
    return reserved || address.source() != null;
  }

  /** The IP and UDP headers. */
  int headerBytes() {
    return (address.isIpv6() ? 40 : 20) + 8;
  }
}
