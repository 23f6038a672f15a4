package org.evencast.common.net;

import java.net.InetAddress;
import java.util.Arrays;

/** A block of addresses, such as 198.51.100.0/24. */
public record AddressBlock(InetAddress first, int bits) {
  /**
   * Reads a block, or one address.
   *
   * @throws IllegalArgumentException with the right form
   */
  public static AddressBlock parse(String text) {
    String[] parts = text.replaceAll("[\\[\\]\\s]", "").split("/", 2);
    InetAddress address = Addresses.parseHost(parts[0]);
    int width = 8 * address.getAddress().length;
    if (parts.length == 1) {
      return new AddressBlock(address, width);
    }
    if (!parts[1].matches("\\d{1,3}") || Integer.parseInt(parts[1]) > width) {
      throw new IllegalArgumentException(
          "the length after the slash in \"" + text + "\" must be from 0 to " + width);
    }
    return new AddressBlock(address, Integer.parseInt(parts[1]));
  }

  public boolean contains(InetAddress address) {
    byte[] ours = first.getAddress();
    byte[] theirs = address.getAddress();
    int at = Arrays.mismatch(ours, theirs);
    return ours.length == theirs.length
        && (at < 0 || 8 * at + Integer.numberOfLeadingZeros((ours[at] ^ theirs[at]) << 24) >= bits);
  }

  @Override
  public String toString() {
    return Addresses.format(first) + (bits == 8 * first.getAddress().length ? "" : "/" + bits);
  }
}
