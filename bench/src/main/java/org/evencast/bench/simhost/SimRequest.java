package org.evencast.bench.simhost;

import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.evencast.common.http.HttpCall;
import org.evencast.common.http.HttpReply;
import org.evencast.common.net.Addresses;
import org.jspecify.annotations.Nullable;

/** A daemon's HTTP request, which {@link SimWeb} answers. */
final class SimRequest extends HttpURLConnection {
  private static final int CHUNK_BYTES = 16 << 10;

  private final SimProcess process;
  private final URI target;
  private @Nullable HttpReply reply;

  SimRequest(SimProcess process, URI target) throws IOException {
    super(target.toURL());
    this.process = process;
    this.target = target;
  }

  @Override
  public int getResponseCode() throws IOException {
    return reply().status();
  }

  @Override
  public @Nullable String getHeaderField(String name) {
    if (reply == null) {
      return null;
    }
    return name.equalsIgnoreCase("Content-Length")
        ? Long.toString(reply.length())
        : reply.headers().get(name);
  }

  @Override
  public InputStream getInputStream() throws IOException {
    return new Content(reply());
  }

  @Override
  public void connect() throws IOException {
    reply();
  }

  @Override
  public void disconnect() {}

  @Override
  public boolean usingProxy() {
    return false;
  }

  private HttpReply reply() throws IOException {
    if (reply == null) {
      process.requireAlive();
      String range = getRequestProperty("Range");
      HttpCall call =
          new HttpCall(target.getRawPath(), range == null ? Map.of() : Map.of("range", range));
      process.spend(2 * process.machine.path.delayNs);
      try {
        reply =
            process.world.web.get(
                process.machine,
                new InetSocketAddress(Addresses.parseHost(target.getHost()), target.getPort()),
                call);
      } catch (SocketTimeoutException e) {
        process.spend(TimeUnit.MILLISECONDS.toNanos(getConnectTimeout()));
        throw e;
      }
    }
    return reply;
  }

  private static final class Content extends InputStream {
    private final HttpReply reply;
    private long done;

    Content(HttpReply reply) {
      this.reply = reply;
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] into, int offset, int most) throws IOException {
      if (most > 0 && done == reply.length()) {
        return -1;
      }
      byte[] chunk = new byte[(int) Math.min(Math.min(most, CHUNK_BYTES), reply.length() - done)];
      reply.body().read(reply.start() + done, chunk, chunk.length);
      System.arraycopy(chunk, 0, into, offset, chunk.length);
      done += chunk.length;
      return chunk.length;
    }
  }
}
