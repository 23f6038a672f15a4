package org.evencast.server.settings;

import org.evencast.common.net.GroupAddress;

/**
 * A group, and how packets are sent to it.
 *
 * @param sourceSpecific whether stations are told to join it for this server's address alone
 */
public record Destination(GroupAddress address, int ttl, int dscp, boolean sourceSpecific) {
  public static final int DEFAULT_TTL = 16;

  /** The IP and UDP headers. */
  int headerBytes() {
    return (address.isIpv6() ? 40 : 20) + 8;
  }

  /** Whether the address names a source, or needs one. */
  public static boolean isSourceSpecific(GroupAddress address) {
    return address.source() != null || address.isSourceSpecific();
  }
}
