package org.evencast.server.settings;

import java.net.InetAddress;
import java.util.Arrays;
import java.util.List;
import org.evencast.common.net.Addresses;

/** The networks from which NACKs are taken. */
public record AllowList(List<Network> networks) {
  public static final AllowList EVERYONE =
      new AllowList(List.of(Network.parse("0.0.0.0/0"), Network.parse("::/0")));

  /** The addresses whose first {@code bits} are those of {@code base}. */
  public record Network(InetAddress base, int bits) {
    /** Reads "198.51.100.0/24", "2001:db8::/32" or one address. */
    public static Network parse(String text) {
      String[] parts = text.strip().split("\\s*/\\s*", 2);
      InetAddress base = Addresses.parseHost(parts[0]);
      int most = 8 * base.getAddress().length;
      if (parts.length == 1) {
        return new Network(base, most);
      }
      if (!parts[1].matches("\\d{1,3}") || Integer.parseInt(parts[1]) > most) {
        throw new IllegalArgumentException(
            "in \"%s\", the prefix length must be from 0 to %d".formatted(text, most));
      }
      return new Network(base, Integer.parseInt(parts[1]));
    }

    private boolean contains(byte[] address) {
      byte[] own = base.getAddress();
      if (own.length != address.length) {
        return false;
      }
      int at = Arrays.mismatch(own, address);
      return at < 0
          || 8 * at + Integer.numberOfLeadingZeros((own[at] ^ address[at]) & 0xff) - 24 >= bits;
    }
  }

  public boolean allows(InetAddress host) {
    byte[] address = host.getAddress();
    return networks.stream().anyMatch(network -> network.contains(address));
  }
}
