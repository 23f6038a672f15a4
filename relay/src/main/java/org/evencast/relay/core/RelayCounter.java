package org.evencast.relay.core;

import org.evencast.common.metrics.CounterKind;

/** Everything that a relay counts. */
public enum RelayCounter implements CounterKind {
  PACKETS_RECEIVED("Datagrams received from upstream."),
  PACKETS_SENT("Packets sent into tunnels or put on the local network."),
  BYTES_SENT("Bytes of those packets, with IP, UDP and Ethernet headers."),
  PACKETS_DROPPED("Packets that a rate cap or a slow path kept waiting for too long."),
  PACKETS_LOOPED("Datagrams dropped because they had come round a loop."),
  PACKETS_OVERSIZED("Datagrams too long for any tunnel."),
  NACKS_FORWARDED("NACKs and reports from the local network passed on to a server."),
  TUNNELS_OPENED("Tunnels opened."),
  TUNNELS_EXPIRED("Tunnels closed because their gateway fell silent or was gone."),
  REFUSED_GATEWAYS("Messages ignored because their address is not allowed."),
  REFUSED_TUNNELS("Updates ignored because a cap on tunnels was reached."),
  REFUSED_GROUPS("Joins ignored because the group is not allowed, or too many are joined."),
  REFUSED_MESSAGES("Control messages ignored because too many came in a second."),
  BAD_MESSAGES("Control messages that were malformed or had a wrong MAC.");

  private final String help;

  RelayCounter(String help) {
    this.help = help;
  }

  @Override
  public String help() {
    return help;
  }
}
