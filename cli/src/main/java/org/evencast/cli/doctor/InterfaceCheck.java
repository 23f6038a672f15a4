package org.evencast.cli.doctor;

import static org.evencast.cli.doctor.Finding.quote;

import java.util.List;
import java.util.OptionalLong;
import org.evencast.cli.host.KernelFacts;
import org.evencast.common.config.TomlText;
import org.evencast.common.net.Addresses;
import org.evencast.common.net.Link;

/** Whether an interface can carry packets. */
final class InterfaceCheck {
  private static final String TOPIC = "interface";
  private static final int IFF_UP = 1;
  private static final int IFF_LOOPBACK = 8;

  private InterfaceCheck() {}

  static Finding of(String configured, boolean ipv6) {
    Link link = Link.lookUp(configured);
    String name = deviceName(configured);
    // The JDK does not see an interface that has no address, but /sys does.
    OptionalLong flags = KernelFacts.ofInterface(name, "flags");
    if (!link.exists() && flags.isEmpty()) {
      List<String> usable = others(configured, ipv6);
      return Finding.fail(
          TOPIC,
          "there is no interface %s; this host has %s"
              .formatted(name, String.join(", ", Link.names())),
          usable.isEmpty()
              ? "ip link show   # find the interface, bring it up, and name it in the file"
              : TomlText.setting(TOPIC, usable.get(0)));
    }
    if ((flags.orElse(IFF_UP) & IFF_UP) == 0) {
      return Finding.fail(TOPIC, name + " is down", "ip link set " + quote(name) + " up");
    }
    if (link.address(ipv6).isEmpty()) {
      return Finding.fail(
          TOPIC,
          name + " has no " + (ipv6 ? "IPv6" : "IPv4") + " address",
          "ip address add ADDRESS/PREFIX dev "
              + quote(name)
              + "   # on a one-way link any private address will do");
    }
    if (link.problem().isPresent()) {
      return Finding.fail(
          TOPIC,
          name + " has no carrier",
          "ethtool "
              + quote(name)
              + "   # check the cable and the far end until it says Link detected: yes");
    }
    return Finding.ok(
        TOPIC,
        "%s is up at %s, with an MTU of %d"
            .formatted(
                name, Addresses.format(link.address(ipv6).orElseThrow()), link.mtu().orElse(0)));
  }

  /** The kernel's name for an interface that may be given by an address. */
  static String deviceName(String configured) {
    Link link = Link.lookUp(configured);
    return link.exists() ? link.device().getName() : configured;
  }

  /** The other working interfaces, without loopback. */
  static List<String> others(String configured, boolean ipv6) {
    String own = deviceName(configured);
    return Link.names().stream()
        .filter(
            name ->
                !name.equals(own) && !isLoopback(name) && Link.lookUp(name).problem(ipv6).isEmpty())
        .toList();
  }

  static boolean isLoopback(String name) {
    return name.matches("lo\\d*")
        || (KernelFacts.ofInterface(name, "flags").orElse(0) & IFF_LOOPBACK) != 0;
  }
}
