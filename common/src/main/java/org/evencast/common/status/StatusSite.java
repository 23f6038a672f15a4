package org.evencast.common.status;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.evencast.common.host.SystemHost;
import org.evencast.common.host.Worker;
import org.evencast.common.http.HttpReply;
import org.evencast.common.http.HttpServer;
import org.evencast.common.http.HttpSettings;
import org.evencast.common.http.StatusPort;
import org.evencast.common.http.StatusPort.Route;
import org.evencast.common.metrics.Metrics;
import org.evencast.common.threads.Supervisor;

/** A daemon's HTTP port: the page, the JSON that it draws, /metrics and /health. */
public final class StatusSite implements AutoCloseable {

  private static final List<String> ASSETS =
      List.of(
          "index.html",
          "icon.svg",
          "colours.css",
          "page.css",
          "data.css",
          "page.js",
          "server.js",
          "client.js",
          "files.js",
          "stations.js",
          "address.js",
          "steady.js",
          "chart.js",
          "view.js",
          "format.js");
  private static final Map<String, String> TYPES =
      Map.of(
          "html", "text/html", "svg", "image/svg+xml", "css", "text/css", "js", "text/javascript");

  /** Gives what is to be written as JSON. It runs on the one thread that works on requests. */
  @FunctionalInterface
  public interface Document {
    Object get(Query query) throws IOException;
  }

  /** What a daemon shows. */
  public interface Source {
    /** Reads the counters. It is called every two seconds, so it must be cheap. */
    CounterHistory.Reading read();

    List<String> problems();

    /** By their paths; "/status.json" and "/files.json" are among them. */
    Map<String, Document> documents(CounterHistory history);
  }

  /** Keeps Jackson from loading until somebody looks. */
  private static final class Json {
    static final ObjectMapper MAPPER = new ObjectMapper();

    private Json() {}
  }

  private final HttpServer server;
  private final Path state;
  private final CounterHistory history = new CounterHistory(System.nanoTime());
  private final Worker sampler = SystemHost.INSTANCE.newWorker("history", 1);
  private volatile boolean closed;

  /**
   * Starts listening, and notes the address in the state directory.
   *
   * @throws IOException with a message for the operator
   */
  public StatusSite(HttpSettings settings, Path state, Metrics metrics, Source source)
      throws IOException {
    this.state = state;
    Map<String, Route> routes = StatusPort.standardRoutes(metrics, source::problems);
    ASSETS.forEach(name -> routes.put("/" + name, query -> asset(name)));
    routes.put("/", query -> asset("index.html"));
    routes.put("/history.json", json(query -> history.points()));
    source.documents(history).forEach((path, document) -> routes.put(path, json(document)));
    server = StatusPort.start(settings, routes);
    HttpAddressFile.write(state, server.address());
    sampler.every(CounterHistory.STEP, () -> sample(source));
  }

  public InetSocketAddress address() {
    return server.address();
  }

  @Override
  public void close() {
    closed = true;
    sampler.close();
    server.close();
    HttpAddressFile.remove(state);
  }

  private void sample(Source source) {
    try {
      history.add(source.read(), System.nanoTime(), System.currentTimeMillis());
    } catch (RuntimeException e) {
      if (!closed) {
        Supervisor.current().distrust("while reading the counters for the status page", e);
      }
    }
  }

  private static Route json(Document document) {
    return query -> {
      try {
        return HttpReply.text(
            200,
            "application/json",
            Json.MAPPER.writeValueAsString(document.get(new Query(query))) + "\n");
      } catch (IOException e) {
        return HttpReply.error(503, String.valueOf(e.getMessage()));
      }
    };
  }

  private static HttpReply asset(String name) {
    try (InputStream in = requireNonNull(StatusSite.class.getResourceAsStream(name), name)) {
      String type = TYPES.get(name.substring(name.indexOf('.') + 1));
      return HttpReply.text(200, type + "; charset=utf-8", new String(in.readAllBytes(), UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
