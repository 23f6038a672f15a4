package org.evencast.reception.via;

import java.net.InetAddress;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.evencast.common.config.Section;
import org.evencast.common.net.Addresses;
import org.evencast.reception.amt.AmtMessage;

/** A way to receive, as the key {@code via} names it. */
public sealed interface Via {
  int MAX_WAYS = 8;

  /** Native multicast. */
  record Multicast() implements Via {
    @Override
    public String toString() {
      return "multicast";
    }
  }

  /** A tunnel from an AMT relay, whose host is a name or an address without brackets. */
  record Amt(String host, int port) implements Via {
    @Override
    public String toString() {
      return "amt://"
          + (host.contains(":") ? "[" + host + "]" : host)
          + (port == AmtMessage.PORT ? "" : ":" + port);
    }
  }

  /** Whether any of the ways is native multicast. */
  static boolean hasMulticast(List<Via> ways) {
    return ways.contains(new Multicast());
  }

  /** Reads the key {@code via}, whose default is native multicast alone. */
  static List<Via> read(Section top) {
    if (!top.has("via")) {
      return List.of(new Multicast());
    }
    List<Via> ways = top.values("via", Via::parse).stream().distinct().toList();
    if (ways.isEmpty() || ways.size() > MAX_WAYS) {
      throw top.error("via", "list from 1 to " + MAX_WAYS + " ways to receive");
    }
    return ways;
  }

  /**
   * Reads "multicast", "amt://relay.example.org" or "amt://[2001:db8::1]:2268". Asks no DNS.
   *
   * @throws IllegalArgumentException with the right form
   */
  static Via parse(String text) {
    String way = text.strip().toLowerCase(Locale.ROOT);
    if (way.equals("multicast")) {
      return new Multicast();
    }
    Matcher parts =
        Pattern.compile("amt://(?:\\[([^\\]]+)]|([a-z0-9_.-]{1,253}))(?::(\\d{1,9}))?/?")
            .matcher(way);
    if (!parts.matches()) {
      throw new IllegalArgumentException(
          "cannot read \""
              + text
              + "\": write \"multicast\", or a relay like \"amt://relay.example.org\""
              + " or \"amt://[2001:db8::1]:2268\"");
    }
    int port = parts.group(3) == null ? AmtMessage.PORT : Integer.parseInt(parts.group(3));
    if (port < 1 || port > 0xffff) {
      throw new IllegalArgumentException("a relay's port is from 1 to 65535, not " + port);
    }
    String host = parts.group(1) == null ? parts.group(2) : parts.group(1);
    if (parts.group(1) != null || host.matches("[\\d.]+|localhost")) {
      InetAddress address = Addresses.parseHost(host);
      if (address.isMulticastAddress() || address.isAnyLocalAddress()) {
        throw new IllegalArgumentException(host + " is not the address of a relay");
      }
      host = Addresses.format(address);
    }
    return new Amt(host, port);
  }
}
