package org.evencast.adapters.s3;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import software.amazon.awssdk.http.ContentStreamProvider;
import software.amazon.awssdk.http.ExecutableHttpRequest;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.HttpExecuteResponse;
import software.amazon.awssdk.http.SdkHttpClient;

/**
 * Gives an HTTP client a time limit for writes. A socket has one only for reads, so a store that
 * stops taking a request's body would hold the writing thread for good.
 *
 * <p>The client reads more of a body as soon as it has written the last piece. So a request whose
 * body has not been read for too long is stuck, and a watching thread closes its connection.
 */
final class WriteLimitedHttp implements SdkHttpClient {
  private static final long WATCH_MS = 500;

  private final SdkHttpClient http;
  private final long limitNs;
  private final Set<WatchedRequest> running = ConcurrentHashMap.newKeySet();
  private final ScheduledExecutorService watcher =
      Executors.newSingleThreadScheduledExecutor(
          task -> {
            Thread thread = new Thread(task, "s3-write-watch");
            thread.setDaemon(true);
            return thread;
          });

  @SuppressWarnings("FutureReturnValueIgnored") // It runs until the watcher is shut down.
  WriteLimitedHttp(SdkHttpClient http, Duration limit) {
    this.http = http;
    limitNs = limit.toNanos();
    watcher.scheduleWithFixedDelay(
        () -> running.forEach(WatchedRequest::abortIfStuck),
        WATCH_MS,
        WATCH_MS,
        TimeUnit.MILLISECONDS);
  }

  @Override
  public ExecutableHttpRequest prepareRequest(HttpExecuteRequest request) {
    return request
        .contentStreamProvider()
        .<ExecutableHttpRequest>map(body -> new WatchedRequest(request, body))
        .orElseGet(() -> http.prepareRequest(request));
  }

  @Override
  public String clientName() {
    return http.clientName();
  }

  @Override
  public void close() {
    watcher.shutdownNow();
    http.close();
  }

  private final class WatchedRequest implements ExecutableHttpRequest {
    private final ExecutableHttpRequest request;
    private volatile long pieceTakenNs;
    private volatile boolean pieceTaken;
    private volatile boolean stuck;

    WatchedRequest(HttpExecuteRequest original, ContentStreamProvider body) {
      request =
          http.prepareRequest(
              HttpExecuteRequest.builder()
                  .request(original.httpRequest())
                  .metricCollector(original.metricCollector().orElse(null))
                  .contentStreamProvider(() -> watched(body.newStream()))
                  .build());
    }

    @Override
    public HttpExecuteResponse call() throws IOException {
      running.add(this);
      try {
        return request.call();
      } catch (IOException | RuntimeException e) {
        if (stuck) {
          throw new SocketTimeoutException("Write timed out");
        }
        throw e;
      } finally {
        running.remove(this);
      }
    }

    @Override
    public void abort() {
      request.abort();
    }

    void abortIfStuck() {
      if (pieceTaken && System.nanoTime() - pieceTakenNs > limitNs) {
        stuck = true;
        request.abort();
      }
    }

    private InputStream watched(InputStream body) {
      return new FilterInputStream(body) {
        @Override
        public int read(byte[] into, int at, int length) throws IOException {
          pieceTaken = false; // A slow source is not the store's fault.
          int count = super.read(into, at, length);
          pieceTakenNs = System.nanoTime();
          pieceTaken = true;
          return count;
        }
      };
    }
  }
}
