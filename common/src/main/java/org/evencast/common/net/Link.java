package org.evencast.common.net;

import io.netty.util.NetUtil;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** A network interface as it was at one moment. */
public final class Link {
  private final String name;
  private final @Nullable NetworkInterface device;
  private final boolean up;
  private final int mtu;
  private final List<InetAddress> addresses;

  private Link(
      String name,
      @Nullable NetworkInterface device,
      boolean up,
      int mtu,
      List<InetAddress> addresses) {
    this.name = name;
    this.device = device;
    this.up = up;
    this.mtu = mtu;
    this.addresses = addresses;
  }

  /**
   * Asks the kernel about an interface, which need not exist.
   *
   * @param name its name, or one of its addresses, which is then the one that sockets use
   */
  public static Link lookUp(String name) {
    return absent(name).refreshed();
  }

  /**
   * The interface as it is now; or this view of it, if the kernel cannot be asked. That is so while
   * the process has no file descriptor to spare, and if the interface goes between two questions.
   */
  Link refreshed() {
    try {
      InetAddress given = NetUtil.createInetAddressFromIpAddressString(name);
      NetworkInterface found =
          given == null
              ? NetworkInterface.getByName(name)
              : NetworkInterface.getByInetAddress(given);
      if (found == null) {
        return absent(name);
      }
      List<InetAddress> own = new ArrayList<>(found.inetAddresses().toList());
      Collections.reverse(own); // The JDK lists the primary address last.
      own.sort(
          Comparator.comparing((InetAddress address) -> !address.equals(given))
              .thenComparing(InetAddress::isLinkLocalAddress));
      return new Link(name, found, found.isUp(), found.getMTU(), own);
    } catch (SocketException e) {
      return this;
    }
  }

  private static Link absent(String name) {
    return new Link(name, null, false, 0, List.of());
  }

  /** The names of this host's interfaces, to offer when a name is wrong. */
  public static List<String> names() {
    try {
      return NetworkInterface.networkInterfaces().map(NetworkInterface::getName).sorted().toList();
    } catch (SocketException e) {
      return List.of();
    }
  }

  public boolean exists() {
    return device != null;
  }

  public boolean isSameDevice(Link other) {
    return exists() && other.exists() && device().getIndex() == other.device().getIndex();
  }

  /** The largest IP packet, headers included; empty if the interface does not exist. */
  public OptionalInt mtu() {
    return exists() ? OptionalInt.of(mtu) : OptionalInt.empty();
  }

  /** The address to send from: the primary one, and a link-local one only as the last resort. */
  public Optional<InetAddress> address(boolean ipv6) {
    return addresses.stream().filter(a -> (a instanceof Inet6Address) == ipv6).findFirst();
  }

  /** Why the interface cannot carry packets, if it cannot. */
  public Optional<String> problem() {
    if (!exists()) {
      // The JDK does not see an interface that has no address.
      return Optional.of("interface " + name + " does not exist or has no address");
    }
    return up ? Optional.empty() : Optional.of("interface " + name + " is down");
  }

  /** As {@link #problem()}, for packets of one family. */
  public Optional<String> problem(boolean ipv6) {
    if (problem().isEmpty() && address(ipv6).isEmpty()) {
      return Optional.of("interface " + name + " has no " + (ipv6 ? "IPv6" : "IPv4") + " address");
    }
    return problem();
  }

  /** Whether a socket opened on {@code before} is still good: same device, address still there. */
  boolean continues(Link before, boolean ipv6) {
    return up
        && device().getIndex() == before.device().getIndex()
        && before.address(ipv6).filter(addresses::contains).isPresent();
  }

  /** The interface itself, which must exist. */
  public NetworkInterface device() {
    if (device == null) {
      throw new IllegalStateException("interface " + name + " does not exist");
    }
    return device;
  }
}
