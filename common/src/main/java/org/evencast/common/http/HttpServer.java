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
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.evencast.common.metrics.Metrics;
import org.evencast.common.net.Addresses;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves a table of routes from threads of its own. */
public final class HttpServer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(HttpServer.class);
  private static final int MAX_CONNECTIONS = 128;
  private static final int MAX_LINE_BYTES = 4096;
  private static final int MAX_HEADER_BYTES = 16_384;
  private static final int CONNECTION_SECONDS = 30;

  private final EventLoopGroup thread;
  private final ThreadPoolExecutor worker;
  private final InetSocketAddress address;

  private HttpServer(EventLoopGroup thread, ThreadPoolExecutor worker, InetSocketAddress address) {
    this.worker = worker;
    this.thread = thread;
    this.address = address;
  }

  /** A table with /metrics and /health, to which more routes may be added. */
  public static Map<String, Route> standardRoutes(
      Metrics metrics, Supplier<? extends Collection<String>> problems) {
    Map<String, Route> routes = new HashMap<>();
    routes.put("/metrics", query -> new Response(200, Metrics.CONTENT_TYPE, metrics.scrape()));
    routes.put(Router.HEALTH, query -> Response.health(problems.get()));
    return routes;
  }

  /** Starts listening. */
  public static HttpServer start(HttpSettings settings, Map<String, Route> routes)
      throws IOException {
    InetSocketAddress address = settings.address();
    ThreadPoolExecutor worker =
        new ThreadPoolExecutor(
            1,
            1,
            1,
            TimeUnit.MINUTES,
            new LinkedBlockingQueue<>(MAX_CONNECTIONS),
            new DefaultThreadFactory("http-worker", true));
    worker.allowCoreThreadTimeOut(true);
    Map<String, Route> table = Map.copyOf(routes);
    EventLoopGroup thread =
        new MultiThreadIoEventLoopGroup(
            1, new DefaultThreadFactory("http", true), NioIoHandler.newFactory());
    ServerBootstrap bootstrap =
        new ServerBootstrap()
            .group(thread)
            .channel(NioServerSocketChannel.class)
            .childHandler(new Connections(() -> new Router(settings, table, worker)));
    ChannelFuture bound = bootstrap.bind(address).awaitUninterruptibly();
    boolean moved = !bound.isSuccess() && !settings.configured();
    if (moved) {
      bound = bootstrap.bind(address.getAddress(), 0).awaitUninterruptibly();
    }
    if (!bound.isSuccess()) {
      thread.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly();
      throw new IOException(
          "cannot listen for HTTP on "
              + Addresses.format(address)
              + ": "
              + bound.cause().getMessage(),
          bound.cause());
    }
    InetSocketAddress actual = (InetSocketAddress) bound.channel().localAddress();
    if (moved) {
      LOG.warn(
          "HTTP port {} is busy; using {} instead", address.getPort(), Addresses.format(actual));
    }
    return new HttpServer(thread, worker, actual);
  }

  public InetSocketAddress address() {
    return address;
  }

  @Override
  public void close() {
    thread.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly(5, TimeUnit.SECONDS);
    worker.shutdown();
  }

  /** At the limit the oldest connection makes way, so idle ones cannot shut out a health check. */
  private static final class Connections extends ChannelInitializer<Channel> {
    private final Supplier<Router> routers;
    private final Set<Channel> open = new LinkedHashSet<>();

    Connections(Supplier<Router> routers) {
      this.routers = routers;
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Nothing can be done about a close that fails.
    protected void initChannel(Channel channel) {
      if (open.size() >= MAX_CONNECTIONS) {
        open.iterator().next().close();
      }
      open.add(channel);
      Future<?> timeout =
          channel.eventLoop().schedule(() -> channel.close(), CONNECTION_SECONDS, TimeUnit.SECONDS);
      channel
          .closeFuture()
          .addListener(
              closed -> {
                open.remove(channel);
                timeout.cancel(false);
              });
      channel
          .pipeline()
          .addLast(
              new HttpServerCodec(MAX_LINE_BYTES, MAX_HEADER_BYTES, MAX_LINE_BYTES), routers.get());
    }
  }
}
