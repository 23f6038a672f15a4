package org.evencast.client.core;

import org.evencast.common.metrics.CounterKind;

/** Everything that a client counts, for each channel. */
public enum ClientCounter implements CounterKind {
  PACKETS("Packets received from a known stream."),
  BYTES("UDP payload bytes of the packets received."),
  PACKETS_LOST(
      "Packets that the server sent and that did not arrive, the kernel's drops included."),
  PACKETS_UNNEEDED("Symbols and descriptions that the station already had or did not want."),
  PACKETS_DROPPED("Packets dropped because a limit of memory, staging or files was reached."),
  BAD_PACKETS("Datagrams that were malformed, contradictory or not authentic."),
  FOREIGN_PACKETS("Packets of a stream that is unknown or not subscribed."),
  SYMBOLS_FROM_PARITY("Lost source symbols made up for by parity that was sent unasked."),
  SYMBOLS_FROM_REPAIR("Lost source symbols made up for by answers to NACKs."),
  NACKS("NACKs sent that asked for repair."),
  REPORTS("Reports sent that asked for nothing."),
  BLOCKS_PARKED("Incomplete blocks moved from memory to staging."),
  EVICTIONS("Incomplete objects dropped to stay within a limit.");

  private final String help;

  ClientCounter(String help) {
    this.help = help;
  }

  @Override
  public String help() {
    return help;
  }
}
