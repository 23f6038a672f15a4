package org.evencast.relay.core;

import java.net.InetAddress;
import java.net.InetSocketAddress;

/** One address on which the relay listens. */
public interface ListeningAddress {
  /** The address that gateways are told to use. */
  InetAddress advertised();

  void reply(InetSocketAddress gateway, byte[] message);

  /** Opens a tunnel's outlet, whose packets leave from this address. */
  RelayOutlet open(InetSocketAddress gateway);
}
