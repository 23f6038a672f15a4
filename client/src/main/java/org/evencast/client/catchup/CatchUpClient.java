package org.evencast.client.catchup;

import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.HttpURLConnection;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.evencast.common.host.Host;
import org.evencast.common.keys.SealedBody;
import org.evencast.common.keys.SharedKey;
import org.evencast.wire.Description;
import org.evencast.wire.Layout;
import org.evencast.wire.StreamId;
import org.evencast.wire.WireException;
import org.evencast.wire.WireReader;
import org.jspecify.annotations.Nullable;

/** One stream's catch-up service, or a cache in front of it. It follows no redirect or proxy. */
final class CatchUpClient {
  /** Pages start at multiples of this, so that all stations ask a cache for the same ones. */
  static final int PAGE = 256;

  private static final int SEALED_SLICE_BYTES = 4 << 20;
  private static final int CONNECT_MS = 5_000;

  /** The longest silence, and the longest that one block or page may take. */
  private static final int READ_MS = 30_000;

  /** The service is there, but at its limit. */
  static final class BusyException extends IOException {
    private static final long serialVersionUID = 1;

    /** How long it asks to be left alone; zero if it does not say. */
    final Duration retryAfter;

    BusyException(int status, Duration retryAfter) {
      super("it is busy (HTTP " + status + ")");
      this.retryAfter = retryAfter;
    }
  }

  /** A reply's content. */
  final class Body implements AutoCloseable {
    private final HttpURLConnection connection;
    private final InputStream content;
    private final boolean partial;

    /** The length of the content, or -1. */
    private final long declared;

    private boolean drained;

    private Body(HttpURLConnection connection, InputStream content, boolean partial, long length) {
      this.connection = connection;
      this.content = content;
      this.partial = partial;
      this.declared = length;
    }

    /** False if it is the whole object: a cache may ignore a range. */
    boolean isPartial() {
      return partial;
    }

    void readFully(byte[] target, int length) throws IOException {
      if (read(target, length) < length) {
        throw new IOException("a reply ended early");
      }
    }

    /** Checks that nothing is left, which also frees the connection for the next request. */
    void expectEnd() throws IOException {
      if (content.read() >= 0) {
        throw new IOException("a reply is longer than it may be");
      }
      drained = true;
    }

    private byte[] rest(int limit) throws IOException {
      byte[] bytes = new byte[(int) (declared < 0 ? limit : Math.min(declared, limit))];
      int read = read(bytes, bytes.length);
      if (read < Math.min(declared, limit)) {
        throw new IOException("a reply ended early");
      }
      expectEnd();
      return Arrays.copyOf(bytes, read);
    }

    private int read(byte[] target, int length) throws IOException {
      long deadlineNs = host.clock().nanos() + TimeUnit.MILLISECONDS.toNanos(READ_MS);
      int done = 0;
      while (done < length) {
        if (host.clock().nanos() - deadlineNs > 0) {
          throw new SocketTimeoutException();
        }
        int count = content.read(target, done, length - done);
        if (count < 0) {
          break;
        }
        done += count;
      }
      return done;
    }

    @Override
    public void close() {
      try {
        if (drained) {
          content.close();
          return;
        }
      } catch (IOException e) {
        // Only the connection is lost, since all of the reply has been read.
      }
      connection.disconnect();
    }
  }

  private final Host host;
  private final StreamId stream;
  private final URI base;
  private final String prefix;
  private final Supplier<@Nullable SharedKey> channelKey;

  CatchUpClient(Host host, URI base, StreamId stream, Supplier<@Nullable SharedKey> channelKey) {
    this.host = host;
    this.stream = stream;
    this.channelKey = channelKey;
    this.base = base;
    this.prefix =
        "%s/v1/%016x/%s/"
            .formatted(base.toString().replaceAll("/+$", ""), stream.channelId(), stream.epoch());
  }

  URI base() {
    return base;
  }

  /** The INFO of those objects in the page from {@code first} that the service lists. */
  List<byte[]> infos(long first) throws IOException {
    List<byte[]> infos = new ArrayList<>();
    try (Body body = get("infos/" + first + "-" + (first + PAGE - 1), null, true)) {
      WireReader page =
          new WireReader(body == null ? new byte[0] : body.rest(PAGE * (Layout.MAX_SEGMENT + 2)));
      while (page.hasMore()) {
        infos.add(page.counted().rest());
      }
    } catch (WireException e) {
      throw new IOException("its list is malformed: " + e.getMessage(), e);
    }
    return infos;
  }

