package org.evencast.common.http;

import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers the first request of a connection and closes it, so no peer can pile up replies. */
final class Router extends SimpleChannelInboundHandler<HttpRequest> {
  private static final Logger LOG = LoggerFactory.getLogger(Router.class);

  static final String HEALTH = "/health";

  /** Only this port's own scripts, styles and data; and no script may turn text into markup. */
  private static final String CONTENT_POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
          + " base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
          + " require-trusted-types-for 'script'; trusted-types 'none'";

  private final HttpSettings settings;
  private final Map<String, Route> routes;
  private final Executor worker;
  private boolean answered;

  Router(HttpSettings settings, Map<String, Route> routes, Executor worker) {
    this.settings = settings;
    this.routes = routes;
    this.worker = worker;
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, HttpRequest request) {
    if (answered) {
      return;
    }
    answered = true;
    boolean known = settings.answersTo(request.headers().get("Host"));
    if (new QueryStringDecoder(request.uri()).rawPath().equals(HEALTH)) {
      // Answered here, so that no search of files holds it up. A load balancer may use any name,
      // and needs only the status.
      Response health = answer(request);
      boolean plain = known || health.status() == 200;
      send(context, plain ? health : Response.text(health.status(), "not ok\n"));
    } else if (!known) {
      send(context, Response.text(421, "To use this host name, list it in http-hosts.\n"));
    } else {
      answerLater(context, request);
    }
  }

  private void answerLater(ChannelHandlerContext context, HttpRequest request) {
    try {
      worker.execute(
          () -> {
            if (context.channel().isActive()) {
              send(context, answer(request));
            }
          });
    } catch (RejectedExecutionException e) {
      send(context, Response.text(503, "Too many requests are waiting.\n"));
    }
  }

  private static void send(ChannelHandlerContext context, Response response) {
    byte[] body = response.body().getBytes(StandardCharsets.UTF_8);
    FullHttpResponse reply =
        new DefaultFullHttpResponse(
            HttpVersion.HTTP_1_1,
            HttpResponseStatus.valueOf(response.status()),
            Unpooled.wrappedBuffer(body));
    reply
        .headers()
        .set("Content-Type", response.contentType())
        .setInt("Content-Length", body.length)
        .set("Allow", "GET, HEAD")
        .set("Cache-Control", "no-store")
        .set("Content-Security-Policy", CONTENT_POLICY)
        .set("Cross-Origin-Resource-Policy", "same-origin")
        .set("Referrer-Policy", "no-referrer")
        .set("X-Content-Type-Options", "nosniff")
        .set("Connection", "close");
    // The codec leaves the body out of an answer to HEAD.
    context.writeAndFlush(reply).addListener(ChannelFutureListener.CLOSE);
  }

  private Response answer(HttpRequest request) {
    if (request.decoderResult().isFailure()) {
      return Response.text(400, "The request is malformed or too long.\n");
    }
    if (!request.method().equals(HttpMethod.GET) && !request.method().equals(HttpMethod.HEAD)) {
      return Response.text(405, "This server is read-only.\n");
    }
    try {
      QueryStringDecoder target = new QueryStringDecoder(request.uri());
      Route route = routes.get(target.path());
      return route == null ? Response.text(404, "No such page.\n") : route.get(target.parameters());
    } catch (IllegalArgumentException e) {
      return Response.text(400, e.getMessage() + "\n");
    } catch (RuntimeException e) {
      LOG.error("Cannot answer {}", request.uri(), e);
      return Response.text(500, "Internal error; see the log.\n");
    }
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // The connection is already broken.
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    context.close();
  }
}
