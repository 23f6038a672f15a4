package org.evencast.client.daemon;

import java.net.Inet6Address;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.evencast.client.settings.ClientSettings;
import org.evencast.common.net.DatagramHandler;
import org.evencast.common.net.PacketLoop;
import org.evencast.common.net.UnicastSocket;
import org.evencast.reception.via.Via;

/**
 * Sends NACKs and reports from the named interface's address. A socket is opened by the first one,
 * so a station with no return path has none.
 */
final class ReturnPath {
  private final PacketLoop loop;
  private final ClientSettings settings;
  private final Map<Boolean, UnicastSocket> byIpv6 = new ConcurrentHashMap<>();

  ReturnPath(PacketLoop loop, ClientSettings settings) {
    this.loop = loop;
    this.settings = settings;
  }

  /** On the packet loop. */
  void send(InetSocketAddress server, byte[] nack) {
    InetSocketAddress to = Objects.requireNonNullElse(settings.nackAddress(), server);
    if (settings.nack()) {
      byIpv6
          .computeIfAbsent(to.getAddress() instanceof Inet6Address, this::open)
          .send(to, nack, nack.length);
    }
  }

  long sendErrors() {
    return byIpv6.values().stream().mapToLong(UnicastSocket::sendErrors).sum();
  }

  private UnicastSocket open(boolean ipv6) {
    DatagramHandler deaf = (data, offset, length, from, nowNs) -> {};
    // Where one path stands in for another, NACKs must not depend on the first.
    boolean onePath =
        settings.interfaces().size() == 1
            && (settings.via().size() == 1 || !Via.hasMulticast(settings.via()));
    return onePath
        ? loop.openUnicast(settings.interfaces().get(0), ipv6, deaf)
        : loop.openUnicast(deaf);
  }
}
