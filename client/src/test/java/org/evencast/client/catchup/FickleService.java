package org.evencast.client.catchup;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Proxy;
import java.net.ConnectException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URL;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.evencast.common.host.Host;
import org.evencast.common.host.SystemHost;
import org.evencast.wire.Description;
import org.evencast.wire.Lineage;
import org.evencast.wire.Position;
import org.evencast.wire.Sha256;
import org.evencast.wire.Status;
import org.evencast.wire.StreamId;
import org.evencast.wire.WireWriter;

/** A catch-up service in memory, whose manner a test changes between attempts. */
final class FickleService {
  enum Manner {
    HONEST,
    IGNORES_RANGES,
    DOWN,
    BUSY,
    BREAKS_OFF,
    SENDS_WRONG_BYTES,
    CLAIMS_ALL_IS_GONE
  }

  static final StreamId ID = new StreamId("centre", "seviri", 7);

  Manner manner = Manner.HONEST;
  long next;
  long retained;

  static byte[] content(long object) {
    Random random = new Random(object);
    byte[] content = new byte[2 + random.nextInt(12_000)];
    random.nextBytes(content);
    return content;
  }

  Status status() {
    Position end = new Position(next, next);
    return new Status(
        ID, end, end, new Position(retained, retained), List.of(), false, null, null, Lineage.NONE);
  }

  /** A host whose requests come here, and open no socket. It can do nothing else. */
  Host host() {
    return (Host)
        Proxy.newProxyInstance(
            Host.class.getClassLoader(),
            new Class<?>[] {Host.class},
            (proxy, method, arguments) ->
                method.getName().equals("clock")
                    ? SystemHost.INSTANCE.clock()
                    : new Exchange(((URI) arguments[0]).toURL()));
  }

  private static byte[] info(long object) {
    byte[] content = content(object);
    Sha256 hash = Sha256.of(Sha256.newDigest().digest(content));
    return new Description(
            "file-" + object,
            content.length,
            hash,
            1,
            object + 1,
            ID.channelId(),
            ID.epoch(),
            new Position(object, object),
            1,
            0)
        .encode();
  }

  private final class Exchange extends HttpURLConnection {
    private byte[] body = new byte[0];
    private String contentRange;

    Exchange(URL url) {
      super(url);
    }

    @Override
    public int getResponseCode() throws IOException {
      if (manner == Manner.DOWN) {
        throw new ConnectException();
      }
      if (manner == Manner.BUSY) {
        return 503;
      }
      // The path is /v1/CHANNEL/EPOCH/, then infos/FIRST-LAST, objects/N/info or objects/N.
      String[] path = url.getPath().split("/", -1);
      if (path[4].equals("infos")) {
        WireWriter page = new WireWriter();
        LongStream.range(retained, next).forEach(object -> page.counted(info(object)));
        body = page.toBytes();
        return 200;
      }
      long object = Long.parseLong(path[5]);
      if (object < retained || manner == Manner.CLAIMS_ALL_IS_GONE) {
        return 410;
      }
      if (path.length > 6) {
        body = info(object);
        return 200;
      }
      return serveContent(content(object));
    }

    private int serveContent(byte[] content) {
      body = content;
      String range = getRequestProperty("Range");
      if (range != null && manner != Manner.IGNORES_RANGES) {
        String[] words = range.split("[=-]", -1);
        body =
            Arrays.copyOfRange(content, Integer.parseInt(words[1]), Integer.parseInt(words[2]) + 1);
        contentRange = range.replace('=', ' ') + "/" + content.length;
      }
      if (manner == Manner.SENDS_WRONG_BYTES) {
        body[0]++;
      } else if (manner == Manner.BREAKS_OFF) {
        body = Arrays.copyOf(body, body.length - 1);
      }
      return contentRange == null ? 200 : 206;
    }

    @Override
    public String getHeaderField(String name) {
      return name.equals("Content-Range") ? contentRange : null;
    }

    @Override
    public InputStream getInputStream() {
      return new ByteArrayInputStream(body);
    }

    @Override
    public void connect() {}

    @Override
    public void disconnect() {}

    @Override
    public boolean usingProxy() {
      return false;
    }
  }
}
