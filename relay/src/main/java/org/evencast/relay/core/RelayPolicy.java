package org.evencast.relay.core;

import java.net.InetAddress;
import java.util.List;
import org.evencast.common.net.AddressBlock;
import org.evencast.common.net.GroupAddress;
import org.evencast.common.units.Rate;
import org.evencast.reception.amt.GeneralQuery;
import org.evencast.reception.amt.WantedGroup;

/**
 * Whom a relay serves, with what, and how much.
 *
 * @param rate the cap on all tunnels together
 * @param refreshSeconds how often a gateway must renew its tunnel
 */
public record RelayPolicy(
    List<AddressBlock> gateways,
    List<GroupRule> groups,
    int maxTunnels,
    int maxTunnelsPerAddress,
    Rate rate,
    Rate tunnelRate,
    int refreshSeconds) {

  boolean serves(InetAddress gateway) {
    return gateways.stream().anyMatch(prefix -> prefix.contains(gateway));
  }

  List<GroupAddress> addresses(WantedGroup wanted) {
    return groups.stream().flatMap(rule -> rule.addresses(wanted)).distinct().toList();
  }

  /** How long a membership lasts unrenewed: two intervals and time to retry (RFC 3376, 8.4). */
  long lifetimeNs() {
    return (GeneralQuery.ROBUSTNESS * (long) refreshSeconds + Math.min(10L, 2L * refreshSeconds))
        * 1_000_000_000L;
  }
}
