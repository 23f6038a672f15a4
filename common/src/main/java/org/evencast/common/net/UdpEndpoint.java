package org.evencast.common.net;

import java.net.InetSocketAddress;
import java.util.Optional;

/**
 * A UDP socket that outlives its interface. Opening never fails: while the interface is absent or
 * down, or the kernel refuses the socket, {@link #problem} says why. Any thread may open it, close
 * it and ask for its state; all else is confined to the packet loop.
 */
public interface UdpEndpoint extends AutoCloseable {
  /** Why this socket is not working, in words for a health report; empty when all is well. */
  Optional<String> problem();

  /** The address and port that it is bound to; empty while it is waiting to open. */
  Optional<InetSocketAddress> localAddress();

  @Override
  void close();
}
