package org.evencast.common.net;

import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads and writes numeric addresses. Never asks DNS, so nothing here can block. */
public final class Addresses {
  private static final Pattern HOST_AND_PORT =
      Pattern.compile("(\\[[^\\]]*]|[^:\\[\\]]+):\\s*(\\d{1,9})");
  private static final Pattern LEADING_ZERO = Pattern.compile("(^|\\.)0\\d");

  private Addresses() {}

  /**
   * Reads "198.51.100.10:8472", "[2001:db8::1]:8472" or "localhost:8472". Port 0 stands for any
   * free port.
   *
   * @throws IllegalArgumentException with the right form
   */
  public static InetSocketAddress parseUnicast(String text) {
    InetSocketAddress address = parse(text, "\"127.0.0.1:8470\" or \"[::1]:8470\"");
    if (address.getAddress().isMulticastAddress()) {
      throw new IllegalArgumentException(
          "\"" + text + "\" is a multicast group, but the address of one host is needed here");
    }
    return address;
  }

  /** Reads a host or a group with its port. An error shows the examples. */
  public static InetSocketAddress parse(String text, String examples) {
    Matcher parts = HOST_AND_PORT.matcher(text.strip());
    if (!parts.matches()) {
      throw new IllegalArgumentException(
          "cannot read \"" + text + "\" as an address and a port: write it like " + examples);
    }
    int port = Integer.parseInt(parts.group(2));
    if (port > 0xffff) {
      throw new IllegalArgumentException("port " + port + " is above the highest, 65535");
    }
    return new InetSocketAddress(parseHost(parts.group(1)), port);
  }

  /** Reads an IPv4 or IPv6 address without a port, or "localhost". */
  public static InetAddress parseHost(String text) {
    String host = text.strip();
    if (host.equalsIgnoreCase("localhost")) {
      host = "127.0.0.1";
    }
    if (host.contains("%")) {
      throw new IllegalArgumentException(
          "leave the zone out of \"" + host + "\": the interface has a setting of its own");
    }
    InetAddress address = NetUtil.createInetAddressFromIpAddressString(host);
    if (address == null) {
      throw new IllegalArgumentException(
          "\"" + host + "\" is not a numeric IP address (host names are not looked up)");
    }
    if (!host.contains(":") && LEADING_ZERO.matcher(host).find()) {
      throw new IllegalArgumentException(
          "write \"" + host + "\" without leading zeros, which some programs read as octal");
    }
    return address;
  }

  /** Writes an address in the form that is read here. */
  public static String format(InetSocketAddress address) {
    return NetUtil.toSocketAddressString(format(address.getAddress()), address.getPort());
  }

  /** Writes an address without a port, IPv6 in its short form. */
  public static String format(InetAddress address) {
    return NetUtil.toAddressString(address);
  }
}
