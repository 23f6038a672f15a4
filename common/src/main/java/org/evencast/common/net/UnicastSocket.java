package org.evencast.common.net;

import java.net.InetSocketAddress;
import java.util.Optional;

/** Sends datagrams to any host, and receives from any: for NACKs, reports and tunnels. */
public interface UnicastSocket extends UdpEndpoint {
  /** Sends a copy of a packet at once. One that cannot go is counted and dropped. */
  void send(InetSocketAddress to, byte[] packet, int length);

  /** Packets that were passed to {@link #send} but never left the host. */
  long sendErrors();

  /**
   * Why the latest write failed, if it did. That may concern one peer only, so it is no problem.
   */
  Optional<String> lastSendError();
}
