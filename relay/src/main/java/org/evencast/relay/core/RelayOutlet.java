package org.evencast.relay.core;

/** Where one tunnel's packets go, or those of one republished group. */
public interface RelayOutlet {
  boolean isWritable();

  void send(byte[] packet);

  /** Ends a run of packets. */
  void flush();

  /** How many ICMP errors have said that nothing listens at the far end. */
  long refusals();

  void close();
}
