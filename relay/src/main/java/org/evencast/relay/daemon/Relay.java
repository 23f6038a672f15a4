package org.evencast.relay.daemon;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.evencast.common.config.ConfigException;
import org.evencast.common.http.HttpServer;
import org.evencast.common.http.StatusPort;
import org.evencast.common.metrics.Counters;
import org.evencast.common.metrics.Health;
import org.evencast.common.metrics.Metrics;
import org.evencast.common.net.Addresses;
import org.evencast.common.net.Alarm;
import org.evencast.common.net.GroupAddress;
import org.evencast.common.net.Link;
import org.evencast.common.net.MulticastSender;
import org.evencast.common.net.NettyPacketLoop;
import org.evencast.common.net.TunnelSocket;
import org.evencast.common.net.UdpEndpoint;
import org.evencast.common.net.UnicastSocket;
import org.evencast.common.threads.Supervisor;
import org.evencast.reception.via.Reception;
import org.evencast.relay.core.ForwardingTable;
import org.evencast.relay.core.RelayCounter;
import org.evencast.relay.core.Tunnels;
import org.evencast.relay.settings.RelaySettings;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A running relay. All of it runs on one packet loop; HTTP reads a snapshot.
 *
 * <pre>
 * multicast, or a relay -> Reception -> ForwardedGroup -> PacedQueue -> tunnel, or local network
 *                                         ^
 *                         gateways -> Tunnels
 * </pre>
 */
public final class Relay implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Relay.class);
  private static final long TIDY_NS = 500_000_000;
  private static final int MOST_REASONS = 8;

  private record Snapshot(int tunnels, long groups, long kernelDrops) {}

  private final Counters<RelayCounter> counters = new Counters<>(RelayCounter.class);
  private final Metrics metrics = new Metrics("evencast_relay_");
  private final Health health;
  private final RelaySettings settings;
  private final List<TunnelSocket> listeners = new ArrayList<>();
  private final List<MulticastSender> senders = new ArrayList<>();
  private final NettyPacketLoop loop;
  private final Reception reception;
  private final UpstreamFeeds feeds;
  private final ForwardingTable routes;
  private final Tunnels tunnels;
  private final Alarm pacing;
  private final Alarm tidying;
  private volatile Snapshot snapshot = new Snapshot(0, 0, 0);
  private @Nullable HttpServer http;

  private Relay(NettyPacketLoop loop, RelaySettings settings, Health health) {
    this.health = health;
    this.loop = loop;
    this.settings = settings;
    SecureRandom random = new SecureRandom();
    long id = random.nextLong() | 1; // Never 0.
    reception = new Reception(loop, settings.via(), settings.interfaces(), id);
    feeds = new UpstreamFeeds(reception, this::drain);
    routes = new ForwardingTable(feeds, counters);
    tunnels = new Tunnels(settings.policy(), routes, id, random, System.nanoTime());
    pacing = loop.newAlarm(nowNs -> drain());
    tidying = loop.newAlarm(this::tidy);
    for (InetSocketAddress local : settings.listen()) {
      listeners.add(
          new TunnelListener(loop, local, settings.advertised(local.getAddress()), tunnels).socket);
    }
    RelaySettings.Republish republish = settings.republish();
    if (republish != null) {
      UnicastSocket toServers = loop.openUnicast((data, offset, length, from, nowNs) -> {});
      for (GroupAddress group : republish.groups()) {
        senders.add(
            new Republisher(loop, group, republish.options(), routes, toServers, counters).socket);
      }
    }
    tidying.wakeAt(System.nanoTime());
  }

  /** Starts serving, and logs that it is ready. */
  public static Relay start(RelaySettings settings) throws IOException {
    Health health = new Health();
    return new Supervisor(health).adopt(() -> start(settings, health));
  }

  private static Relay start(RelaySettings settings, Health health) throws IOException {
    NettyPacketLoop loop = new NettyPacketLoop("relay");
    try {
      Relay relay = loop.call(() -> new Relay(loop, settings, health));
      relay.open();
      return relay;
    } catch (IOException | RuntimeException e) {
      loop.close();
      throw e;
    }
  }

  /**
   * Changes whom it serves, with what and how fast. If it throws, nothing has changed.
   *
   * @throws ConfigException if a key has changed that needs a restart
   */
  public void reload(RelaySettings wanted) {
    List<String> fixed = settings.keysNeedingRestart(wanted);
    if (!fixed.isEmpty()) {
      throw new ConfigException("a restart is needed to change " + String.join(", ", fixed));
    }
    loop.run(() -> tunnels.follow(wanted.policy(), System.nanoTime()));
  }

  private List<String> problems() {
    List<String> problems = new ArrayList<>(health.reasons());

    Stream.<UdpEndpoint>concat(listeners.stream(), senders.stream())
        .forEach(socket -> socket.problem().ifPresent(problems::add));
    return problems.stream().distinct().toList();
  }

  @Override
  public void close() {
    if (http != null) {
      http.close();
    }
    loop.execute(reception::close);
    loop.close();
    LOG.info("Relay stopped");
  }

  private void open() throws IOException {
    for (int i = 0; i < listeners.size(); i++) {
      // An address that the host lacks may come up later. A port that is taken will stay taken.
      Optional<String> problem = listeners.get(i).problem();
      String host = Addresses.format(settings.listen().get(i).getAddress());
      if (problem.isPresent() && Link.lookUp(host).exists()) {
        throw new IOException(problem.get());
      }
    }
    export();
    if (settings.http() != null) {
      http = StatusPort.start(settings.http(), StatusPort.standardRoutes(metrics, this::problems));
    }
    LOG.info(
        "Relay ready: listening on {}, republishing {} groups, fed via {}",
        listeners.stream()
            .flatMap(socket -> socket.localAddress().stream())
            .map(Addresses::format)
            .toList(),
        senders.size(),
        settings.via());
  }

  private void export() {
    metrics.bind(counters);
    reception.export(metrics);
    metrics.gauge("tunnels", "Open tunnels.", () -> snapshot.tunnels);
    metrics.gauge("groups", "Groups joined upstream.", () -> snapshot.groups);
    metrics.counter(
        "kernel_drops", "Native datagrams that the kernel dropped.", () -> snapshot.kernelDrops);
    metrics.counter(
        "send_errors",
        "Packets that the kernel refused to send.",
        () ->
            listeners.stream().mapToLong(TunnelSocket::sendErrors).sum()
                + senders.stream().mapToLong(MulticastSender::sendErrors).sum());
  }

  private void drain() {
    pacing.wakeAt(routes.drain(System.nanoTime()));
  }

  private void tidy(long nowNs) {
    tunnels.tidy(nowNs);
    report("upstream", reception.problems().stream());
    report(
        "loop",
        routes.reviewEchoes(nowNs).stream()
            .map(
                source ->
                    Addresses.format(source)
                        + " sends packets that have passed before; they are dropped"));
    snapshot = new Snapshot(tunnels.count(), routes.groups(), feeds.kernelDrops());
    tidying.wakeAt(nowNs + TIDY_NS);
  }

  private void report(String subject, Stream<String> reasons) {
    reasons
        .limit(MOST_REASONS)
        .reduce((a, b) -> a + "; " + b)
        .ifPresentOrElse(all -> health.report(subject, all), () -> health.clear(subject));
  }
}
