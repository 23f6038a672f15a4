package org.evencast.common.http;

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
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Collection;
import java.util.HashSet;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;

/** Admits connections within the limits, on a thread of its own, and drops the silent ones. */
public final class NettyHttpServer implements HttpServer {
  private static final int MAX_LINE_BYTES = 4096;
  private static final int MAX_HEADER_BYTES = 16_384;

  /** A peer that neither asks nor reads for so long is dropped. */
  private static final long SILENCE_NS = TimeUnit.SECONDS.toNanos(30);

  /** At the limit, one that has asked nothing for so long makes way. */
  private static final long IDLE_NS = TimeUnit.SECONDS.toNanos(1);

  /** So many beyond the limit are told to come back later; further ones are just closed. */
  private static final int MOST_TURNED_AWAY = 256;

  private static final int MOST_SLOW_CALLS = 128;

  final HttpHandler handler;
  final ReplyThrottle throttle = new ReplyThrottle();
  final ThreadPoolExecutor slowCalls;
  final LongAdder requests = new LongAdder();
  final LongAdder bodyBytes = new LongAdder();

  private final EventLoopGroup thread;
  private final LongAdder refusals = new LongAdder();

  /** The oldest first. Other threads only count them. */
  private final Queue<HttpConnection> admitted = new LinkedBlockingQueue<>();

  private final Set<HttpConnection> turnedAway = new HashSet<>();
  private volatile HttpLimits limits;
  private volatile InetSocketAddress address;

  private NettyHttpServer(
      String name, InetSocketAddress address, HttpLimits limits, HttpHandler handler) {
    this.address = address;
    this.limits = limits;
    this.handler = handler;
    throttle.setRate(limits.rate());
    thread =
        new MultiThreadIoEventLoopGroup(
            1, new DefaultThreadFactory(name, true), NioIoHandler.newFactory());
    slowCalls =
        new ThreadPoolExecutor(
            0,
            1,
            1,
            TimeUnit.MINUTES,
            new LinkedBlockingQueue<>(MOST_SLOW_CALLS),
            new DefaultThreadFactory(name + "-worker", true));
  }

  /** As {@link Host#serve}. */
  public static HttpServer start(
      String name, InetSocketAddress address, HttpLimits limits, HttpHandler handler)
      throws IOException {
    NettyHttpServer server = new NettyHttpServer(name, address, limits, handler);
    server.listen();
    return server;
  }

  @Override
  public InetSocketAddress address() {
    return address;
  }

  @Override
  public void limit(HttpLimits wanted) {
    limits = wanted;
    thread.execute(() -> throttle.setRate(wanted.rate()));
  }

  @Override
  public Traffic traffic() {
    return new Traffic(requests.sum(), bodyBytes.sum(), refusals.sum(), admitted.size());
  }

  @Override
  public void close() {
    thread.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly(5, TimeUnit.SECONDS);
    slowCalls.shutdown();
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
      throw new IOException(bound.cause().getMessage(), bound.cause());
    }
    int port = ((InetSocketAddress) bound.channel().localAddress()).getPort();
    address = new InetSocketAddress(address.getAddress(), port);
  }

  private void accept(Channel channel) {
    if (admitted.size() >= limits.connections()) {
      admitted.stream()
          .filter(this::mayMakeWay)
          .findFirst()
          .ifPresent(
              old -> {
                admitted.remove(old);
                old.close();
              });
    }
    boolean room = admitted.size() < limits.connections();
    HttpConnection connection = new HttpConnection(this, channel, room);
    Collection<HttpConnection> group = room ? admitted : turnedAway;
    group.add(connection);
    Future<?> watch =
        channel
            .eventLoop()
            .scheduleWithFixedDelay(
                () -> connection.closeIfSilentFor(room ? SILENCE_NS : IDLE_NS),
                2,
                2,
                TimeUnit.SECONDS);
    channel
        .closeFuture()
        .addListener(
            closed -> {
              group.remove(connection);
              watch.cancel(false);
            });
    channel
        .pipeline()
        .addLast(new HttpServerCodec(MAX_LINE_BYTES, MAX_HEADER_BYTES, MAX_LINE_BYTES), connection);
    if (!room) {
      refusals.increment();
      if (turnedAway.size() > MOST_TURNED_AWAY) {
        connection.close();
      }
    }
  }

  private boolean mayMakeWay(HttpConnection open) {
    return limits.overflow() == HttpLimits.Overflow.CLOSE_OLDEST
        || (!open.isAnswering() && open.silentNs() > IDLE_NS);
  }
}
