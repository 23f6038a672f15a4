package org.evencast.common.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.evencast.common.config.ConfigFile;
import org.evencast.common.metrics.Metrics;
import org.evencast.common.net.Addresses;
import org.junit.jupiter.api.Test;

class HttpServerTest {
  private static final HttpSettings ANY_PORT =
      new HttpSettings(Addresses.parseUnicast("127.0.0.1:0"), true, Set.of());

  @Test
  void servesMetricsAndHealthAndNothingElse() throws IOException {
    Metrics metrics = new Metrics("test_");
    Metrics channel = metrics.labelled("channel", "a\"b");
    channel.counter("packets", "Packets.", () -> 7);
    var routes = StatusPort.standardRoutes(metrics, () -> List.of("disk full"));
    try (HttpServer server = StatusPort.start(ANY_PORT, routes)) {
      assertThat(ask(server, "GET /metrics")).contains("test_packets_total{channel=\"a\\\"b\"} 7");
      channel.withdraw();
      assertThat(ask(server, "GET /metrics")).contains("jvm_memory").doesNotContain("test_packets");
      assertThat(ask(server, "GET /health?a=b")).startsWith("HTTP/1.1 503").endsWith("disk full\n");
      assertThat(ask(server, "HEAD /health")).endsWith("\r\n\r\n");
      assertThat(ask(server, "POST /health")).startsWith("HTTP/1.1 405");
      assertThat(ask(server, "GET /other")).startsWith("HTTP/1.1 404");
      assertThat(ask(server, "GET /%zz")).startsWith("HTTP/1.1 400");
    }
  }

  @Test
  void movesFromABusyPortOnlyIfItWasTheDefault() throws IOException {
    try (HttpServer first = StatusPort.start(ANY_PORT, Map.of());
        HttpServer second =
            StatusPort.start(new HttpSettings(first.address(), false, Set.of()), Map.of())) {
      assertThat(second.address()).isNotEqualTo(first.address());
      assertThatIOException()
          .isThrownBy(
              () -> StatusPort.start(new HttpSettings(first.address(), true, Set.of()), Map.of()));
    }
  }

  @Test
  void answersToAddressesAndListedNamesOnly() throws IOException {
    var routes = StatusPort.standardRoutes(new Metrics("test_"), () -> List.of("disk full"));
    HttpSettings settings = read("http = '127.0.0.1:0'\nhttp-hosts = ['Status.Example.org']");
    try (HttpServer server = StatusPort.start(settings, routes)) {
      for (String host :
          List.of("localhost:1", "127.0.0.1", "[::1]:8470", "status.example.ORG.:443")) {
        assertThat(ask(server, "GET /metrics", host))
            .startsWith("HTTP/1.1 200")
            .contains("Content-Security-Policy: default-src 'none'");
      }
      for (String host : List.of("other.example", "127.0.0.1.example", "localhost.example", "")) {
        assertThat(ask(server, "GET /metrics", host))
            .startsWith("HTTP/1.1 421")
            .contains("http-hosts");
        assertThat(ask(server, "GET /health", host))
            .startsWith("HTTP/1.1 503")
            .doesNotContain("disk");
      }
    }
  }

  @Test
  void answersHealthWhileAnotherRouteIsBusy() throws Exception {
    CompletableFuture<Boolean> entered = new CompletableFuture<>();
    CompletableFuture<HttpReply> slow = new CompletableFuture<>();
    var routes = StatusPort.standardRoutes(new Metrics("test_"), List::of);
    routes.put(
        "/slow",
        query -> {
          entered.complete(true);
          return slow.join();
        });
    try (HttpServer server = StatusPort.start(ANY_PORT, routes);
        Socket waiting = new Socket(server.address().getAddress(), server.address().getPort())) {
      waiting.getOutputStream().write("GET /slow HTTP/1.1\r\n\r\n".getBytes(UTF_8));
      entered.join();
      assertThat(ask(server, "GET /health")).startsWith("HTTP/1.1 200");
      slow.complete(HttpReply.text(200, HttpReply.PLAIN, "late"));
      assertThat(new String(waiting.getInputStream().readAllBytes(), UTF_8)).endsWith("late");
    }
  }

  @Test
  void leavesLoopbackOnlyWhenToldTo() {
    assertThat(read("").configured()).isFalse();
    assertThat(read("http = 'OFF'")).isNull();
    assertThat(read("http = '0.0.0.0:1'\nhttp-expose = true").configured()).isTrue();
    assertThatThrownBy(() -> read("http = '0.0.0.0:1'")).hasMessageContaining("http-expose = true");
    assertThatThrownBy(() -> read("http-hosts = ['https://a.example/']"))
        .hasMessageContaining("name alone");
  }

  private static HttpSettings read(String toml) {
    return HttpSettings.read(ConfigFile.parse(toml, Path.of("test.toml")), "127.0.0.1:8470");
  }

  private static String ask(HttpServer server, String request) throws IOException {
    return ask(server, request, "localhost");
  }

  private static String ask(HttpServer server, String request, String host) throws IOException {
    try (Socket socket = new Socket(server.address().getAddress(), server.address().getPort())) {
      socket
          .getOutputStream()
          .write((request + " HTTP/1.1\r\nHost: " + host + "\r\n\r\n").getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }
}
