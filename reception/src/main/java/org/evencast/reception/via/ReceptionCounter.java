package org.evencast.reception.via;

import org.evencast.common.metrics.CounterKind;

/** What a client or a relay counts about the ways by which it receives. */
public enum ReceptionCounter implements CounterKind {
  DUPLICATE_PACKETS("Second copies dropped, which came by another interface or way."),
  VIA_SWITCHES("Changes from one way to receive to another."),
  BAD_TUNNEL_MESSAGES("Datagrams at a gateway that were malformed or held no whole UDP datagram.");

  private final String help;

  ReceptionCounter(String help) {
    this.help = help;
  }

  @Override
  public String help() {
    return help;
  }
}
