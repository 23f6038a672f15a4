package org.evencast.reception.amt;

import java.net.Inet6Address;
import java.net.InetAddress;
import org.evencast.common.net.Addresses;
import org.evencast.common.net.GroupAddress;
import org.jspecify.annotations.Nullable;

/** What IGMP and MLD can ask for: a group, from one source or from any. It has no port. */
public record WantedGroup(InetAddress group, @Nullable InetAddress source) {
  public static WantedGroup of(GroupAddress address) {
    return new WantedGroup(address.group().getAddress(), address.source());
  }

  public boolean isIpv6() {
    return group instanceof Inet6Address;
  }

  /** The same group from any source. */
  public WantedGroup anySource() {
    return new WantedGroup(group, null);
  }

  @Override
  public String toString() {
    return (source == null ? "" : Addresses.format(source) + "@") + Addresses.format(group);
  }
}
