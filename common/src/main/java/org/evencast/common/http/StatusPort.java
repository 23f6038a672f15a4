package org.evencast.common.http;

import io.netty.handler.codec.http.QueryStringDecoder;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.evencast.common.metrics.Metrics;
import org.evencast.common.net.Addresses;
import org.evencast.common.units.Rate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers a daemon's status port from a table of routes. */
public final class StatusPort implements HttpHandler {
  private static final Logger LOG = LoggerFactory.getLogger(StatusPort.class);
  private static final String HEALTH = "/health";
  private static final HttpLimits LIMITS =
      new HttpLimits(128, HttpLimits.Overflow.CLOSE_OLDEST, Rate.parse("10 Gb/s"));

  /** Only this port's own scripts, styles and data; and no script may turn text into markup. */
  private static final String CONTENT_POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
          + " base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
          + " require-trusted-types-for 'script'; trusted-types 'none'";

  /** Answers GET and HEAD for one path, on an HTTP thread: it may read snapshots only. */
  @FunctionalInterface
  public interface Route {
    HttpReply get(Map<String, List<String>> query);
  }

  private final HttpSettings settings;
  private final Map<String, Route> routes;

  private StatusPort(HttpSettings settings, Map<String, Route> routes) {
    this.settings = settings;
    this.routes = Map.copyOf(routes);
  }

  /** A table with /metrics and /health, to which more routes may be added. */
  public static Map<String, Route> standardRoutes(
      Metrics metrics, Supplier<? extends Collection<String>> problems) {
    Map<String, Route> routes = new HashMap<>();
    routes.put("/metrics", query -> HttpReply.text(200, Metrics.CONTENT_TYPE, metrics.scrape()));
    routes.put(HEALTH, query -> health(problems.get()));
    return routes;
  }

  /** Starts listening, or throws a message for the operator. */
  public static HttpServer start(HttpSettings settings, Map<String, Route> routes)
      throws IOException {
    StatusPort port = new StatusPort(settings, routes);
    InetSocketAddress address = settings.address();
    try {
      return NettyHttpServer.start("http", address, LIMITS, port);
    } catch (IOException e) {
      if (settings.configured()) {
        throw new IOException(
            "cannot listen for HTTP on " + Addresses.format(address) + ": " + e.getMessage(), e);
      }
    }
    HttpServer moved =
        start(
            new HttpSettings(
                new InetSocketAddress(address.getAddress(), 0), true, settings.hosts()),
            routes);
    LOG.warn(
        "HTTP port {} is busy; using {} instead",
        address.getPort(),
        Addresses.format(moved.address()));
    return moved;
  }

  /** No search of files may hold up a health check. */
  @Override
  public boolean isSlow(HttpCall call) {
    return !isHealthCheck(call);
  }

  @Override
  public HttpReply answer(HttpCall call) {
    return respond(call)
        .with("Content-Security-Policy", CONTENT_POLICY)
        .with("Cross-Origin-Resource-Policy", "same-origin")
        .with("Referrer-Policy", "no-referrer")
        .with("Connection", "close");
  }

  private HttpReply respond(HttpCall call) {
    if (settings.answersTo(call.headers().get("host"))) {
      return route(call.target());
    }
    if (!isHealthCheck(call)) {
      return HttpReply.error(421, "To use this host name, list it in http-hosts.");
    }
    // A load balancer may use any name, and needs only the status.
    HttpReply health = route(call.target());
    return health.status() == 200 ? health : HttpReply.error(health.status(), "not ok");
  }

  private HttpReply route(String uri) {
    try {
      QueryStringDecoder target = new QueryStringDecoder(uri);
      Route route = routes.get(target.path());
      return route == null ? HttpReply.error(404, "No such page.") : route.get(target.parameters());
    } catch (IllegalArgumentException e) {
      return HttpReply.error(400, String.valueOf(e.getMessage()));
    } catch (RuntimeException e) {
      LOG.error("Cannot answer {}", uri, e);
      return HttpReply.error(500, "Internal error; see the log.");
    }
  }

  private static boolean isHealthCheck(HttpCall call) {
    return new QueryStringDecoder(call.target()).rawPath().equals(HEALTH);
  }

  private static HttpReply health(Collection<String> problems) {
    return problems.isEmpty()
        ? HttpReply.text(200, HttpReply.PLAIN, "ok\n")
        : HttpReply.error(503, String.join("\n", problems));
  }
}
