package org.evencast.wire;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;

/** Socket addresses inside messages: the counted address, then a two-byte port. */
final class AddressFields {
  private AddressFields() {}

  static WireWriter write(InetSocketAddress address) {
    return new WireWriter().counted(address.getAddress().getAddress()).fixed(address.getPort(), 2);
  }

  static InetSocketAddress read(WireReader reader) throws WireException {
    return new InetSocketAddress(host(reader.counted()), (int) reader.fixed(2));
  }

  static InetAddress host(WireReader reader) throws WireException {
    try {
      return InetAddress.getByAddress(reader.rest());
    } catch (UnknownHostException e) {
      throw new WireException("an address is neither IPv4 nor IPv6");
    }
  }
}
