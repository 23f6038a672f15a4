package org.evencast.cli.demo;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a database or an object store runs.
 *
 * @param directory takes all its files; whoever made it removes it
 * @param address the one that it listens on. MinIO always adds the loopback addresses
 * @param prefix words to put before each command, such as {@code ip netns exec NAME}
 * @param tls null for none; otherwise it takes no connection without TLS
 */
public record Berth(
    Path directory, String address, int port, List<String> prefix, @Nullable Tls tls) {
  /** A server's certificate and its private key, as PEM files. */
  public record Tls(Path certificate, Path key) {}

  /** On a free port of this host's loopback interface. */
  public static Berth onLoopback(Path directory) throws IOException {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return new Berth(directory, "127.0.0.1", free.getLocalPort(), List.of(), null);
    }
  }

  public Berth behind(List<String> otherPrefix) {
    return new Berth(directory, address, port, otherPrefix, tls);
  }

  public Berth with(Tls otherTls) {
    return new Berth(directory, address, port, prefix, otherTls);
  }

  public String addressAndPort() {
    return address + ":" + port;
  }
}
