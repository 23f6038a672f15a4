package org.evencast.server.core;

/** Where one group's packets go. */
public interface PacketOutlet {
  /** While false, nothing is sent; the driver polls again when that changes. */
  boolean isWritable();

  /** Takes a copy of the first {@code length} bytes. The driver flushes after each poll. */
  void send(byte[] packet, int length);
}
