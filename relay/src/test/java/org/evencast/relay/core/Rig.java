package org.evencast.relay.core;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.evencast.common.config.ConfigFile;
import org.evencast.common.metrics.Counters;
import org.evencast.common.net.Addresses;
import org.evencast.common.net.GroupAddress;
import org.evencast.reception.amt.AmtMessage;
import org.evencast.reception.amt.Gateway;
import org.evencast.reception.amt.WantedGroup;
import org.evencast.relay.settings.RelaySettings;
import org.evencast.wire.WireException;

/** A relay's core and gateways, wired together on a virtual clock. */
final class Rig implements ListeningAddress, Upstream {
  static final InetSocketAddress RELAY = Addresses.parseUnicast("192.0.2.1:2268");
  static final long ID = 77;
  static final long MS = 1_000_000;

  final Counters<RelayCounter> counters = new Counters<>(RelayCounter.class);
  final Map<String, ForwardedGroup> joined = new HashMap<>();
  final List<Site> sites = new ArrayList<>();
  final ForwardingTable routes = new ForwardingTable(this, counters);
  final Tunnels tunnels;
  long nowNs;

  private final Random random = new Random(1);
  private final Deque<Runnable> inFlight = new ArrayDeque<>();

  /** The relay's answers, as they were on the wire. */
  final List<byte[]> replies = new ArrayList<>();

  Rig(String... settings) {
    tunnels = new Tunnels(policy(settings), routes, ID, random, 0);
  }

  /** Each line takes the place of the usual one for its key. */
  static RelayPolicy policy(String... settings) {
    Map<String, String> lines = new HashMap<>();
    Stream.concat(
            Stream.of(
                "interface = 'lo'",
                "listen = '192.0.2.1'",
                "gateways = '198.51.100.0/24'",
                "groups = ['239.1.1.0/24:4700', '203.0.113.1@232.1.1.1:4701-4702']"),
            Stream.of(settings))
        .forEach(line -> lines.put(line.split(" ", 2)[0], line));
    String text = String.join("\n", lines.values());
    return RelaySettings.read(ConfigFile.parse(text, Path.of("relay.toml"))).policy();
  }

  /** A gateway, and when each packet of its tunnel left the relay. */
  final class Site implements Gateway.Port, RelayOutlet {
    final Gateway gateway;
    final List<Long> sentNs = new ArrayList<>();
    InetSocketAddress address;
    Predicate<byte[]> loses = message -> false;
    long refusals;
    int discoveries;

    Site(String address, long relayId) {
      this.address = Addresses.parseUnicast(address);
      gateway = new Gateway(this, relayId, random, nowNs);
      sites.add(this);
    }

    void want(String... groups) {
      gateway.want(
          Stream.of(groups).map(g -> WantedGroup.of(GroupAddress.parse(g + ":1"))).toList());
      run(100);
    }

    @Override
    public InetSocketAddress locate() {
      discoveries++;
      return RELAY;
    }

    @Override
    public void send(InetSocketAddress to, byte[] message) {
      if (!loses.test(message)) {
        inFlight.add(
            () -> tunnels.onDatagram(Rig.this, message, 0, message.length, address, nowNs));
      }
    }

    @Override
    public void send(byte[] packet) {
      sentNs.add(nowNs);
    }

    @Override
    public boolean isWritable() {
      return true;
    }

    @Override
    public void flush() {}

    @Override
    public long refusals() {
      return refusals;
    }

    @Override
    public void close() {}
  }

  Site site(String address, String... groups) {
    Site site = new Site(address, 0);
    site.want(groups);
    return site;
  }

  /** Lets the gateways and the relay talk for some milliseconds. */
  void run(int ms) {
    for (long endNs = nowNs + ms * MS; nowNs < endNs; nowNs += 100 * MS) {
      sites.forEach(site -> site.gateway.poll(nowNs));
      while (!inFlight.isEmpty()) {
        inFlight.remove().run();
      }
      tunnels.tidy(nowNs);
    }
  }

  /** One step of 0.1 ms, in which this many packets arrive that are 1,250 bytes in a tunnel. */
  void step(String group, int packets) {
    InetSocketAddress source = Addresses.parseUnicast("203.0.113.1:5000");
    for (int i = 0; i < packets; i++) {
      Objects.requireNonNull(joined.get(group)).forward(new byte[1178], 0, 1178, source, 9, nowNs);
    }
    routes.drain(nowNs);
    nowNs += MS / 10;
  }

  @Override
  public void reply(InetSocketAddress gateway, byte[] message) {
    replies.add(message);
    try {
      AmtMessage decoded = AmtMessage.decode(message, 0, message.length);
      inFlight.add(() -> at(gateway).gateway.onMessage(decoded, RELAY, nowNs));
    } catch (WireException e) {
      throw new AssertionError(e);
    }
  }

  @Override
  public InetAddress advertised() {
    return RELAY.getAddress();
  }

  @Override
  public RelayOutlet open(InetSocketAddress gateway) {
    return at(gateway);
  }

  @Override
  public void join(ForwardedGroup route) {
    joined.put(route.address().toString(), route);
  }

  @Override
  public void leave(ForwardedGroup route) {
    joined.remove(route.address().toString());
  }

  @Override
  public List<Long> path() {
    return List.of(5L);
  }

  private Site at(InetSocketAddress address) {
    return sites.stream().filter(site -> site.address.equals(address)).findFirst().orElseThrow();
  }
}
