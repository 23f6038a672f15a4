package org.evencast.cli.doctor;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ProtocolFamily;
import java.net.StandardProtocolFamily;
import java.nio.channels.DatagramChannel;
import java.nio.channels.MembershipKey;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.evencast.cli.host.KernelFacts;
import org.evencast.common.net.Addresses;
import org.evencast.common.net.GroupAddress;
import org.evencast.common.net.Link;

/**
 * Finds out whether anything on a network keeps track of memberships. A querier asks unprompted
 * only every two minutes, but it asks at once who is left when a host narrows a membership to one
 * source (RFC 3376, section 6.4.2). Only root could read that query; anybody can see the kernel
 * note it.
 */
final class QuerierCheck {
  private static final String TOPIC = "querier";

  /** For the kernel to send its report of a join, which a change would otherwise replace. */
  private static final long REPORT_MS = 200;

  /** A querier asks twice, a second apart. */
  private static final long ANSWER_MS = 1_500;

  private static final long LOOK_MS = 50;

  private QuerierCheck() {}

  /** Empty on loopback, and where the kernel does not say. */
  static Optional<Finding> of(String device, GroupAddress wanted) throws InterruptedException {
    Link link = Link.lookUp(device);
    InetAddress group = unusedGroup(wanted.isIpv6());
    if (InterfaceCheck.isLoopback(device) || link.address(wanted.isIpv6()).isEmpty()) {
      return Optional.empty();
    }
    if (!wanted.isIpv6() && KernelFacts.hasHeardOldQuerier(device)) {
      return Optional.of(oldQuerier(device, wanted));
    }
    ProtocolFamily family =
        wanted.isIpv6() ? StandardProtocolFamily.INET6 : StandardProtocolFamily.INET;
    try (DatagramChannel narrow = DatagramChannel.open(family);
        DatagramChannel wide = DatagramChannel.open(family)) {
      MembershipKey anySource = wide.join(group, link.device());
      narrow.join(group, link.device(), link.address(wanted.isIpv6()).orElseThrow());
      TimeUnit.MILLISECONDS.sleep(REPORT_MS);
      OptionalLong before = KernelFacts.queriesHeard(device, group);
      if (before.isEmpty()) {
        return Optional.empty();
      }
      anySource.drop();
      for (long waitedMs = 0; waitedMs < ANSWER_MS; waitedMs += LOOK_MS) {
        TimeUnit.MILLISECONDS.sleep(LOOK_MS);
        if (!KernelFacts.queriesHeard(device, group).equals(before)) {
          return Optional.of(Finding.ok(TOPIC, "one answers on " + device));
        }
      }
      return Optional.of(noQuerier(device, wanted.isIpv6()));
    } catch (IOException | UnsupportedOperationException cannotJoin) {
      return Optional.empty(); // The client's own joins fail too, and are reported.
    }
  }

  /** A group of local scope. While this host has other members, it would report no change. */
  private static InetAddress unusedGroup(boolean ipv6) {
    int number = ThreadLocalRandom.current().nextInt(1, 255);
    return Addresses.parseHost(
        ipv6 ? "ff15::77:ff" + Integer.toHexString(number) : "239.255.177." + number);
  }

  private static Finding noQuerier(String device, boolean ipv6) {
    return Finding.warn(
        TOPIC,
        ("none answers on %s. A router that is no querier forwards only its static routes, and a switch that"
                + " snoops forgets this station after about four minutes; with neither, none is needed")
            .formatted(device),
        "tcpdump -ni %s %s   # no query in 3 min: turn on %s at the router, or the switch's querier"
            .formatted(
                Finding.quote(device), ipv6 ? "ip6 dst ff02::1" : "igmp", ipv6 ? "MLD" : "IGMP"));
  }

  private static Finding oldQuerier(String device, GroupAddress wanted) {
    return wanted.source() == null
        ? Finding.ok(TOPIC, device + " speaks IGMPv2 or older")
        : Finding.warn(
            TOPIC,
            device
                + " speaks IGMPv2 or older, which cannot ask a router for the source of "
                + wanted,
            "sysctl %s   # it should be 0, and the querier should speak IGMPv3"
                .formatted(Finding.quote("net/ipv4/conf/" + device + "/force_igmp_version")));
  }
}
