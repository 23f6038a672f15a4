package org.evencast.server.daemon;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.evencast.common.host.Host;
import org.evencast.common.host.HostClock;
import org.evencast.common.net.PacketLoop;
import org.evencast.common.units.Rate;
import org.evencast.server.core.ChannelSettings;
import org.evencast.server.queue.Signer;
import org.evencast.server.settings.ChannelConfig;
import org.evencast.server.settings.LinkConfig;
import org.evencast.server.settings.ServerConfig;
import org.evencast.server.store.Catalogue;
import org.evencast.wire.Statement;
import org.jspecify.annotations.Nullable;

/** What the channels of a daemon, or of a one-off sender, share: threads and the link. */
public final class SendingRuntime implements Closeable {
  final Host host;
  final HostClock clock;

  final Signer signer;
  final ServerWorkers workers;
  final PacketLoop loop;
  final LinkSockets sockets;
  final BlockReader reader;

  private final Catalogue catalogue;
  private final long settleNs;
  private volatile LinkConfig link;
  private volatile @Nullable String catchUpUrl;

  /**
   * Starts the threads.
   *
   * @param catalogue becomes this one's to close
   * @param settle how long a new channel waits before its first file
   */
  public SendingRuntime(
      Host host,
      HostClock clock,
      Catalogue catalogue,
      int readers,
      LinkConfig link,
      Signer signer,
      Duration settle) {
    this.host = host;
    this.clock = clock;
    this.catalogue = catalogue;
    this.link = link;
    this.signer = signer;
    settleNs = settle.toNanos();

    workers = new ServerWorkers(host, readers);
    PacketLoop started = host.newLoop("packets");
    loop = started;
    sockets = loop.call(() -> new LinkSockets(started, clock, link));
    reader = new BlockReader(clock, catalogue, workers.readers, loop);
    workers.timer.every(Duration.ofSeconds(1), () -> loop.execute(sockets::setWallClock));
  }

  /** How many threads should read blocks from a disk. */
  public static int diskReaders(Host host) {
    return Math.max(2, Math.min(8, host.cores() / 2));
  }

  public LinkConfig link() {
    return link;
  }

  /** What the link may send now: its rate, or what it has adapted to. Any thread may ask. */
  public Rate allowedRate() {
    return new Rate(sockets.allowedBitsPerSecond);
  }

  /** Channels follow once they are configured again. */
  void configure(LinkConfig wanted, @Nullable String url, List<ServerConfig.StationRule> stations) {
    link = wanted;
    catchUpUrl = url;
    loop.run(
        () -> {
          sockets.transmitter.configure(wanted.settings(), clock.nanos());
          sockets.transmitter.clearStationCaps();
          for (ServerConfig.StationRule rule : stations) {
            if (rule.repairRate() != null) {
              sockets.transmitter.capStation(rule.station(), rule.repairRate().bitsPerSecond());
            }
          }
        });
  }

  /** A signing server always names where NACKs go: by default, the channel's own socket. */
  @Nullable InetSocketAddress nackAddress(LinkSockets.Socket socket) {
    return link.nackAddress() != null || signer == Signer.NONE
        ? link.nackAddress()
        : socket.sender.localAddress().orElse(null);
  }

  /** A channel that is {@code warm} does not wait before its first file. */
  ChannelSettings settings(
      ChannelConfig channel, @Nullable InetSocketAddress nackAddress, boolean warm) {
    return new ChannelSettings(
        channel.priority(),
        channel.minRate().bitsPerSecond(),
        channel.maxRate() == null ? Long.MAX_VALUE : channel.maxRate().bitsPerSecond(),
        link.overheadBytes(channel.destination()) + channel.access().overheadBytes(),
        channel.coding().protection(),
        link.hasChecksums(channel),
        channel.coding().stock(),
        warm ? 0 : settleNs,
        nackAddress,
        catchUpUrl);
  }

  /** Signs for the packet loop, which must not wait for it. */
  void sign(Statement kind, byte[] statement, Consumer<byte[]> then) {
    if (signer == Signer.NONE) {
      then.accept(statement);
      return;
    }
    workers.signer.execute(
        () -> {
          byte[] signed = signer.sign(kind, statement);
          loop.execute(() -> then.accept(signed));
        });
  }

  @Override
  public void close() throws IOException {
    workers.close();
    loop.close();
    catalogue.close();
  }
}
