package org.evencast.bench.simhost;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.evencast.common.http.HttpCall;
import org.evencast.common.http.HttpHandler;
import org.evencast.common.http.HttpLimits;
import org.evencast.common.http.HttpReply;
import org.evencast.common.http.HttpServer;

/** Carries HTTP requests to the handlers of other machines. */
public final class SimWeb {
  /** What answers at an address. It throws where a connection would fail. */
  public interface Site {
    HttpReply answer(HttpCall call) throws IOException;
  }

  private record Listening(Machine machine, Site site) {}

  private final World world;
  private final Map<InetSocketAddress, Listening> sites = new HashMap<>();

  SimWeb(World world) {
    this.world = world;
  }

  /** Sets up a site that is no daemon, such as a cache. */
  public void serve(Machine machine, int port, Site site) {
    sites.put(new InetSocketAddress(machine.address, port), new Listening(machine, site));
  }

  /** Asks a site. The reply's body fails too if the path is cut or the site's process ends. */
  public HttpReply get(Machine from, InetSocketAddress to, HttpCall call) throws IOException {
    Listening listening = sites.get(to);
    if (listening == null) {
      throw new ConnectException("Connection refused");
    }
    requirePath(from, listening.machine);
    HttpReply reply = listening.site.answer(call);
    HttpReply.Body body =
        (offset, buffer, length) -> {
          requirePath(from, listening.machine);
          reply.body().read(offset, buffer, length);
        };
    return new HttpReply(reply.status(), reply.headers(), body, reply.start(), reply.length());
  }

  HttpServer serve(SimProcess process, InetSocketAddress address, HttpHandler handler) {
    DaemonSite site = new DaemonSite(process, address, handler);
    serve(process.machine, address.getPort(), site);
    return site;
  }

  private void requirePath(Machine from, Machine to) throws IOException {
    if (world.network.isCut(from, to)) {
      throw new SocketTimeoutException();
    }
  }

  /** It takes any number of connections at any rate. Tests with real sockets cover those limits. */
  private final class DaemonSite implements Site, HttpServer {
    private final SimProcess process;
    private final InetSocketAddress address;
    private final HttpHandler handler;
    private long requests;
    private long bytes;
    private boolean closed;

    DaemonSite(SimProcess process, InetSocketAddress address, HttpHandler handler) {
      this.process = process;
      this.address = address;
      this.handler = handler;
    }

    @Override
    public HttpReply answer(HttpCall call) throws IOException {
      List<HttpReply> answers = new ArrayList<>();
      inProcess(() -> answers.add(handler.answer(call)));
      requests++;
      HttpReply reply = answers.get(0);
      HttpReply.Body body =
          (offset, buffer, length) -> {
            inProcess(() -> reply.body().read(offset, buffer, length));
            bytes += length;
          };
      return new HttpReply(reply.status(), reply.headers(), body, reply.start(), reply.length());
    }

    @Override
    public InetSocketAddress address() {
      return address;
    }

    @Override
    public void limit(HttpLimits limits) {}

    @Override
    public Traffic traffic() {
      return new Traffic(requests, bytes, 0, 0);
    }

    @Override
    public void close() {
      closed = true;
    }

    private void inProcess(SimProcess.Task task) throws IOException {
      if (process.isAlive() && process.pausedUntilNs() > world.events.now()) {
        throw new SocketTimeoutException();
      }
      if (!closed) {
        process.run(task);
      }
      if (closed || !process.isAlive()) {
        throw new ConnectException("Connection refused");
      }
    }
  }
}
