package org.evencast.relay.core;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.evencast.common.net.AddressBlock;
import org.evencast.common.net.Addresses;
import org.evencast.common.net.GroupAddress;
import org.evencast.reception.amt.WantedGroup;
import org.jspecify.annotations.Nullable;

/**
 * Groups that a relay serves. A gateway asks for a group without a port, and a socket without root
 * needs one, so the rule names the ports.
 *
 * @param source the one source that is served, or null for any
 */
public record GroupRule(
    @Nullable InetAddress source, AddressBlock groups, int firstPort, int lastPort) {
  /** Each port of each joined group takes a socket. */
  public static final int MAX_PORTS = 256;

  private static final Pattern FORM =
      Pattern.compile("(?:([^@]+)@)?(\\[[^\\]]+](?:/\\d+)?|[^:]+):(\\d{1,9})(?:-(\\d{1,9}))?");

  /**
   * Reads "239.255.77.0/24:4700-4709", "[ff15::77:0/112]:4701" or "198.51.100.10@232.1.1.1:4700".
   *
   * @throws IllegalArgumentException with the right form
   */
  public static GroupRule parse(String text) {
    Matcher parts = FORM.matcher(text.replaceAll("\\s", ""));
    if (!parts.matches()) {
      throw new IllegalArgumentException(
          "cannot read \""
              + text
              + "\" as groups and their ports: write it like \"239.255.77.1:4700\","
              + " \"239.255.77.0/24:4700-4709\" or \"[ff15::77:0/112]:4701\"");
    }
    AddressBlock groups = AddressBlock.parse(parts.group(2));
    InetAddress source = parts.group(1) == null ? null : Addresses.parseHost(parts.group(1));
    int first = Integer.parseInt(parts.group(3));
    int last = parts.group(4) == null ? first : Integer.parseInt(parts.group(4));
    if (first < 1 || last < first || last > 0xffff || last - first >= MAX_PORTS) {
      throw new IllegalArgumentException(
          "\"%s\" needs up to %d ports from 1 to 65535, the lowest first"
              .formatted(text, MAX_PORTS));
    }
    // This refuses what is no group, and a source that does not suit it.
    GroupAddress sample = new GroupAddress(new InetSocketAddress(groups.first(), first), source);
    return new GroupRule(sample.source(), groups, first, last);
  }

  /** The addresses to join for what a gateway wants; none if this rule does not allow it. */
  Stream<GroupAddress> addresses(WantedGroup wanted) {
    InetAddress from = wanted.source();
    boolean allowed =
        wanted.group().isMulticastAddress()
            && groups.contains(wanted.group())
            && (source == null || source.equals(from))
            && (from == null
                || (from.getClass() == wanted.group().getClass()
                    && !from.isMulticastAddress()
                    && !from.isAnyLocalAddress()));
    return IntStream.rangeClosed(firstPort, allowed ? lastPort : 0)
        .mapToObj(port -> new GroupAddress(new InetSocketAddress(wanted.group(), port), from));
  }

  @Override
  public String toString() {
    return (source == null ? "" : Addresses.format(source) + "@")
        + (groups.first() instanceof Inet6Address ? "[" + groups + "]" : groups)
        + ":"
        + firstPort
        + (lastPort == firstPort ? "" : "-" + lastPort);
  }
}
