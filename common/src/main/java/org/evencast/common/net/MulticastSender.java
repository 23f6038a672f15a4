package org.evencast.common.net;

import java.net.InetSocketAddress;

/**
 * Sends to a group from one interface, and receives the unicast replies. While {@link #isWritable},
 * call {@link #send} for each packet that is due, then {@link #flush}.
 */
public interface MulticastSender extends UdpEndpoint {
  /** False while the kernel's buffer is full, the interface is unusable or writes keep failing. */
  boolean isWritable();

  /** Names what to run, as a task of the loop, each time that the socket is writable again. */
  void whenWritable(Runnable action);

  /** Copies a packet for the group. */
  void send(byte[] packet, int length);

  /** Copies a packet for another group, or a host, of the same address family. */
  void sendTo(InetSocketAddress to, byte[] packet, int length);

  /** Counts a packet that was not offered, because the socket was not writable. */
  void skip();

  /** Hands the packets sent since the last flush to the kernel. */
  void flush();

  /** Packets that were passed to {@link #send} but never left the host. */
  long sendErrors();
}
