package org.evencast.probe.live;

import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.evencast.common.net.Addresses;
import org.evencast.common.net.GroupAddress;
import org.evencast.common.net.Link;
import org.jspecify.annotations.Nullable;

/**
 * Where a flow goes: to a host, or to a group on an interface.
 *
 * @param source the one sender to accept, for a source-specific group
 */
public record FlowEndpoint(
    InetSocketAddress address, @Nullable InetAddress source, @Nullable String interfaceName) {
  public static final int MAX_GROUPS = 4_096;

  public FlowEndpoint {
    if (address.getPort() == 0) {
      throw new IllegalArgumentException("the address needs a port from 1 to 65535");
    }
    if (address.getAddress().isMulticastAddress() && interfaceName == null) {
      throw new IllegalArgumentException("a group needs --interface");
    }
  }

  /** Reads a host or a group with its port, or {@code SOURCE@GROUP:PORT}. */
  public static FlowEndpoint parse(String text, @Nullable String interfaceName) {
    if (text.contains("@") || text.contains("://")) {
      GroupAddress group = GroupAddress.parse(text);
      return new FlowEndpoint(group.group(), group.source(), interfaceName);
    }
    return new FlowEndpoint(parseAddress(text), null, interfaceName);
  }

  public static InetSocketAddress parseAddress(String text) {
    return Addresses.parse(text, "\"239.255.77.9:4709\" or \"[2001:db8::1]:4709\"");
  }

  /** This endpoint and the groups that follow it, all on one port. */
  public List<FlowEndpoint> groups(int count) {
    if (count < 1 || count > MAX_GROUPS) {
      throw new IllegalArgumentException("--groups runs from 1 to " + MAX_GROUPS);
    }
    List<FlowEndpoint> groups = IntStream.range(0, count).mapToObj(this::plus).toList();
    if (count > 1 && !groups.stream().allMatch(FlowEndpoint::isGroup)) {
      throw new IllegalArgumentException(
          "the " + count + " addresses from " + this + " are not all multicast groups");
    }
    return groups;
  }

  private FlowEndpoint plus(int offset) {
    ByteBuffer bytes = ByteBuffer.wrap(address.getAddress().getAddress());
    int last = bytes.capacity() - Integer.BYTES;
    bytes.putInt(last, bytes.getInt(last) + offset);
    try {
      InetAddress host = InetAddress.getByAddress(bytes.array());
      return new FlowEndpoint(
          new InetSocketAddress(host, address.getPort()), source, interfaceName);
    } catch (UnknownHostException e) {
      throw new IllegalStateException("an address changed its length", e);
    }
  }

  boolean isGroup() {
    return address.getAddress().isMulticastAddress();
  }

  boolean isIpv6() {
    return address.getAddress() instanceof Inet6Address;
  }

  /** The size on Ethernet of a datagram with this payload. */
  int frameBytes(int payloadBytes) {
    return 14 + (isIpv6() ? 40 : 20) + 8 + payloadBytes;
  }

  /** The interface, if one was named, ready for use. */
  Optional<Link> link() throws IOException {
    Optional<Link> link = Optional.ofNullable(interfaceName).map(Link::lookUp);
    Optional<String> problem = link.flatMap(found -> found.problem(isIpv6()));
    if (problem.isPresent()) {
      throw new IOException(problem.get() + "; this host has " + String.join(", ", Link.names()));
    }
    return link;
  }

  @Override
  public String toString() {
    return (source == null ? "" : Addresses.format(source) + "@") + Addresses.format(address);
  }
}
