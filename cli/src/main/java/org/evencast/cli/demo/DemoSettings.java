package org.evencast.cli.demo;

import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.ThreadLocalRandom;
import org.evencast.common.net.Link;
import org.evencast.common.units.Rate;

/** The configuration of a demo's daemons, on groups and a port that no other demo has. */
final class DemoSettings {
  /** Enough for a station that loses 1%, and too little for one that loses 5%, which must ask. */
  static final String PARITY = "4%";

  final String loopback = Link.lookUp("lo").exists() ? "lo" : "127.0.0.1";

  private final String groups = "239.255." + ThreadLocalRandom.current().nextInt(100, 250) + ".";
  private final int port;
  private final Rate rate;

  DemoSettings(Rate rate) throws IOException {
    this.rate = rate;
    try (DatagramSocket free = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
  }

  String station() {
    return shared("off");
  }

  /** The lines in {@code more} come after the server's own settings, and before its channels. */
  String server(String http, String more) {
    StringBuilder toml = new StringBuilder(shared(http));
    toml.append("ttl = 1\nrate = \"").append(rate).append("\"\n").append(more);
    for (DemoChannel channel : DemoChannel.values()) {
      toml.append(
          """
          [[channel]]
          name = "%1$s"
          address = "%2$s"
          inbox = "outgoing/%1$s"
          priority = %3$d
          parity = "%4$s"
          """
              .formatted(channel, address(channel), channel.priority, PARITY));
    }
    return toml.toString();
  }

  String address(DemoChannel channel) {
    return groups + (4 - channel.priority) + ":" + port;
  }

  InetSocketAddress group(DemoChannel channel) {
    return new InetSocketAddress(groups + (4 - channel.priority), port);
  }

  private String shared(String http) {
    return """
    state = "state"
    interface = "%s"
    announce = "%s1:%d"
    http = "%s"
    """
        .formatted(loopback, groups, port, http);
  }
}