  /** An object's INFO; null if it is no longer retained. */
  byte @Nullable [] info(long object) throws IOException {
    try (Body body = get("objects/" + object + "/info", null, false)) {
      return body == null ? null : body.rest(Layout.MAX_SEGMENT);
    }
  }

  /**
   * The block before which a request that begins at {@code first} must end. A cache can cut a plain
   * object into slices that stations share, but not a sealed answer, so stations cut those alike.
   */
  int endOfSlice(Layout layout, int first) {
    if (channelKey.get() == null) {
      return layout.blocks();
    }
    int blocks = Math.max(1, SEALED_SLICE_BYTES / layout.blockBytes(0));
    return Math.min(layout.blocks(), first - first % blocks + blocks);
  }

  /** The bytes from {@code from} to before {@code to}; null if they are no longer retained. */
  @Nullable Body content(long object, long from, long to, long size) throws IOException {
    return get("objects/" + object, to - from == size ? null : from + "-" + (to - 1), false);
  }

  /** Reads an INFO that the service has given, and checks that it is of this stream. */
  Description describe(byte[] info) throws IOException {
    try {
      Description description = Description.decode(info);
      if (description.channelId() != stream.channelId()
          || description.epoch() != stream.epoch()
          || description.hash() == null) {
        throw new IOException("it describes an object of another stream, or gives no hash");
      }
      return description;
    } catch (WireException e) {
      throw new IOException("it gives a malformed description: " + e.getMessage(), e);
    }
  }

  /** What went wrong, as a clause for an operator. */
  static String explain(IOException error) {
    if (error instanceof UnknownHostException) {
      return "its host name is not known";
    }
    if (error instanceof SocketTimeoutException) {
      return "it does not answer in time";
    }
    if (error instanceof ConnectException) {
      return "it accepts no connection";
    }
    return String.valueOf(error.getMessage());
  }

  private @Nullable Body get(String page, @Nullable String range, boolean optional)
      throws IOException {
    SharedKey key = channelKey.get();
    String path = key == null ? page : SealedBody.path(key, page, range);
    HttpURLConnection connection = host.request(URI.create(prefix + path));
    connection.setInstanceFollowRedirects(false);
    connection.setConnectTimeout(CONNECT_MS);
    connection.setReadTimeout(READ_MS);
    connection.setRequestProperty("User-Agent", "evencast");
    connection.setRequestProperty("Accept", "*/*");
    if (range != null && key == null) {
      connection.setRequestProperty("Range", "bytes=" + range);
    }
    int status = connection.getResponseCode();
    String given = String.valueOf(connection.getHeaderField("Content-Range"));
    if (status == 200 && key != null) {
      return new Body(
          connection, SealedBody.open(key, path, connection.getInputStream()), range != null, -1);
    }
    if (status == 200
        || (key == null && status == 206 && given.startsWith("bytes " + range + "/"))) {
      return new Body(
          connection,
          connection.getInputStream(),
          status == 206,
          connection.getContentLengthLong());
    }
    Duration retryAfter = retryAfter(connection);
    connection.disconnect();
    if (status == 410 || (status == 404 && optional)) {
      return null;
    }
    throw switch (status) {
      case 429, 503 -> new BusyException(status, retryAfter);
      case 206 -> new IOException("it answers with another range than was asked for");
      case 403 -> new IOException("it wants a key that this station does not have (HTTP 403)");
      case 404 -> new IOException("it does not know the stream (HTTP 404)");
      case 301, 302, 303, 307, 308 ->
          new IOException("it redirects, which is not followed (HTTP " + status + ")");
      default -> new IOException("it answers HTTP " + status);
    };
  }

  /** Seconds, or a date (RFC 9110, section 10.2.3), which counts from the service's own clock. */
  private static Duration retryAfter(HttpURLConnection reply) {
    long seconds = reply.getHeaderFieldLong("Retry-After", -1);
    long sentMs = reply.getDate();
    if (seconds < 0 && sentMs > 0) {
      seconds = (reply.getHeaderFieldDate("Retry-After", sentMs) - sentMs) / 1000;
    }
    return Duration.ofSeconds(Math.max(0, seconds));
  }
}
