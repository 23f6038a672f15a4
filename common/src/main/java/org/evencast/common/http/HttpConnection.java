package org.evencast.common.http;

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
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Answers one connection's requests in turn. It holds one chunk at a time, so a slow reader costs
 * no memory. Confined to the server's thread.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A write that fails closes the connection.
final class HttpConnection extends SimpleChannelInboundHandler<HttpRequest> {
  private static final Logger LOG = LoggerFactory.getLogger(HttpConnection.class);
  private static final int MOST_PIPELINED = 64;

  private final Channel channel;
  private final NettyHttpServer server;
  private final boolean admitted;
  private final Queue<HttpRequest> requests = new ArrayDeque<>();

  /** When the peer last made progress, or is next expected to. */
  private long activeNs = System.nanoTime();

  /** A connection that is not {@code admitted} is told to come back later. */
  HttpConnection(NettyHttpServer server, Channel channel, boolean admitted) {
    this.server = server;
    this.channel = channel;
    this.admitted = admitted;
  }

  boolean isAnswering() {
    return !requests.isEmpty();
  }

  long silentNs() {
    return System.nanoTime() - activeNs;
  }

  void closeIfSilentFor(long patienceNs) {
    if (silentNs() > patienceNs) {
      close();
    }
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
    if (!admitted) {
      begin(
          HttpReply.error(503, "Too many connections; try again shortly.")
              .with("Retry-After", "2"));
    } else if (request.decoderResult().isFailure()) {
      begin(HttpReply.error(400, "The request is malformed or too long."));
    } else if (!request.method().equals(HttpMethod.GET)
        && !request.method().equals(HttpMethod.HEAD)) {
      begin(
          HttpReply.error(405, "This server is read-only.")
              .with("Allow", "GET, HEAD")
              .with("Connection", "close"));
    } else {
      Map<String, String> headers = new HashMap<>();
      request
          .headers()
          .forEach(
              header ->
                  headers.putIfAbsent(header.getKey().toLowerCase(Locale.ROOT), header.getValue()));
      answer(new HttpCall(request.uri(), headers));
    }
  }

  private void answer(HttpCall call) {
    if (!server.handler.isSlow(call)) {
      begin(server.handler.answer(call));
      return;
    }
    try {
      server.slowCalls.execute(
          () -> {
            if (channel.isActive()) {
              HttpReply reply = server.handler.answer(call);
              // Unlike execute(), a listener does not throw if the server has closed meanwhile.
              channel.newSucceededFuture().addListener(onLoop -> begin(reply));
            }
          });
    } catch (RejectedExecutionException e) {
      begin(HttpReply.error(503, "Too many requests are waiting."));
    }
  }

  private void begin(HttpReply reply) {
    HttpResponse head =
        new DefaultHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.valueOf(reply.status()));
    reply.headers().forEach(head.headers()::set);
    head.headers().set("Content-Length", reply.length()).set("X-Content-Type-Options", "nosniff");
    head.headers().set("Connection", keepsAlive(reply) ? "keep-alive" : "close");
    server.requests.increment();
    channel.write(head);
    boolean bodiless = requests.element().method().equals(HttpMethod.HEAD) || reply.status() == 304;
    next(reply, bodiless ? reply.length() : 0);
  }

  private boolean keepsAlive(HttpReply reply) {
    HttpRequest request = requests.element();
    return admitted
        && request.decoderResult().isSuccess()
        && HttpUtil.isKeepAlive(request)
        && !"close".equals(reply.headers().get("Connection"));
  }

  /** Waits for the rate, and then sends what follows the first {@code sent} bytes. */
  private void next(HttpReply reply, long sent) {
    int bytes = (int) Math.min(server.throttle.chunkBytes(), reply.length() - sent);
    long waitNs = admitted ? server.throttle.reserve(bytes) : 0;
    activeNs = System.nanoTime() + waitNs;
    channel.eventLoop().schedule(() -> send(reply, sent, bytes), waitNs, TimeUnit.NANOSECONDS);
  }

  private void send(HttpReply reply, long sent, int bytes) {
    byte[] chunk = new byte[bytes];
    try {
      if (bytes > 0) {
        reply.body().read(reply.start() + sent, chunk, bytes);
      }
    } catch (IOException e) {
      LOG.debug("A body went away while it was fetched", e);
      close();
      return;
    }
    server.bodyBytes.add(bytes);
    boolean last = sent + bytes == reply.length();
    Object content = new DefaultHttpContent(Unpooled.wrappedBuffer(chunk));
    if (last) {
      channel.write(content);
    }
    channel
        .writeAndFlush(last ? LastHttpContent.EMPTY_LAST_CONTENT : content)
        .addListener(
            write -> {
              if (!write.isSuccess() || (last && !keepsAlive(reply))) {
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
    LOG.debug("A connection failed", cause);
    close();
  }
}
