package org.evencast.server.catchup;

import static java.util.Objects.requireNonNullElse;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.evencast.common.keys.SharedKey;
import org.evencast.common.metrics.Counters;
import org.evencast.common.metrics.Metrics;
import org.evencast.common.net.Addresses;
import org.evencast.server.settings.CatchUpConfig;
import org.evencast.server.store.Catalogue;
import org.evencast.server.store.ChannelStore;
import org.evencast.server.store.Row;
import org.jspecify.annotations.Nullable;

/**
 * The catch-up service. It has a thread and a database connection of its own, so it slows nothing
 * else.
 */
public final class CatchUpServer implements Closeable {
  private static final int MAX_LINE_BYTES = 1024;
  private static final int MAX_HEADER_BYTES = 8192;

  /** A peer that neither asks nor reads for so long is dropped. */
  private static final long SILENCE_NS = TimeUnit.SECONDS.toNanos(30);

  /** At the limit, one that has asked nothing for so long makes way. */
  private static final long IDLE_NS = TimeUnit.SECONDS.toNanos(1);

  /** So many beyond the limit are told to come back later; further ones are just closed. */
  private static final int MOST_TURNED_AWAY = 256;

  private final EventLoopGroup thread =
      new MultiThreadIoEventLoopGroup(
          1, new DefaultThreadFactory("catch-up", true), NioIoHandler.newFactory());
  private final Counters<CatchUpCounter> counters = new Counters<>(CatchUpCounter.class);
  private final Throttle throttle = new Throttle();
  private final Set<Connection> admitted = ConcurrentHashMap.newKeySet();
  private final Set<Connection> turnedAway = new HashSet<>();
  private final Catalogue catalogue;
  private final Routes routes;
  private volatile CatchUpConfig config;
  private volatile InetSocketAddress address;

  private CatchUpServer(CatchUpConfig config, Catalogue catalogue) {
    this.config = config;
    this.catalogue = catalogue;
    address = config.address();
    routes = new Routes(catalogue);
  }

  /** Starts listening, or throws a message for the operator. */
  public static CatchUpServer start(CatchUpConfig config, Path state, Metrics metrics)
      throws IOException {
    CatchUpServer server = new CatchUpServer(config, Catalogue.open(state));
    server.configure(config);
    server.listen();
    metrics.bind(server.counters);
    metrics.gauge(
        "catch_up_connections", "Open connections to the catch-up service.", server.admitted::size);
    return server;
  }

  private void listen() throws IOException {
    ChannelFuture bound =
        new ServerBootstrap()
            .group(thread)
            .channel(NioServerSocketChannel.class)
            .childHandler(
                new ChannelInitializer<Channel>() {
                  @Override
                  protected void initChannel(Channel channel) {
                    accept(channel);
                  }
                })
            .bind(address)
            .awaitUninterruptibly();
    if (!bound.isSuccess()) {
      close();
      throw new IOException(
          "cannot listen for catch-up on "
              + Addresses.format(address)
              + ": "
              + bound.cause().getMessage(),
          bound.cause());
    }
    address =
        new InetSocketAddress(
            config.address().getAddress(),
            ((InetSocketAddress) bound.channel().localAddress()).getPort());
    var unused = thread.scheduleWithFixedDelay(this::dropSilent, 2, 2, TimeUnit.SECONDS);
  }

  /** Applies the rate, the limit and the URL. The address stays. */
  public void configure(CatchUpConfig wanted) {
    config = wanted;
    thread.execute(() -> throttle.setRate(wanted.rate()));
  }

  public InetSocketAddress address() {
    return address;
  }

  /** What stations are told. A bare port stands for the host that the data comes from. */
  public String url() {
    return requireNonNullElse(
        config.url(),
        address.getAddress().isAnyLocalAddress()
            ? ":" + address.getPort()
            : "http://" + Addresses.format(address));
  }

  /** {@code key} gives a restricted channel's key in use, and is null for an open one. */
  public void offer(
      ChannelStore channel, @Nullable Supplier<SharedKey> key, Consumer<Row> unreadable) {
    routes.offer(channel, key, unreadable);
  }

  public void withdraw(ChannelStore channel) {
    routes.withdraw(channel);
  }

  private void accept(Channel channel) {
    if (admitted.size() >= config.connections()) {
      admitted.stream()
          .filter(open -> !open.isAnswering() && open.silentNs() > IDLE_NS)
          .findAny()
          .ifPresent(
              idle -> {
                admitted.remove(idle);
                idle.close();
              });
    }
    boolean room = admitted.size() < config.connections();
    Connection connection = new Connection(channel, routes, throttle, counters, room);
    Set<Connection> group = room ? admitted : turnedAway;
    group.add(connection);
    channel.closeFuture().addListener(closed -> group.remove(connection));
    channel
        .pipeline()
        .addLast(new HttpServerCodec(MAX_LINE_BYTES, MAX_HEADER_BYTES, MAX_LINE_BYTES), connection);
    if (!room) {
      counters.increment(CatchUpCounter.CATCH_UP_REFUSED);
      if (turnedAway.size() > MOST_TURNED_AWAY) {
        connection.close();
      }
    }
  }

  private void dropSilent() {
    admitted.stream()
        .filter(open -> open.silentNs() > SILENCE_NS)
        .toList()
        .forEach(Connection::close);
    turnedAway.stream()
        .filter(open -> open.silentNs() > IDLE_NS)
        .toList()
        .forEach(Connection::close);
  }

  @Override
  public void close() throws IOException {
    thread.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly(5, TimeUnit.SECONDS);
    catalogue.close();
  }
}
