package org.evencast.server.catchup;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.evencast.common.host.Host;
import org.evencast.common.http.HttpLimits;
import org.evencast.common.http.HttpServer;
import org.evencast.common.keys.SharedKey;
import org.evencast.common.metrics.Metrics;
import org.evencast.common.net.Addresses;
import org.evencast.server.settings.CatchUpConfig;
import org.evencast.server.store.Catalogue;
import org.evencast.server.store.FailedRead;
import org.jspecify.annotations.Nullable;

/**
 * The catch-up service. It has a thread of its own, and must get a catalogue of its own, so that it
 * slows nothing else.
 */
public final class CatchUpServer implements AutoCloseable {

  private final CatchUpRoutes routes;
  private final HttpServer server;
  private volatile CatchUpConfig config;

  /** Starts listening, or throws a message for the operator. */
  public CatchUpServer(Host host, CatchUpConfig config, Catalogue catalogue, Metrics metrics)
      throws IOException {
    this.config = config;

    routes = new CatchUpRoutes(catalogue);
    try {
      server = host.serve("catch-up", config.address(), limitsOf(config), routes);
    } catch (IOException e) {
      throw new IOException(
          "cannot listen for catch-up on "
              + Addresses.format(config.address())
              + ": "
              + e.getMessage(),
          e);
    }
    export(server, metrics);
  }

  /** Applies the rate, the limit and the URL. The address stays. */
  public void configure(CatchUpConfig wanted) {
    config = wanted;
    server.limit(limitsOf(wanted));
  }

  public InetSocketAddress address() {
    return server.address();
  }

  /** What stations are told. A bare port stands for the host that the data comes from. */
  public String url() {
    InetSocketAddress address = address();
    return requireNonNullElse(
        config.url(),
        address.getAddress().isAnyLocalAddress()
            ? ":" + address.getPort()
            : "http://" + Addresses.format(address));
  }

  /** {@code key} gives a restricted channel's key in use, and is null for an open one. */
  public void offer(
      RetainedChannel channel, @Nullable Supplier<SharedKey> key, Consumer<FailedRead> onFailure) {
    routes.offer(channel, key, onFailure);
  }

  public void withdraw(RetainedChannel channel) {
    routes.withdraw(channel);
  }

  @Override
  public void close() {
    server.close();
  }

  private static HttpLimits limitsOf(CatchUpConfig config) {
    return new HttpLimits(config.connections(), HttpLimits.Overflow.TURN_AWAY, config.rate());
  }

  private static void export(HttpServer server, Metrics metrics) {
    metrics.counter(
        "catch_up_requests",
        "Requests answered by the catch-up service.",
        () -> server.traffic().requests());
    metrics.counter(
        "catch_up_bytes",
        "Bytes of the bodies of the catch-up service's answers.",
        () -> server.traffic().bodyBytes());
    metrics.counter(
        "catch_up_refused",
        "Connections turned away at catch-up-connections.",
        () -> server.traffic().turnedAway());
    metrics.gauge(
        "catch_up_connections",
        "Open connections to the catch-up service.",
        () -> server.traffic().connections());
  }
}
