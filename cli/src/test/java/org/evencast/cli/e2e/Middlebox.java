package org.evencast.cli.e2e;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.URI;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** Stands between a station and the catch-up service on {@code lo}, and misbehaves on demand. */
final class Middlebox implements AutoCloseable {
  enum Mode {
    FAITHFUL,
    IGNORES_RANGES,
    REDIRECTS,
    CORRUPTS,
    PADS,
    /** Answers 503 with a Retry-After of {@link Middlebox#retryAfter}, once. */
    BUSY
  }

  record Asked(String path, long atNs) {}

  /** Bytes of objects passed on. */
  final AtomicLong bytes = new AtomicLong();

  /** Requests for where it redirects to. */
  final AtomicInteger followed = new AtomicInteger();

  /** When each path was asked for. */
  final List<Asked> asked = new CopyOnWriteArrayList<>();

  volatile Supplier<String> retryAfter = () -> "";
  volatile Mode mode;

  private final HttpServer server;
  private final int upstreamPort;

  Middlebox(int upstreamPort, Mode mode) throws IOException {
    this.upstreamPort = upstreamPort;
    this.mode = mode;
    server =
        HttpServer.create(
            new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0), 0);
    server.createContext("/v1/", this::relay);
    server.createContext(
        "/elsewhere",
        exchange -> {
          followed.incrementAndGet();
          exchange.close();
        });
    server.start();
  }

  /** The line of a client's configuration that leads here. */
  String setting() {
    return "catch-up = 'http://127.0.0.1:" + server.getAddress().getPort() + "'";
  }

  private void relay(HttpExchange exchange) throws IOException {
    try (exchange) {
      asked.add(new Asked(exchange.getRequestURI().getPath(), System.nanoTime()));
      if (mode == Mode.BUSY) {
        mode = Mode.FAITHFUL;
        exchange.getResponseHeaders().set("Retry-After", retryAfter.get());
        exchange.sendResponseHeaders(503, -1);
        return;
      }
      if (mode == Mode.REDIRECTS) {
        exchange.getResponseHeaders().set("Location", "/elsewhere");
        exchange.sendResponseHeaders(302, -1);
        return;
      }
      URI url = URI.create("http://127.0.0.1:" + upstreamPort + exchange.getRequestURI());
      HttpURLConnection upstream = (HttpURLConnection) url.toURL().openConnection(Proxy.NO_PROXY);
      String range = exchange.getRequestHeaders().getFirst("Range");
      if (range != null && mode != Mode.IGNORES_RANGES) {
        upstream.setRequestProperty("Range", range);
      }
      int status = upstream.getResponseCode();
      byte[] body =
          (status < 400 ? upstream.getInputStream() : upstream.getErrorStream()).readAllBytes();
      if (url.getPath().matches(".*/objects/\\d+")) {
        bytes.addAndGet(body.length);
        body[body.length - 1] ^= (byte) (mode == Mode.CORRUPTS ? 1 : 0);
      }
      body = Arrays.copyOf(body, body.length + (mode == Mode.PADS ? 3_000_000 : 0));
      if (status == 206) {
        exchange
            .getResponseHeaders()
            .set("Content-Range", upstream.getHeaderField("Content-Range"));
      }
      exchange.sendResponseHeaders(status, 0);
      exchange.getResponseBody().write(body);
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
