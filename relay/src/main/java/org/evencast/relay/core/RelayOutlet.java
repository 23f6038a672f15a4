package org.evencast.relay.core;

/** Where one tunnel's packets go, or those of one republished group. */
public interface RelayOutlet {
  boolean isWritable();

  void send(byte[] packet);

  /** Ends a run of packets. */
  void flush();

  /** Whether the far end is known to be gone. */
  boolean isGone();

  void close();
}
