package org.evencast.server.catchup;

import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import org.evencast.common.metrics.Counters;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Answers one connection's requests in turn. It holds one chunk at a time, so a slow reader costs
 * no memory. Confined to the catch-up thread.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A write that fails closes the connection.
final class Connection extends SimpleChannelInboundHandler<HttpRequest> {
  private static final Logger LOG = LoggerFactory.getLogger(Connection.class);
  private static final int MOST_PIPELINED = 64;

  private final Channel channel;
  private final Routes routes;
  private final Throttle throttle;
  private final Counters<CatchUpCounter> counters;
  private final boolean admitted;
  private final Queue<HttpRequest> requests = new ArrayDeque<>();

  /** When the peer last made progress, or is next expected to. */
  private long activeNs = System.nanoTime();

  /** A connection that is not {@code admitted} is told to come back later. */
  Connection(
      Channel channel,
      Routes routes,
      Throttle throttle,
      Counters<CatchUpCounter> counters,
      boolean admitted) {
    this.channel = channel;
    this.routes = routes;
    this.throttle = throttle;
    this.counters = counters;
    this.admitted = admitted;
  }

  boolean isAnswering() {
    return !requests.isEmpty();
  }

  long silentNs() {
    return System.nanoTime() - activeNs;
  }

  void close() {
    channel.close();
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, HttpRequest request) {
    requests.add(request);
    if (requests.size() > MOST_PIPELINED) {
      close();
    } else if (requests.size() == 1) {
      answer();
    }
  }

  private void answer() {
    HttpRequest request = requests.element();
    Reply reply = reply(request);
    HttpResponse head =
        new DefaultHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.valueOf(reply.status()));
    reply.headers().forEach(head.headers()::set);
    head.headers().set("Content-Length", reply.length()).set("X-Content-Type-Options", "nosniff");
    head.headers().set("Connection", keepsAlive() ? "keep-alive" : "close");
    counters.increment(CatchUpCounter.CATCH_UP_REQUESTS);
    channel.write(head);
    boolean bodiless = request.method().equals(HttpMethod.HEAD) || reply.status() == 304;
    next(reply, bodiless ? reply.length() : 0);
  }

  private Reply reply(HttpRequest request) {
    if (!admitted) {
      return Reply.error(503, "Too many connections; try again shortly.").with("Retry-After", "2");
    }
    if (request.decoderResult().isFailure()) {
      return Reply.error(400, "The request is malformed or too long.");
    }
    if (!request.method().equals(HttpMethod.GET) && !request.method().equals(HttpMethod.HEAD)) {
      return Reply.error(405, "This server is read-only.").with("Allow", "GET, HEAD");
    }
    try {
      return routes.get(request.uri(), request.headers());
    } catch (IOException e) {
      LOG.debug("Cannot answer {}", request.uri(), e);
      return Reply.error(500, "The store cannot be read.");
    }
  }

  private boolean keepsAlive() {
    HttpRequest request = requests.element();
    return admitted && request.decoderResult().isSuccess() && HttpUtil.isKeepAlive(request);
  }

  /** Waits for the rate, and then sends what follows the first {@code sent} bytes. */
  private void next(Reply reply, long sent) {
    int bytes = (int) Math.min(throttle.chunkBytes(), reply.length() - sent);
    long waitNs = admitted ? throttle.reserve(bytes) : 0;
    activeNs = System.nanoTime() + waitNs;
    channel.eventLoop().schedule(() -> send(reply, sent, bytes), waitNs, TimeUnit.NANOSECONDS);
  }

  private void send(Reply reply, long sent, int bytes) {
    byte[] chunk = new byte[bytes];
    try {
      if (bytes > 0) {
        reply.body().read(reply.start() + sent, chunk, bytes);
      }
    } catch (IOException e) {
      LOG.debug("An object went away while it was fetched", e);
      close();
      return;
    }
    counters.add(CatchUpCounter.CATCH_UP_BYTES, bytes);
    boolean last = sent + bytes == reply.length();
    Object content = new DefaultHttpContent(Unpooled.wrappedBuffer(chunk));
    if (last) {
      channel.write(content);
    }
    channel
        .writeAndFlush(last ? LastHttpContent.EMPTY_LAST_CONTENT : content)
        .addListener(
            write -> {
              if (!write.isSuccess() || (last && !keepsAlive())) {
                close();
              } else if (last) {
                finish();
              } else {
                next(reply, sent + bytes);
              }
            });
  }

  private void finish() {
    activeNs = System.nanoTime();
    requests.remove();
    if (isAnswering()) {
      answer();
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    LOG.debug("A catch-up connection failed", cause);
    close();
  }
}
