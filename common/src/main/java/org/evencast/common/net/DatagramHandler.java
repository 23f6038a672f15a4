package org.evencast.common.net;

import java.net.InetSocketAddress;

/** Takes what a socket receives. Called on the packet loop, so it must never block. */
@FunctionalInterface
public interface DatagramHandler {
  /**
   * Handles one datagram.
   *
   * @param data an array that is overwritten once this call returns
   * @param nowNs {@link System#nanoTime} when this burst of reads began
   */
  void onDatagram(byte[] data, int offset, int length, InetSocketAddress from, long nowNs);

  /** Follows each burst of datagrams: the place to flush replies and to set the alarm. */
  default void onReadComplete() {}
}
